"""What tokens cost: the operator's own prices, else the list that genai-prices ships offline."""

from collections.abc import Callable
from typing import NamedTuple

from distill.config.chat import PriceSettings

BATCH_DISCOUNT = 0.5


class Tokens(NamedTuple):
    input: int
    output: int = 0
    cached: int = 0
    """The part of the input that the provider had cached."""


Price = Callable[[Tokens], float]
"""In dollars."""


def find_price(model: str, url: str, given: PriceSettings | None) -> Price | None:
    """None if unknown. A list price holds only at that provider's own address."""
    if given:
        return lambda tokens: (tokens.input * given.input + tokens.output * given.output) / 1e6

    from genai_prices import Usage, calc_price

    def listed(tokens: Tokens) -> float:
        usage = Usage(
            input_tokens=tokens.input,
            output_tokens=tokens.output,
            cache_read_tokens=min(tokens.cached, tokens.input),
        )
        return float(calc_price(usage, model, provider_api_url=url).total_price)

    try:
        return listed if listed(Tokens(1000, 1000)) else None
    except LookupError:
        return None


def format_cost(dollars: float) -> str:
    return f"${dollars:,.2f}" if dollars >= 0.1 or not dollars else f"${dollars:.4f}"
