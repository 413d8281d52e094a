"""What the report may show of one owner."""

from dataclasses import dataclass, replace

import numpy as np

from distill.memory import Memory
from distill.models.encoders import Vectors
from distill.serve.query import Filter
from distill.serve.storage.collection import Collection
from distill.serve.storage.release import Release
from distill.snapshot.layout import short_hash


@dataclass(frozen=True)
class Holdings:
    """One user's memories or the shared ones, less the excluded tiers."""

    collection: Collection | None
    only: Filter

    @classmethod
    def of(cls, release: Release, user: str | None, exclude: tuple[str, ...]) -> "Holdings":
        return cls(release.collection(user), Filter(exclude=exclude))

    def count(self, *kinds: str) -> int:
        return len(self._rows(kinds))

    def memories(self, *kinds: str, history: bool = False) -> list[Memory]:
        own = self.collection
        return [own.memory(row) for row in self._rows(kinds, history)] if own else []

    def vectors(self, *kinds: str) -> Vectors:
        """In the order of `memories`."""
        assert self.collection is not None
        own = self.collection.vectors
        found: Vectors = own.index.reconstruct_batch(own.first_row + np.array(self._rows(kinds)))
        return found

    def passages(self, ids: set[str]) -> dict[str, Memory]:
        """Only these are parsed, for a user may have a million."""
        if not (own := self.collection):
            return {}
        hashes = np.isin(own.rows["name"], [short_hash(each) for each in ids])
        found = own.memories(hashes & replace(self.only, kinds=("passage",)).mask(own))
        return {each.id: each for each in found if each.id in ids}

    def _rows(self, kinds: tuple[str, ...], history: bool = False) -> list[int]:
        if not self.collection:
            return []
        mask = replace(self.only, kinds=kinds, history=history).mask(self.collection)
        return np.flatnonzero(mask).tolist()
