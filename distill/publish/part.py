"""The files of one part of a snapshot."""

import json
from collections.abc import Sequence
from pathlib import Path

import faiss

from distill.memory import Memory
from distill.models.embedder import Embedder

VERSION = 1
"""Raise it when `write_part` writes different files, so that old parts are not reused."""


def write_part(folder: Path, memories: Sequence[Memory], embed: Embedder) -> None:
    """Write a part's files, the same bytes for the same memories.

    The memories are the shared ones, or one shard's: by user, then by step, in the step's order.
    """
    lines = "".join(json.dumps(each.to_dict()) + "\n" for each in memories)
    (folder / "memories.jsonl").write_text(lines)
    vectors = embed([each.text for each in memories], [each.user for each in memories])
    index = faiss.IndexFlatIP(vectors.shape[1])
    index.add(vectors)
    faiss.write_index(index, str(folder / "vectors.faiss"))


def model_files(embed: Embedder, search: dict[str, object]) -> dict[str, Path]:
    """The files that go into the "encoder" part, by name, so that a reader needs no network."""
    return {}
