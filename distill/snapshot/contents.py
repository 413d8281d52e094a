"""Reading a snapshot's files directly, for audits, comparisons and copies."""

import gzip
import hashlib
import json
import zlib
from collections.abc import Mapping
from pathlib import Path

from distill.errors import SnapshotError
from distill.memory import Memory
from distill.snapshot.layout import MEMORIES, OWNERS, Extent
from distill.snapshot.manifest import ENCODER, Manifest, Part, part_path
from distill.snapshot.packing import SUFFIX


def is_packed(part: Part) -> bool:
    return MEMORIES + SUFFIX in part.files


def stored_name(part: Part, name: str) -> str:
    """The name of a file that may be packed."""
    return name + SUFFIX if is_packed(part) else name


def read_owners(root: Path, part: Part) -> dict[str, Extent]:
    """By user, with "" for the shared memories."""
    path = part_path(root, part) / OWNERS
    content = path.read_bytes()
    if hashlib.sha256(content).hexdigest() != part.files.get(OWNERS):
        raise damaged(path)
    return {owner: Extent(*extent) for owner, extent in json.loads(content).items()}


def read_lines(root: Path, part: Part, extent: Extent | None = None) -> list[bytes]:
    """One owner's, or by default all of the part's, outdated copies included."""
    path = part_path(root, part) / stored_name(part, MEMORIES)
    with path.open("rb") as file:
        file.seek(extent.memories_start if extent else 0)
        content = file.read(extent.memories_end - extent.memories_start if extent else -1)
    try:
        return (gzip.decompress(content) if is_packed(part) else content).splitlines()
    except (gzip.BadGzipFile, zlib.error, EOFError):
        raise damaged(path) from None


def read_memories(root: Path, part: Part, extent: Extent | None = None) -> list[Memory]:
    return [Memory.from_dict(json.loads(line)) for line in read_lines(root, part, extent)]


def damaged(where: Path) -> SnapshotError:
    return SnapshotError(
        f"{where} is damaged. `distill verify` says more; `distill rollback` or `distill run` "
        "makes a whole snapshot live."
    )


class Contents:
    """Which copy of each owner's memories a snapshot serves."""

    def __init__(self, root: Path, manifest: Manifest) -> None:
        self._root, self._manifest = root, manifest
        self._owners: dict[str, dict[str, Extent]] = {}

    @property
    def slots(self) -> list[str]:
        """Those that hold memories."""
        return [slot for slot in self._manifest.parts if slot != ENCODER]

    def owners(self, slot: str) -> Mapping[str, Extent]:
        if slot not in self._owners:
            part = self._manifest.parts[slot]
            try:
                self._owners[slot] = read_owners(self._root, part)
            except FileNotFoundError:
                raise damaged(part_path(self._root, part)) from None
        return self._owners[slot]

    def slot_serving(self, owner: str) -> str | None:
        slots = self._manifest.slots_of(owner or None)
        return next((slot for slot in slots if owner in self.owners(slot)), None)

    def served(self, slot: str) -> dict[str, Extent]:
        """The owners of a slot of whom no patch has a later copy."""
        return {o: at for o, at in self.owners(slot).items() if self.slot_serving(o) == slot}
