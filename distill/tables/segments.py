"""Which users' rows a night writes, and into which segments."""

from collections import Counter
from collections.abc import Iterator, Mapping
from typing import NamedTuple

SEGMENT_ROWS = 200_000
MAX_SMALL_SEGMENTS = 32
"""Of one family. Each costs a query a moment, so beyond these a night takes in the smallest."""
MIN_CURRENT_SHARE = 0.5

Owner = str | None
"""None for shared memories, and for the cases of a table."""


class Content(NamedTuple):
    """Of one owner, in one family of tables."""

    digest: int
    rows: int


class Place(NamedTuple):
    segment: int
    content: Content


def staying(
    placed: Mapping[Owner, Place],
    wanted: Mapping[Owner, Content],
    sizes: Mapping[str, int],
    purge: bool,
) -> dict[Owner, Place]:
    """The owners whose rows stay where they are. With `purge`, no outdated row stays beside."""
    kept = {owner: at for owner, at in placed.items() if wanted.get(owner) == at.content}
    if kept.keys() == placed.keys() == wanted.keys() and not purge:
        return kept
    current = Counter[int]()
    for at in kept.values():
        current[at.segment] += at.content.rows
    least = 1 if purge else MIN_CURRENT_SHARE
    dense = {n for n, rows in current.items() if rows >= least * sizes[str(n)]}
    small = sorted((n for n in dense if 2 * current[n] < SEGMENT_ROWS), key=lambda n: -current[n])
    dense -= set(small[MAX_SMALL_SEGMENTS - 1 :])
    return {owner: at for owner, at in kept.items() if at.segment in dense}


def grouped(due: Mapping[Owner, Content]) -> Iterator[list[Owner]]:
    """In the order of their ids, so that looking one up reads a small part of one file."""
    group, rows = [], 0
    for owner in sorted(due, key=lambda each: each or ""):
        group.append(owner)
        rows += due[owner].rows
        if rows >= SEGMENT_ROWS:
            yield group
            group, rows = [], 0
    if group:
        yield group
