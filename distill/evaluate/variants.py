"""Copies of a snapshot with a part taken out or added. Nothing is distilled again."""

from collections.abc import Callable, Collection
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import faiss
import numpy as np

from distill.files import copy_into
from distill.memory import Memory
from distill.models.embedder import Embedder
from distill.models.encoders import Vectors
from distill.publish.centres import centres
from distill.publish.part import model_files, write_files
from distill.publish.shelf import Shelf
from distill.serve.snapshot import Snapshot
from distill.snapshot import layout
from distill.snapshot.contents import Contents, read_memories
from distill.snapshot.manifest import ENCODER, Manifest, Part, part_path, shard_of

PREFIX_FIELDS = ("prefix", "question", "about")

Rows = tuple[list[Memory], Vectors]


class Variants:
    """The copies hold only the given users and the shared memories, in a scratch folder."""

    def __init__(
        self, root: Path, manifest: Manifest, users: Collection[str], embed: Embedder, scratch: Path
    ) -> None:
        self._root, self._manifest, self._users, self._embed = root, manifest, users, embed
        self._shelf = Shelf(scratch)
        self._encoder_parts: dict[bool, dict[str, Part]] = {}

    @property
    def kinds(self) -> set[str]:
        return {memory.kind for memories, _ in self._rows.values() for memory in memories}

    def with_reranker(self) -> Snapshot:
        return self._publish(self._parts(lambda rows: rows), rerank=True)

    def without_kinds(self, kinds: Collection[str]) -> Snapshot:
        return self._publish(self._parts(lambda rows: _where(rows, lambda m: m.kind not in kinds)))

    def without_prefixes(self) -> Snapshot:
        return self._publish(self._parts(self._bare))

    def _bare(self, rows: Rows) -> Rows:
        """Passages that are indexed by their own words alone. A context still says who spoke."""
        memories, vectors = list(rows[0]), rows[1].copy()
        passages = [n for n, memory in enumerate(memories) if memory.kind == "passage"]
        for n in passages:
            data = {k: v for k, v in memories[n].data.items() if k not in PREFIX_FIELDS}
            memories[n] = replace(memories[n], data=data)
        if passages:
            bare = [memories[n] for n in passages]
            vectors[passages] = self._embed([m.text for m in bare], [m.user for m in bare])
        return memories, vectors

    @cached_property
    def _rows(self) -> dict[str, Rows]:
        """By shard: the copies have no patches."""
        contents, found = Contents(self._root, self._manifest), dict[str, list[Rows]]()
        for owner in ["", *sorted(set(self._users) - {""})]:
            if slot := contents.slot_serving(owner):
                part, at = self._manifest.parts[slot], contents.owners(slot)[owner]
                file = str(part_path(self._root, part) / layout.VECTORS)
                index = faiss.read_index(file, faiss.IO_FLAG_MMAP_IFC)
                vectors = index.reconstruct_n(at.first_row, at.end_row - at.first_row)
                rows = read_memories(self._root, part, at), vectors
                found.setdefault(shard_of(owner, self._manifest.shards), []).append(rows)
        return {
            slot: ([m for own, _ in owners for m in own], np.concatenate([v for _, v in owners]))
            for slot, owners in found.items()
        }

    def _parts(self, change: Callable[[Rows], Rows]) -> dict[str, Part]:
        parts, means = {}, centres(self._embed)
        for slot, rows in self._rows.items():
            memories, vectors = change(rows)
            if memories:
                write = partial(write_files, memories=memories, vectors=vectors, means=means)
                parts[slot] = self._shelf.add_part(write, "", {})
        return parts

    def _encoder(self, search: dict[str, Any]) -> dict[str, Part]:
        if search["rerank"] not in self._encoder_parts:
            files = model_files(self._embed, search)
            copy = partial(copy_into, files=files)
            made = {ENCODER: self._shelf.add_part(copy, "", {})} if files else {}
            self._encoder_parts[search["rerank"]] = made
        return self._encoder_parts[search["rerank"]]

    def _publish(self, parts: dict[str, Part], **changes: Any) -> Snapshot:
        search, version = self._manifest.search | changes, self._shelf.next_version()
        parts = parts | self._encoder(search)
        self._shelf.add_manifest(
            replace(
                self._manifest, version=version, search=search, parts=parts, patches={}, outdated={}
            )
        )
        return Snapshot.open(self._shelf.root, version)


def _where(rows: Rows, keep: Callable[[Memory], bool]) -> Rows:
    kept = np.flatnonzero([keep(memory) for memory in rows[0]])
    return [rows[0][n] for n in kept], rows[1][kept]
