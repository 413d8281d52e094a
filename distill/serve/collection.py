"""Reading a part: its files are mapped into memory, and one owner's share is a collection."""

import errno
import hashlib
import json
import mmap
import zlib
from collections.abc import Iterable
from functools import cached_property, lru_cache
from pathlib import Path

import faiss
import numpy as np
from numpy.typing import NDArray

from distill.errors import SnapshotError
from distill.manifest import Part
from distill.memory import KINDS, Memory
from distill.models.encoders import Vectors
from distill.serve import layout
from distill.serve.layout import Block, Extent, Flag, short_hash

Mask = NDArray[np.bool_]
Scores = NDArray[np.float32]

ROWS_AT_ONCE = 1024
"""Vectors are decoded in pieces that fit a processor's cache."""
COLLECTIONS_KEPT = 64


class OpenPart:
    """Every file is opened at once, so a part that is deleted later can still be read."""

    def __init__(self, folder: Path, part: Part) -> None:
        self.folder = folder
        try:
            self._owners = json.loads(self._checked(layout.OWNERS, part))
            means = np.frombuffer(self._checked(layout.CENTRES, part), "<f4")
            self._lines = _mapped(folder / layout.MEMORIES)
            self._blocks = _mapped(folder / layout.BLOCKS)
            self._index = faiss.read_index(str(folder / layout.VECTORS), faiss.IO_FLAG_MMAP_IFC)
            self._means = means.reshape(2, self._index.d)
        except (ValueError, RuntimeError, MemoryError) as error:
            if not (folder / layout.VECTORS).exists():
                raise FileNotFoundError(errno.ENOENT, "", str(folder / layout.VECTORS)) from None
            raise damaged(folder) from error
        self._collections: dict[str | None, Collection] = {}

    def collection(self, user: str | None) -> "Collection | None":
        if found := self._collections.get(user):
            return found
        if user == "" or (user or "") not in self._owners:  # "" stands for the shared memories
            return None
        extent = Extent(*self._owners[user or ""])
        lines = self._lines[extent.memories_start : extent.memories_end]
        content = self._blocks[extent.block_start : extent.block_end]
        if zlib.crc32(content, zlib.crc32(lines)) != extent.crc:
            raise damaged(self.folder)
        block = Block.view(content)
        if extent.first_row + len(block.rows) > self._index.ntotal:
            raise damaged(self.folder)
        if len(self._collections) >= COLLECTIONS_KEPT:
            self._collections = {}
        found = Collection(user, block, lines, self._index, extent.first_row, self._means)
        self._collections[user] = found
        return found

    def _checked(self, name: str, part: Part) -> bytes:
        content = (self.folder / name).read_bytes()
        if hashlib.sha256(content).hexdigest() != part.files.get(name):
            raise damaged(self.folder)
        return content


class Collection:
    """One user's memories, or the shared ones. It can reach no other rows of its part."""

    def __init__(
        self,
        user: str | None,
        block: Block,
        lines: memoryview,
        index: faiss.Index,
        first_row: int,
        means: Vectors,
    ) -> None:
        self.user, self.block, self.rows = user, block, block.rows
        self._lines, self._index, self._first_row, self._means = lines, index, first_row, means

    def __len__(self) -> int:
        return len(self.rows)

    def memory(self, row: int) -> Memory:
        """Parsed afresh each time, so that no caller can change what another is given."""
        offsets = self.rows["offset"]
        end = offsets[row + 1] if row + 1 < len(self) else len(self._lines)
        memory = Memory.from_dict(json.loads(bytes(self._lines[offsets[row] : end])))
        if memory.user != self.user:
            raise SnapshotError("The snapshot files a memory under the wrong user. Publish again.")
        return memory

    def memories(self, mask: Mask) -> list[Memory]:
        return [self.memory(row) for row in np.flatnonzero(mask).tolist()]

    def row_of(self, memory_id: str) -> int | None:
        rows = np.flatnonzero(self.rows["name"] == short_hash(memory_id)).tolist()
        return next((row for row in rows if self.memory(row).id == memory_id), None)

    def of_kind(self, *kinds: str) -> Mask:
        found: Mask = _kind_table(kinds)[self.rows["kind"]]
        return found

    def flagged(self, flag: Flag) -> Mask:
        found: Mask = self.rows["flags"] & int(flag) != 0
        return found

    def in_tiers(self, tiers: Iterable[str]) -> Mask:
        known = self.block.tiers
        bits = sum({1 << min(known.index(tier), 31) for tier in tiers if tier in known})
        found: Mask = self.rows["tiers"] & bits != 0
        return found

    @cached_property
    def latest(self) -> float | None:
        """When the user last wrote, in seconds since 1970."""
        said = self.of_kind("passage")
        times = self.rows["start"][said] if said.any() else self.rows["start"]
        return None if np.isnan(times).all() else float(np.nanmax(times))

    def postings(self, term: str) -> tuple[layout.Numbers, layout.Numbers]:
        """The rows that hold a term, and how many times each does."""
        hashes, rows, counts = self.block.postings
        key = np.uint32(short_hash(term))
        span = slice(hashes.searchsorted(key, "left"), hashes.searchsorted(key, "right"))
        return rows[span], counts[span]

    def similarities(self, query: Vectors) -> Scores:
        """Each memory's cosine with a query, both measured from the encoder's centres."""
        if len(query) != self._index.d:
            raise SnapshotError(
                f"The snapshot was made with another encoder: its vectors have {self._index.d} "
                f"dimensions, and the query's has {len(query)}. Run `distill run` to publish again."
            )
        direction = query - self._means[0]
        direction = direction / max(float(np.linalg.norm(direction)), 1e-6)
        products = np.empty(len(self), dtype=np.float32)
        for start in range(0, len(self), ROWS_AT_ONCE):
            count = min(ROWS_AT_ONCE, len(self) - start)
            vectors = self._index.reconstruct_n(self._first_row + start, count)
            # Not BLAS, whose threads would fight those of the serving app.
            products[start : start + count] = np.einsum("ij,j->i", vectors, direction)
        centred = products - self._means[1] @ direction
        return np.nan_to_num(centred / np.maximum(self.rows["radius"], 1e-6))


def damaged(where: Path) -> SnapshotError:
    return SnapshotError(
        f"{where} is damaged. `distill verify` says more; `distill rollback` or `distill run` "
        "makes a whole snapshot live."
    )


def _mapped(path: Path) -> memoryview:
    with path.open("rb") as file:
        return memoryview(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ))


@lru_cache(maxsize=256)
def _kind_table(kinds: tuple[str, ...]) -> Mask:
    return np.array([kind in kinds for kind in KINDS])
