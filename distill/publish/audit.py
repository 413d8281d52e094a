"""The checks that a snapshot passes before it goes live."""

from collections import Counter
from collections.abc import Callable, Collection, Iterator
from pathlib import Path

import faiss

from distill.config import Settings
from distill.errors import SnapshotError
from distill.memory import Memory
from distill.publish.leaks import find_leaks
from distill.publish.shelf import Shelf
from distill.snapshot.contents import Contents, read_memories
from distill.snapshot.manifest import PATCH, SHARED, Manifest, Part, part_path, shard_of
from distill.snapshot.seals import altered_files
from distill.store.warehouse import Warehouse

SMALL_COUNT = 20
"""Below this, a kind's count can halve by chance."""
MEMORIES_AT_ONCE = 50_000


def audit_parts(
    shelf: Shelf,
    manifest: Manifest,
    settings: Settings,
    warehouse: Warehouse | None,
    trusted: Manifest | None,
    outdated_among: Callable[[Collection[str]], Collection[str]],
) -> list[str]:
    """Checksums, indexes and isolation; with the warehouse, also quotes and names.

    Parts that a `trusted` snapshot has too are read only if they were touched since. The quotes of
    outdated users need not hold: their logs have changed since their memories were made.
    """
    audited = {
        slot
        for slot, part in manifest.parts.items()
        if trusted and trusted.parts.get(slot) == part and trusted.shards == manifest.shards
    }
    findings = [
        f"checksums: {file} is missing or altered"
        for slot, part in manifest.parts.items()
        for file in (
            altered_files(shelf.root, trusted, part)
            if trusted and slot in audited
            else shelf.flag_damaged_files(part)
        )
    ]
    if findings:
        return findings
    contents = Contents(shelf.root, manifest)
    quoting: list[Memory] = []
    misquoted: dict[str, str] = {}
    for slot in (each for each in contents.slots if each not in audited):
        memories = read_memories(shelf.root, manifest.parts[slot])
        findings += _check_index(shelf.root, manifest.parts[slot], memories)
        findings += _check_isolation(manifest, slot, memories)
        if warehouse and slot == SHARED:
            findings += [each.finding for each in find_leaks(warehouse, memories, settings)]
        elif warehouse:
            served = contents.served(slot)
            quoting += [each for each in memories if each.user in served]
        if warehouse and len(quoting) >= MEMORIES_AT_ONCE:
            misquoted |= _misquoted(warehouse, quoting)
            quoting = []
    misquoted |= _misquoted(warehouse, quoting) if warehouse and quoting else {}
    excused = outdated_among(set(misquoted.values())) if misquoted else ()
    return findings + [
        f"quotes: {memory} quotes what its user's message does not say"
        for memory, user in misquoted.items()
        if user not in excused
    ]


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
    homes = {user: shard_of(user, manifest.shards) for user in {each.user for each in memories}}
    for memory in memories:
        if slot != homes[memory.user] and not (memory.user and slot.startswith(PATCH)):
            yield f"isolation: {memory.id} is in a part that is not its owner's"
        if memory.user is None and any(source.quote for source in memory.sources):
            yield f"isolation: the shared memory {memory.id} carries a quote"


def _misquoted(warehouse: Warehouse, memories: list[Memory]) -> dict[str, str]:
    """By id, the user of each memory with a quote that is in no message of that user's."""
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
            SELECT DISTINCT memory, user_id FROM wanted
            LEFT JOIN messages USING (user_id, conversation_id, id)
            WHERE NOT coalesce(contains(content, quote), false)
            ORDER BY memory
            """
        )
    return dict(rows)
