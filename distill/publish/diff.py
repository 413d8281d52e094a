"""What changed between two snapshots."""

import json
from collections.abc import Iterator
from typing import Literal, NamedTuple

from distill.errors import SnapshotError
from distill.memory import Memory
from distill.publish.shelf import Shelf
from distill.snapshot.layout import MEMORIES
from distill.snapshot.manifest import ENCODER, Manifest, part_path
from distill.snapshot.seals import altered_files


class Change(NamedTuple):
    change: Literal["added", "removed", "changed"]
    memory: Memory
    """As it is now, or as it last was."""
    before: Memory | None = None


def changes(shelf: Shelf, old: Manifest, new: Manifest) -> Iterator[Change]:
    """Only the parts that differ are read, and only the lines that differ are parsed."""
    slots = sorted((old.parts.keys() | new.parts.keys()) - {ENCODER})
    differing = [slot for slot in slots if old.parts.get(slot) != new.parts.get(slot)]
    # With another number of shards a user's slot moves, so slots cannot be compared one by one.
    for group in [[slot] for slot in differing] if old.shards == new.shards else [slots]:
        was, now = _lines(shelf, old, group), _lines(shelf, new, group)
        before, after = _parsed(was, unless_in=now), _parsed(now, unless_in=was)
        for id_, memory in after.items():
            if id_ not in before:
                yield Change("added", memory)
            elif before[id_] != memory:
                yield Change("changed", memory, before[id_])
        yield from (Change("removed", each) for id_, each in before.items() if id_ not in after)


def _lines(shelf: Shelf, manifest: Manifest, slots: list[str]) -> dict[bytes, None]:
    """An ordered set."""
    parts = [manifest.parts[slot] for slot in slots if slot in manifest.parts]
    for part in parts:
        if altered := altered_files(shelf.root, manifest, part, MEMORIES):
            raise SnapshotError(f"{altered[0]} is damaged, so its snapshot cannot be compared.")
    files = (part_path(shelf.root, part) / MEMORIES for part in parts)
    return dict.fromkeys(line for file in files for line in file.read_bytes().splitlines())


def _parsed(lines: dict[bytes, None], unless_in: dict[bytes, None]) -> dict[str, Memory]:
    memories = (Memory.from_dict(json.loads(line)) for line in lines if line not in unless_in)
    return {memory.id: memory for memory in memories}
