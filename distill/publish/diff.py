"""What changed between two snapshots."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator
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
        yield from compare(_parsed(was, unless_in=now), _parsed(now, unless_in=was))


def compare(old: Iterable[Memory], new: Iterable[Memory]) -> Iterator[Change]:
    """The changes that a reader would notice: in which memories are active, and in their wording.

    So another source, weight or id is no change, and a memory that was superseded is removed.
    """
    before, after = ({m.id: m for m in each if m.status == "active"} for each in (old, new))
    gone = [memory for id_, memory in before.items() if id_ not in after]
    come = [memory for id_, memory in after.items() if id_ not in before]
    yield from (Change("added", each) for each in _without_twins(come, gone))
    for id_, memory in after.items():
        if id_ in before and before[id_].text != memory.text:
            yield Change("changed", memory, before[id_])
    yield from (Change("removed", each) for each in _without_twins(gone, come))


def _without_twins(memories: list[Memory], others: list[Memory]) -> Iterator[Memory]:
    """Each of the others cancels one memory that says the same."""
    unpaired = Counter((each.user, each.kind, each.text) for each in others)
    for memory in memories:
        wording = memory.user, memory.kind, memory.text
        if unpaired[wording]:
            unpaired[wording] -= 1
        else:
            yield memory


def _lines(shelf: Shelf, manifest: Manifest, slots: list[str]) -> dict[bytes, None]:
    """An ordered set."""
    parts = [manifest.parts[slot] for slot in slots if slot in manifest.parts]
    for part in parts:
        if altered := altered_files(shelf.root, manifest, part, MEMORIES):
            raise SnapshotError(f"{altered[0]} is damaged, so its snapshot cannot be compared.")
    files = (part_path(shelf.root, part) / MEMORIES for part in parts)
    return dict.fromkeys(line for file in files for line in file.read_bytes().splitlines())


def _parsed(lines: dict[bytes, None], unless_in: dict[bytes, None]) -> Iterator[Memory]:
    return (Memory.from_dict(json.loads(line)) for line in lines if line not in unless_in)
