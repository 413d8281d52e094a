"""The reader."""

import json
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

import faiss

from distill.manifest import SHARED, Manifest, part_path, read_manifest
from distill.memory import Memory
from distill.models.encoders import EncoderSpec, load_encoder


class Snapshot:
    def __init__(self, root: Path, manifest: Manifest) -> None:
        self._root, self._manifest = root, manifest
        self.version = manifest.version

    @classmethod
    def open(cls, path: str | Path, version: str | None = None) -> "Snapshot":
        return cls(Path(path), read_manifest(Path(path), version))

    def _records(self, user: str | None) -> tuple[Path, list[Memory]]:
        part = self._manifest.parts.get(SHARED if user is None else self._manifest.slot_of(user))
        if part is None:
            return self._root, []
        folder = part_path(self._root, part)
        lines = (folder / "memories.jsonl").read_bytes().splitlines()
        return folder, [Memory.from_dict(json.loads(line)) for line in lines]

    def memories(
        self, user: str | None = None, kinds: Iterable[str] | None = None, history: bool = False
    ) -> list[Memory]:
        return [
            each
            for each in self._records(user)[1]
            if each.user == user
            and (kinds is None or each.kind in kinds)
            and (history or each.status == "active")
        ]

    def search(
        self, query: str, user: str | None = None, kinds: Iterable[str] | None = None, k: int = 10
    ) -> list[Memory]:
        vector = load_encoder(EncoderSpec(**self._manifest.encoder)).encode([query], "query")
        hits = []
        for owner in {user, None}:
            folder, records = self._records(owner)
            if records:
                index = faiss.read_index(str(folder / "vectors.faiss"))
                scores, rows = index.search(vector, len(records))
                for score, row in zip(scores[0], rows[0], strict=True):
                    each = records[row]
                    wanted = kinds is None or each.kind in kinds
                    if each.user == owner and each.status == "active" and wanted:
                        hits.append(replace(each, score=float(score)))
        return sorted(hits, key=lambda each: -(each.score or 0))[:k]
