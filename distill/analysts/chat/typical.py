"""What each job typically takes, for planning the rounds that cannot be counted yet."""

from typing import NamedTuple

from distill.models.remote.prices import Tokens


class Use(NamedTuple):
    """For 1,000 tokens of dialogue."""

    requests: float
    data_tokens: float
    """The input without the prompt, which is paid for once a request."""
    output_tokens: float
    later_share: float = 0
    """The part of it that comes after the job's own first round, as a tree's upper levels do."""


USES: dict[str, Use] = {
    "check_insight": Use(0.010, 2, 0, 0.00),
    "gather_events": Use(0.038, 4, 1, 0.22),
    "identify_entities": Use(0.048, 55, 9, 0.00),
    "label_shared_topic": Use(0.019, 1, 2, 0.37),
    "read_cards": Use(0.431, 1078, 255, 0.00),
    "reconcile": Use(0.173, 339, 8, 0.06),
    "reflect": Use(0.048, 72, 1, 0.82),
    "summarise_community": Use(0.048, 30, 23, 0.00),
    "summarise_conversation": Use(0.182, 1005, 224, 0.00),
    "summarise_topic": Use(0.268, 1092, 261, 0.20),
}
"""As `python -m benchmarks.chat_cost --typical` prints them for LoCoMo."""
RARE = Use(0.01, 10, 2)
"""For a job that LoCoMo does not call for."""
SURE_TOKENS = 500
"""A history of this length calls for each common job at least once."""


def typical_use(
    job: str, dialogue_tokens: float, prompt_tokens: int, *, begun: bool
) -> tuple[float, Tokens]:
    """Requests and tokens. `begun` leaves out the first round, which has been counted."""
    use = USES.get(job, RARE)
    share, thousands = use.later_share if begun else 1, dialogue_tokens / 1000
    at_least = min(1, dialogue_tokens / SURE_TOKENS) if job in USES else 0
    requests = max(use.requests * thousands, at_least) * share
    sent = use.data_tokens * thousands * share + requests * prompt_tokens
    return requests, Tokens(round(sent), round(use.output_tokens * thousands * share))
