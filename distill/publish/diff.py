"""What changed between two snapshots."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from distill.manifest import ENCODER, Manifest
from distill.memory import Memory
from distill.publish.audit import read_memories
from distill.publish.shelf import Shelf


class Change(NamedTuple):
    change: Literal["added", "removed", "changed"]
    memory: Memory
    """As it is now, or as it last was."""
    before: Memory | None = None


def changes(shelf: Shelf, old: Manifest, new: Manifest) -> Iterator[Change]:
    """Only the parts that differ are read."""
    slots = sorted((old.parts.keys() | new.parts.keys()) - {ENCODER})
    differing = [slot for slot in slots if old.parts.get(slot) != new.parts.get(slot)]
    # With another number of shards a user's slot moves, so slots cannot be compared one by one.
    for group in [[slot] for slot in differing] if old.shards == new.shards else [slots]:
        before, after = _memories(shelf, old, group), _memories(shelf, new, group)
        for id_, memory in after.items():
            if id_ not in before:
                yield Change("added", memory)
            elif before[id_] != memory:
                yield Change("changed", memory, before[id_])
        yield from (Change("removed", each) for id_, each in before.items() if id_ not in after)


def _memories(shelf: Shelf, manifest: Manifest, slots: list[str]) -> dict[str, Memory]:
    parts = (manifest.parts[slot] for slot in slots if slot in manifest.parts)
    return {memory.id: memory for part in parts for memory in read_memories(shelf.root, part)}
