"""What changed between two snapshots."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple

from distill.errors import SnapshotError
from distill.memory import Memory
from distill.publish.shelf import Shelf
from distill.snapshot.contents import Contents, read_lines, stored_name
from distill.snapshot.layout import MEMORIES, Extent
from distill.snapshot.manifest import Manifest, Part
from distill.snapshot.seals import altered_files


class Change(NamedTuple):
    change: Literal["added", "removed", "changed"]
    memory: Memory
    """As it is now, or as it last was."""
    before: Memory | None = None


class _Place(NamedTuple):
    part: Part
    extent: Extent


def changes(shelf: Shelf, old: Manifest, new: Manifest) -> Iterator[Change]:
    """Only the owners who differ are read, and only the lines that differ are parsed."""
    before, after = _places(shelf, old), _places(shelf, new)
    for owner in sorted(before.keys() | after.keys()):
        here, there = before.get(owner), after.get(owner)
        if here and there and (here == there or here.extent.digest == there.extent.digest != ""):
            continue
        was, now = _lines(shelf, old, here), _lines(shelf, new, there)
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


def _places(shelf: Shelf, manifest: Manifest) -> dict[str, _Place]:
    contents = Contents(shelf.root, manifest)
    return {
        owner: _Place(manifest.parts[slot], extent)
        for slot in contents.slots
        for owner, extent in contents.served(slot).items()
    }


def _lines(shelf: Shelf, manifest: Manifest, place: _Place | None) -> dict[bytes, None]:
    """An ordered set."""
    if place is None:
        return {}
    if altered := altered_files(
        shelf.root, manifest, place.part, stored_name(place.part, MEMORIES)
    ):
        raise SnapshotError(f"{altered[0]} is damaged, so its snapshot cannot be compared.")
    return dict.fromkeys(read_lines(shelf.root, *place))


def _parsed(lines: dict[bytes, None], unless_in: dict[bytes, None]) -> Iterator[Memory]:
    return (Memory.from_dict(json.loads(line)) for line in lines if line not in unless_in)
