"""A snapshot of any size, written by the real writer without distilling or encoding it all."""

import shutil
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import asdict
from datetime import UTC, datetime, timedelta
from functools import partial
from pathlib import Path

import faiss
import numpy as np

from benchmarks import logs
from distill.config import Settings
from distill.memory import Memory, Source, memory_id
from distill.models.embedder import Embedder
from distill.models.encoders import Vectors
from distill.publish.centres import centres
from distill.publish.part import model_files, write_files
from distill.publish.shelf import Shelf
from distill.snapshot.contents import read_memories
from distill.snapshot.layout import VECTORS
from distill.snapshot.manifest import (
    ENCODER,
    SHARED,
    Manifest,
    Part,
    part_path,
    read_manifest,
    user_hash,
)

TEXTS = 2000
NOISE = 0.01
TURNS = 8
"""In a conversation: that many passages, a card and a summary."""


class Unkept:
    """A ledger that keeps nothing."""

    def get(self, keys: object) -> dict[str, bytes]:
        return {}

    def put(self, *entry: object) -> None:
        pass


class Generator:
    def __init__(self, embed: Embedder, count: int) -> None:
        talks = logs.conversations(min(count, TEXTS), "assistant", 0)
        self._texts = [message["content"] for talk in talks for message in talk["messages"]]
        self._vectors, self._random = embed(self._texts, None), np.random.default_rng(0)

    def make(self, owners: Sequence[str | None], each: int) -> tuple[list[Memory], Vectors]:
        picks = self._random.integers(len(self._texts), size=len(owners) * each)
        texts = (self._texts[pick] for pick in picks)
        memories = [_memory(owner, n, next(texts)) for owner in owners for n in range(each)]
        vectors = self._vectors[picks]
        vectors += NOISE * self._random.standard_normal(vectors.shape, dtype=np.float32)
        faiss.normalize_L2(vectors)
        return memories, vectors


def publish(root: Path, users: int, each: int, shared: int, shared_from: Sequence[Path]) -> None:
    settings, shelf = Settings(), Shelf(root)
    embed, search = Embedder(settings.encoder, Unkept()), settings.search.model_dump(mode="json")
    means, generator = centres(embed), Generator(embed, users * each + shared)

    def add(memories: list[Memory], vectors: Vectors) -> Part:
        write = partial(write_files, memories=memories, vectors=vectors, means=means)
        return shelf.add_part(write, "", dict(Counter(memory.kind for memory in memories)))

    def copy_model(folder: Path) -> None:
        for name, file in model_files(embed, search).items():
            shutil.copyfile(file, folder / name)

    slots = defaultdict(list)
    for user in (f"user-{number}" for number in range(users)):
        slots[str(user_hash(user) % settings.publish.shards)].append(user)
    parts = {slot: add(*generator.make(owners, each)) for slot, owners in slots.items()}
    if shared_from:
        parts[SHARED] = add(*_pooled(shared_from))
    elif shared:
        parts[SHARED] = add(*generator.make([None], shared))
    parts[ENCODER] = shelf.add_part(copy_model, "", {})
    version, now = shelf.next_version(), datetime.now(UTC).isoformat()
    shards = settings.publish.shards
    shelf.add_manifest(Manifest(version, now, asdict(embed.spec), search, shards, parts))
    shelf.make_live(version)


def _memory(user: str | None, number: int, text: str) -> Memory:
    if user is None:
        return Memory(memory_id("topic", None, number), "topic", None, text)
    talk, turn = divmod(number, TURNS + 2)
    kind = "passage" if turn < TURNS else "card" if turn == TURNS else "conversation"
    speaker = "assistant" if turn % 2 else "user"
    data = {
        "passage": {"speaker": speaker, "prefix": speaker},
        "card": {"category": "life", "subcategory": "plans", "key": f"plan_{talk}", "value": text},
        "conversation": {"title": text[:40]},
    }[kind]
    return Memory(
        id=memory_id(kind, user, number),
        kind=kind,
        user=user,
        text=text,
        valid_from=logs.START + timedelta(days=talk),
        sources=[Source(f"c{talk}", f"m{turn % TURNS}", text)],
        data=data | {"resident": kind == "card"},
    )


def _pooled(roots: Sequence[Path]) -> tuple[list[Memory], Vectors]:
    """Every memory of snapshots with the default encoder, as a shared topic with its own vector."""
    texts, vectors = [], []
    for root in roots:
        for slot, part in read_manifest(root).parts.items():
            if slot != ENCODER:
                texts += [memory.text for memory in read_memories(root, part)]
                index = faiss.read_index(str(part_path(root, part) / VECTORS))
                vectors.append(index.reconstruct_n())
    return [_memory(None, n, text) for n, text in enumerate(texts)], np.concatenate(vectors)
