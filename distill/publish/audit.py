"""The checks that a snapshot passes before it goes live."""

import json
from collections import Counter
from collections.abc import Collection, Iterator
from pathlib import Path

import faiss

from distill.config import Settings
from distill.errors import SnapshotError
from distill.memory import Memory
from distill.publish.leaks import find_leaks
from distill.publish.shelf import Shelf
from distill.snapshot.manifest import ENCODER, SHARED, Manifest, Part, part_path
from distill.snapshot.seals import altered_files
from distill.store.warehouse import Warehouse

SMALL_COUNT = 20
"""Below this, a kind's count can halve by chance."""
MEMORIES_AT_ONCE = 50_000


def read_memories(root: Path, part: Part) -> list[Memory]:
    lines = (part_path(root, part) / "memories.jsonl").read_bytes().splitlines()
    return [Memory.from_dict(json.loads(line)) for line in lines]


def audit_parts(
    shelf: Shelf,
    manifest: Manifest,
    settings: Settings,
    warehouse: Warehouse | None,
    trusted: Manifest | None = None,
    outdated: Collection[str] = (),
) -> list[str]:
    """Checksums, indexes and isolation; with the warehouse, also quotes and names.

    Parts that a `trusted` snapshot has too need only their checksums. The quotes of `outdated`
    users are not checked: their logs have changed since their memories were made.
    """
    findings: list[str] = []
    quoting: list[Memory] = []
    for slot, part in manifest.parts.items():
        audited = trusted and trusted.parts.get(slot) == part and trusted.shards == manifest.shards
        if damaged := shelf.damaged_files(part):
            findings += [f"checksums: {file} is missing or altered" for file in damaged]
        elif slot != ENCODER and not audited:
            memories = read_memories(shelf.root, part)
            findings += _check_index(shelf.root, part, memories)
            findings += _check_isolation(manifest, slot, memories)
            if warehouse and slot == SHARED:
                findings += [each.finding for each in find_leaks(warehouse, memories, settings)]
            elif warehouse:
                quoting += [each for each in memories if each.user not in outdated]
        if warehouse and len(quoting) >= MEMORIES_AT_ONCE:
            findings += _check_quotes(warehouse, quoting)
            quoting = []
    return findings + (_check_quotes(warehouse, quoting) if warehouse else [])


def describe_damage(shelf: Shelf) -> str | None:
    """What is wrong with the live snapshot's files. It is quick enough to be asked every hour."""
    if shelf.live is None:
        return None
    try:
        manifest = shelf.manifest()
    except SnapshotError as error:
        return str(error)
    for part in manifest.parts.values():
        if altered := altered_files(shelf.root, manifest, part):
            return f"{altered[0]} is missing or damaged. `distill run` publishes it again."
    return None


def audit_counts(now: Counter[str], live: Manifest, max_drop: float) -> list[str]:
    return [
        f"counts: {kind} memories fell from {before} to {now[kind]}"
        for kind, before in sorted(live.counts.items())
        if before >= SMALL_COUNT and now[kind] < (1 - max_drop) * before
    ]


def _check_index(root: Path, part: Part, memories: list[Memory]) -> Iterator[str]:
    index = faiss.read_index(str(part_path(root, part) / "vectors.faiss"), faiss.IO_FLAG_MMAP_IFC)
    if index.ntotal != len(memories):
        yield f"index: part {part.name} has {index.ntotal} vectors for {len(memories)} memories"
    if Counter(each.kind for each in memories) != Counter(part.counts):
        yield f"index: part {part.name} does not hold the memories that its manifest counts"


def _check_isolation(manifest: Manifest, slot: str, memories: list[Memory]) -> Iterator[str]:
    for memory in memories:
        if slot != (SHARED if memory.user is None else manifest.slot_of(memory.user)):
            yield f"isolation: {memory.id} is in a part that is not its owner's"
        if memory.user is None and any(source.quote for source in memory.sources):
            yield f"isolation: the shared memory {memory.id} carries a quote"


def _check_quotes(warehouse: Warehouse, memories: list[Memory]) -> list[str]:
    """Each quote must be in a message of the memory's own user, which proves isolation too."""
    quoted = [(memory, source) for memory in memories for source in memory.sources if source.quote]
    with warehouse.wanted(
        memory=(memory.id for memory, _ in quoted),
        user_id=(memory.user or "" for memory, _ in quoted),
        conversation_id=(source.conversation_id for _, source in quoted),
        id=(source.message_id or "" for _, source in quoted),
        quote=(source.quote or "" for _, source in quoted),
    ):
        rows = warehouse.rows(
            """
            SELECT DISTINCT memory FROM wanted
            LEFT JOIN messages USING (user_id, conversation_id, id)
            WHERE NOT coalesce(contains(content, quote), false)
            ORDER BY memory
            """
        )
    return [f"quotes: {memory} quotes what its user's message does not say" for (memory,) in rows]
