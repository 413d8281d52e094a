"""One owner's share of a part: their memories, and the indexes that find them."""

import json
import math
from collections.abc import Iterable
from dataclasses import replace
from datetime import datetime
from functools import cached_property, lru_cache

import numpy as np

from distill.errors import SnapshotError
from distill.memory import KINDS, Memory
from distill.serve.storage.tree import Tree
from distill.serve.storage.turns import Mask as Mask
from distill.serve.storage.turns import Turns
from distill.serve.storage.vectors import Rows, Scores, VectorRange
from distill.snapshot import layout
from distill.snapshot.layout import Block, Flag, short_hash
from distill.snapshot.packing import Lines

TYPICAL_SAMPLE = 256
FEW_PASSAGES = 100
"""With this many, half of what is typical of them is put down to chance."""


class Collection:
    """One user's memories, or the shared ones. It can reach no other rows of its part."""

    def __init__(self, user: str | None, block: Block, lines: Lines, vectors: VectorRange) -> None:
        self.user, self.block, self.rows, self.vectors = user, block, block.rows, vectors
        self._lines = lines
        # Copied out of the rows, since every filter reads them from end to end.
        self._kinds, self._flags = self.rows["kind"].copy(), self.rows["flags"].copy()

    def __len__(self) -> int:
        return len(self.rows)

    def memory(self, row: int) -> Memory:
        """Parsed afresh each time, so that no caller can change what another is given."""
        offsets = self.rows["offset"]
        end = int(offsets[row + 1]) if row + 1 < len(self) else None
        memory = Memory.from_dict(json.loads(self._lines.read(int(offsets[row]), end)))
        if memory.user != self.user:
            raise SnapshotError("The snapshot files a memory under the wrong user. Publish again.")
        return memory

    def memories(self, mask: Mask) -> list[Memory]:
        return [self.memory(row) for row in np.flatnonzero(mask).tolist()]

    def row_of(self, memory_id: str) -> int | None:
        rows = np.flatnonzero(self.rows["name"] == short_hash(memory_id)).tolist()
        return next((row for row in rows if self.memory(row).id == memory_id), None)

    def of_kind(self, *kinds: str) -> Mask:
        found: Mask = _kind_table(kinds).take(self._kinds)
        return found

    def flagged(self, flag: Flag) -> Mask:
        found: Mask = self._flags & int(flag) != 0
        return found

    def in_tiers(self, tiers: Iterable[str]) -> Mask:
        known = self.block.tiers
        bits = sum({1 << min(known.index(tier), 31) for tier in tiers if tier in known})
        found: Mask = self.rows["tiers"] & bits != 0
        return found

    @cached_property
    def latest(self) -> datetime | None:
        """When the user last wrote, with the offset of where they were."""
        said = self.of_kind("passage")
        times = np.where(said | ~said.any(), self.rows["start"], np.nan)
        return None if np.isnan(times).all() else self.memory(int(np.nanargmax(times))).valid_from

    def postings(self, term: str) -> tuple[layout.Numbers, layout.Numbers]:
        """The rows that hold a term, and how many times each does."""
        hashes, rows, counts = self.block.postings
        key = np.uint32(short_hash(term))
        span = slice(hashes.searchsorted(key, "left"), hashes.searchsorted(key, "right"))
        return rows[span], counts[span]

    def rarity(self, term: str) -> float:
        """A term's weight. The added rows keep a collection of two or three from skewing it."""
        return math.log((len(self) + 20) / (len(self.postings(term)[0]) + 1))

    @cached_property
    def mean_words(self) -> float:
        return max(float(self.rows["words"].mean()), 1)

    @cached_property
    def kind_counts(self) -> list[int]:
        """In the order of `KINDS`."""
        return list(np.bincount(self._kinds, minlength=len(KINDS)).tolist())

    @cached_property
    def turns(self) -> Turns:
        continues = self.flagged(Flag.CONTINUES)
        return Turns(self.of_kind("passage"), continues, self.rows["conversation"])

    @cached_property
    def tree(self) -> Tree:
        rows = np.flatnonzero(self.of_kind("topic") & self.flagged(Flag.ACTIVE)).tolist()
        return Tree({row: self.memory(row) for row in rows}, self.rows["name"])

    @cached_property
    def typicality(self) -> Scores:
        """How much more a passage is like all the others than passages are on average."""
        rows = np.flatnonzero(self.turns.passages)
        if not len(rows):
            return np.zeros(len(self), dtype=np.float32)
        like = self.likeness(rows[:: len(rows) // TYPICAL_SAMPLE + 1])
        trust = len(rows) / (len(rows) + FEW_PASSAGES)
        return np.asarray(trust * (like - like[rows].mean()) * self.turns.passages, np.float32)

    def likeness(self, rows: Rows) -> Scores:
        """Each memory's mean cosine with those of some rows."""
        radii = np.maximum(self.rows["radius"], 1e-6)
        mean = (self.vectors.centred(rows) / radii[rows, None]).mean(axis=0)
        cosines: Scores = self.vectors.products_with(mean) / radii
        return cosines

    def similarities(self, query: Scores) -> Scores:
        """Each memory's cosine with a query, both measured from the encoder's centres."""
        cosines: Scores = self._products(query) / np.maximum(self.rows["radius"], 1e-6)
        return cosines

    def _products(self, query: Scores) -> Scores:
        return self.vectors.products(query)


class Shortlist(Collection):
    """Some rows of a large shared collection, each of which scores as it does in the whole."""

    def __init__(self, whole: Collection, chosen: Rows) -> None:
        """`chosen` is sorted."""
        block = replace(whole.block, rows=whole.rows[chosen])
        super().__init__(whole.user, block, whole._lines, whole.vectors)
        self._whole, self._chosen = whole, chosen
        self.mean_words = whole.mean_words

    def memory(self, row: int) -> Memory:
        return self._whole.memory(int(self._chosen[row]))

    def postings(self, term: str) -> tuple[layout.Numbers, layout.Numbers]:
        rows, counts = self._whole.postings(term)
        if not len(rows):
            return rows, counts
        at = np.minimum(rows.searchsorted(self._chosen.astype(rows.dtype)), len(rows) - 1)
        held = np.flatnonzero(rows[at] == self._chosen)
        return held.astype(rows.dtype), counts[at[held]]

    def rarity(self, term: str) -> float:
        return self._whole.rarity(term)

    def _products(self, query: Scores) -> Scores:
        return self.vectors.products_of(query, self._chosen)


@lru_cache(maxsize=256)
def _kind_table(kinds: tuple[str, ...]) -> Mask:
    return np.array([kind in kinds for kind in KINDS])
