"""What tokens cost: the operator's own prices, else the list that genai-prices ships offline."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from distill.config.chat import PriceSettings

BATCH_DISCOUNT = 0.5


class Tokens(NamedTuple):
    input: int
    output: int = 0
    cached: int = 0
    """The part of the input that the provider had cached."""
    cache_written: int = 0
    """The part that it wrote to its cache, which some charge more for."""
    tier: str | None = None
    """The `service_tier` that served them."""


Price = Callable[[Tokens], float]
"""In dollars."""


def find_price(model: str, url: str, given: PriceSettings | None) -> Price | None:
    """None if unknown. A list price holds only at that provider's own address."""
    if given:
        return partial(_at_given_price, given)

    from genai_prices import Usage, calc_price

    def listed(tokens: Tokens) -> float:
        cached = min(tokens.cached, tokens.input)
        usage = Usage(
            input_tokens=tokens.input,
            output_tokens=tokens.output,
            cache_read_tokens=cached,
            cache_write_tokens=min(tokens.cache_written, tokens.input - cached),
        )
        tier = {"service_tier": tokens.tier} if tokens.tier else None
        return float(calc_price(usage, model, provider_api_url=url, price_context=tier).total_price)

    try:
        return listed if listed(Tokens(1000, 1000)) else None
    except LookupError:
        return None


def _at_given_price(given: PriceSettings, tokens: Tokens) -> float:
    surcharge = 0 if given.cache_write is None else given.cache_write - given.input
    written = min(tokens.cache_written, tokens.input)
    return (tokens.input * given.input + written * surcharge + tokens.output * given.output) / 1e6


def format_cost(dollars: float) -> str:
    return f"${dollars:,.2f}" if dollars >= 0.1 or not dollars else f"${dollars:.4f}"
