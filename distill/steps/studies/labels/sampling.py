"""Which conversations to label: a random sample that favours likely cases.

It is priority sampling. A conversation's priority is a fixed random number over its weight, and
those up to some priority, the reach, are drawn. So each has the chance weight × reach, and
labelling more only extends the reach.
"""

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from distill.hashing import fingerprint

MIN_WEIGHT = 0.03
"""Of the conversations that are least like a case, those that are never read among them."""
SURE_LIKENESS = 0.5
TOP_SHARE = 0.02
"""Those that reach SURE_LIKENESS, and at least this share of all, have the full weight of 1."""
HALVING = 0.05
"""So much less likeness halves a weight."""
MAX_POOL = 5000
"""Of more conversations, the sample is drawn from a random pool of so many."""

Key = tuple[str, str]
"""A user and a conversation."""


class Ticket(NamedTuple):
    priority: float
    key: Key
    weight: float


class Draw(NamedTuple):
    """How a conversation came to be labelled."""

    weight: float
    reach: float
    pool: float
    """The pool's share of all conversations."""


def pool_of(study: str, keys: Collection[Key]) -> list[Key]:
    return sorted(keys, key=lambda key: _random("pool", study, key))[:MAX_POOL]


def order_of(study: str, likeness: Mapping[Key, float]) -> list[Ticket]:
    """The pool, in the order in which it is drawn."""
    if not likeness:
        return []
    near = np.array(list(likeness.values()))
    top = min(SURE_LIKENESS, np.quantile(near, 1 - TOP_SHARE))
    weights = (0.5 ** ((top - near) / HALVING)).clip(MIN_WEIGHT, 1).round(3).tolist()
    return sorted(
        Ticket(_random("draw", study, key) / weight, key, weight)
        for key, weight in zip(likeness, weights, strict=True)
    )


def draws_of(waiting: Sequence[Ticket], labelled: Collection[Key], pool: float) -> dict[Key, Draw]:
    """Which of the labelled were drawn: those at the head of the order, with some skipped.

    One that was picked from further down says nothing of the rest, and is left out.
    """
    lead = np.cumsum([0, *(1 if each.key in labelled else -0.5 for each in waiting)])
    size = int(lead.argmax())
    reach = waiting[size].priority if size < len(waiting) else 1 / MIN_WEIGHT
    return {e.key: Draw(e.weight, reach, pool) for e in waiting[:size] if e.key in labelled}


def chances_of(draws: Iterable[tuple[Key, Draw]]) -> dict[Key, float]:
    """`draws` are oldest first. Each later round gave an earlier conversation more of a chance."""
    chances, reach = {}, 0.0
    for key, draw in reversed(list(draws)):
        reach = max(reach, draw.reach)
        chances[key] = draw.pool * min(1, draw.weight * reach)
    return chances


def _random(purpose: str, study: str, key: Key) -> float:
    return (int(fingerprint(purpose, study, key)[:12], 16) + 1) / 16**12
