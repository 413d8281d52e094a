"""Where a message's claims begin and end, from the model's odds for each word.

The model is surer of what a claim is than of its edges, so an edge costs least where the text has
a joint of its own.
"""

from collections.abc import Sequence
from enum import Enum
from math import inf, log
from typing import NamedTuple

COST_OF_A_SECOND_SENTENCE = 0.7
EVEN = 0.45
_LEAST = 1e-4


class Joint(Enum):
    """What stands before a word. The value is the cost of an edge there, in nats."""

    SENTENCE = 0.0
    PUNCTUATION = 0.5
    LINK = 1.2
    """Beside a word such as "but"."""
    SPACE = 2.5
    NOTHING = 5.0
    """Between two characters of a script without spaces."""


class WordOdds(NamedTuple):
    joint: Joint
    begins: float
    inside: float


def proposed_claims(words: Sequence[WordOdds], least_worth: float) -> list[range]:
    """The likely claims, and then the possible ones between them.

    A low bar for all at once would stretch each claim over the words beside it.
    """
    likely, found, start = likeliest_claims(words, EVEN), [], 0
    for following in [*likely, range(len(words), len(words))]:
        for own in likeliest_claims(words[start : following.start], least_worth):
            first, stop = start + own.start, start + own.stop
            touches = (first == start and start) or (stop == following.start and following)
            if not touches or _are_set_off(words, first, stop):
                found.append(range(first, stop))
        start = following.stop
    return sorted([*likely, *found], key=lambda each: each.start)


def _are_set_off(words: Sequence[WordOdds], first: int, stop: int) -> bool:
    edges = (words[at].joint for at in (first, stop) if at < len(words))
    return stop - first > 2 and all(each.value <= Joint.LINK.value for each in edges)


def likeliest_claims(words: Sequence[WordOdds], least_worth: float) -> list[range]:
    """The numbers of each claim's words, by Viterbi's method."""
    weight_of_outside = least_worth / (1 - least_worth)
    outside, within = 0.0, -inf
    steps = []
    for joint, begins, inside in words:
        closed = within - joint.value
        ends_here = closed > outside
        free = max(closed, outside)
        started = max(within, outside) - joint.value + log(max(begins, _LEAST))
        continued = within + log(max(inside, _LEAST))
        continued -= COST_OF_A_SECOND_SENTENCE * (joint is Joint.SENTENCE)
        steps.append((ends_here, started > continued, within > outside))
        outside = free + log(max(1 - begins - inside, _LEAST) * weight_of_outside)
        within = max(started, continued)
    claims, end, is_within = [], len(words), within > outside
    for at in reversed(range(len(words))):
        ends_here, starts_here, follows_a_claim = steps[at]
        if not is_within:
            end, is_within = at, ends_here
        elif starts_here:
            claims.append(range(at, end))
            end, is_within = at, follows_a_claim
    return claims[::-1]
