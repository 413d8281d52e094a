"""Where a message's claims begin and end, from the model's odds for each word.

The model is surer of what a claim is than of its edges, so an edge costs least where the text has
a joint of its own.
"""

from collections.abc import Sequence
from enum import Enum
from math import inf, log
from typing import NamedTuple

COST_OF_A_SECOND_SENTENCE = 0.7
_LEAST = 1e-4


class Joint(Enum):
    """What stands before a word. The value is the cost of an edge there, in nats."""

    SENTENCE = 0.0
    PUNCTUATION = 0.5
    SPACE = 2.5
    NOTHING = 5.0
    """Between two characters of a script without spaces."""


class WordOdds(NamedTuple):
    joint: Joint
    begins: float
    inside: float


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
