"""Opening a part: its files are mapped into memory, and checked as they are first read."""

import errno
import gzip
import hashlib
import json
import mmap
import zlib
from functools import cached_property
from pathlib import Path
from typing import Any

import faiss
import numpy as np

from distill.serve.storage.collection import Collection
from distill.serve.storage.vectors import VectorRange
from distill.snapshot import layout
from distill.snapshot.case_tables import CaseTable, read_tables
from distill.snapshot.contents import damaged, is_packed, stored_name
from distill.snapshot.layout import Block, Extent
from distill.snapshot.manifest import Part
from distill.snapshot.packing import Lines

COLLECTIONS_KEPT = 64


class OpenPart:
    """Every file is opened at once, so a part that is deleted later can still be read."""

    def __init__(self, folder: Path, part: Part) -> None:
        self._folder, self._checksums, self._packed = folder, part.files, is_packed(part)
        self._collections: dict[str | None, Collection] = {}
        self._tables: dict[str | None, dict[str, CaseTable]] = {}
        try:
            self._owners = json.loads(bytes(self._checked(layout.OWNERS)))
            self._lines = self._mapped(stored_name(part, layout.MEMORIES))
            self._blocks = self._mapped(stored_name(part, layout.BLOCKS))
            vectors, self._index = self._mapped(layout.VECTORS), self._faiss(layout.VECTORS)
            self._codes = vectors[-self._index.ntotal * self._index.sa_code_size() :]
            means = np.frombuffer(bytes(self._checked(layout.CENTRES)), "<f4")
            self._means = means.reshape(2, self._index.d)
            self._cases = self._mapped(layout.CASES) if layout.CASES in part.files else None
            self._approximate = None
            if layout.APPROXIMATE in part.files and self._checked(layout.APPROXIMATE):
                self._approximate = self._faiss(layout.APPROXIMATE)
        except (ValueError, RuntimeError, MemoryError) as error:
            raise damaged(folder) from error

    def collection(self, user: str | None) -> Collection | None:
        if found := self._collections.get(user):
            return found
        if user == "" or (user or "") not in self._owners:  # "" stands for the shared memories
            return None
        extent, size = Extent(*self._owners[user or ""]), self._index.sa_code_size()
        lines = self._lines[extent.memories_start : extent.memories_end]
        content = self._blocks[extent.block_start : extent.block_end]
        codes = self._codes[extent.first_row * size : extent.end_row * size]
        if zlib.crc32(codes, zlib.crc32(content, zlib.crc32(lines))) != extent.crc:
            raise damaged(self._folder)
        block = Block.view(memoryview(gzip.decompress(content)) if self._packed else content)
        vectors = VectorRange(
            self._index, extent.first_row, len(block.rows), self._means, self._approximate
        )
        if len(self._collections) >= COLLECTIONS_KEPT:
            self._collections = {}
        found = Collection(user, block, Lines(lines, self._packed), vectors)
        self._collections[user] = found
        return found

    def tables(self, user: str | None) -> dict[str, CaseTable]:
        """An owner's cases, by study."""
        if user == "" or (user or "") not in self._packed_tables:
            return {}
        if user not in self._tables:
            self._tables[user] = read_tables(self._packed_tables[user or ""])
        return self._tables[user]

    @cached_property
    def _packed_tables(self) -> dict[str, Any]:
        if self._cases is None:
            return {}
        if hashlib.sha256(self._cases).hexdigest() != self._checksums[layout.CASES]:
            raise damaged(self._folder)
        return dict(json.loads(bytes(self._cases)))

    def _mapped(self, name: str) -> memoryview:
        with (self._folder / name).open("rb") as file:
            return memoryview(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ))

    def _checked(self, name: str) -> memoryview:
        content = self._mapped(name)
        if hashlib.sha256(content).hexdigest() != self._checksums.get(name):
            raise damaged(self._folder)
        return content

    def _faiss(self, name: str) -> faiss.Index:
        path = self._folder / name
        try:
            return faiss.read_index(str(path), faiss.IO_FLAG_MMAP_IFC)
        except RuntimeError:
            if path.exists():
                raise
            raise FileNotFoundError(errno.ENOENT, "", str(path)) from None
