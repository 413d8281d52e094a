"""What each job typically takes, for planning the rounds that cannot be counted yet."""

from typing import NamedTuple

from distill.models.remote.prices import Tokens


class Use(NamedTuple):
    """For 1,000 tokens of dialogue."""

    requests: float
    input_tokens: float
    output_tokens: float
    later_share: float = 0
    """The part of it that comes after the job's own first round, as a tree's upper levels do."""


USES: dict[str, Use] = {}
"""As `python -m benchmarks.chat_cost` prints them for LoCoMo."""
UNMEASURED = Use(0.2, 300, 50)


def typical_use(job: str, dialogue_tokens: float, *, begun: bool) -> tuple[float, Tokens]:
    """Requests and tokens. `begun` leaves out the first round, which has been counted."""
    use = USES.get(job, UNMEASURED)
    scale = dialogue_tokens / 1000 * (use.later_share if begun else 1)
    tokens = Tokens(round(use.input_tokens * scale), round(use.output_tokens * scale))
    return use.requests * scale, tokens
