"""Groups of conversations that open alike.

A group grows from its earliest members, so later conversations join it without changing what it is.
"""

from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from distill.models.encoders import Vectors

SAMPLE = 8
MIN_OWN_CASES = 10
"""One user's conversations are a group of their own from so many on."""
REACH = 0.1
"""How far below the likeness that founds a group a conversation may be, and still be read."""
BLOCK = 256


class Opening(NamedTuple):
    at: datetime
    user: str
    conversation: str
    text: str

    @property
    def key(self) -> tuple[str, str]:
        return self.user, self.conversation


class Group(NamedTuple):
    sample: list[Opening]
    """The earliest, one of each user."""
    members: list[Opening]
    """All that may be cases, in time order."""


def find_groups(
    openings: Sequence[Opening], vectors: Vectors, min_similarity: float, min_users: int
) -> list[Group]:
    """In the order in which they began. `openings` are in time order."""
    groups, free = [], np.ones(len(openings), dtype=np.bool_)
    for leader, near in enumerate(_neighbours(vectors, min_similarity)):
        rows = np.flatnonzero(near & free).tolist() if free[leader] else []
        if sample := _sample(openings, rows, min_users):
            centre = vectors[sample].mean(axis=0)
            reached = vectors @ centre >= (min_similarity - REACH) * np.linalg.norm(centre)
            reached &= free
            reached[sample] = True
            members = [openings[row] for row in np.flatnonzero(reached).tolist()]
            groups.append(Group([openings[row] for row in sample], members))
            free &= ~reached
    return groups


def _neighbours(vectors: Vectors, min_similarity: float) -> Iterator[NDArray[np.bool_]]:
    for start in range(0, len(vectors), BLOCK):
        yield from vectors[start : start + BLOCK] @ vectors.T >= min_similarity


def _sample(openings: Sequence[Opening], rows: list[int], min_users: int) -> list[int]:
    """Empty if these are too few for a group."""
    firsts: dict[str, int] = {}
    for row in rows:
        firsts.setdefault(openings[row].user, row)
    if len(firsts) >= max(2, min_users):
        return list(firsts.values())[: max(SAMPLE, min_users)]
    return rows[:SAMPLE] if len(rows) >= MIN_OWN_CASES else []
