"""What the writer and the reader of snapshots agree on. indexes/README.md gives the format."""

import hashlib
import json
import re
from collections import Counter
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from distill.errors import SnapshotError

FORMAT = 2
POINTER = "CURRENT"
MANIFESTS = "snapshots"
PARTS = "parts"
SHARED = "shared"
ENCODER = "encoder"
PATCH = "patch-"
"""With a number, the slot of users who changed after their shards were written."""

_PLAIN_NAME = re.compile(r"\w[\w.-]*", re.ASCII)


class NewerFormat(SnapshotError):
    """A snapshot was written by a later version of distill."""


@dataclass(frozen=True)
class Part:
    """A folder of files, named after their content."""

    name: str
    files: dict[str, str]
    """The SHA-256 of each file."""
    source: str
    """A hash of what it was built from."""
    counts: dict[str, int] = field(default_factory=dict)
    """Memories by kind."""


@dataclass(frozen=True)
class Manifest:
    version: str
    created_at: str
    encoder: dict[str, Any]
    search: dict[str, Any]
    shards: int
    parts: dict[str, Part]
    """By slot: "shared", "encoder", the number of a shard, or a patch. Empty slots are left out."""
    patches: dict[str, list[str]] = field(default_factory=dict)
    """By shard, the slots that have later copies of some of its users, the latest first."""
    outdated: dict[str, int] = field(default_factory=dict)
    """By kind, how many memories in the parts are hidden by later copies."""
    format: int = FORMAT

    @property
    def counts(self) -> Counter[str]:
        """The memories that are served, by kind."""
        stored = sum((Counter(part.counts) for part in self.parts.values()), Counter[str]())
        return stored - Counter(self.outdated)

    def slot_of(self, user: str) -> str:
        return shard_of(user, self.shards)

    def slots_of(self, user: str | None) -> list[str]:
        """Where a user's memories, or the shared ones, may be. The first that has them counts."""
        shard = shard_of(user, self.shards)
        return [slot for slot in (*self.patches.get(shard, ()), shard) if slot in self.parts]

    def to_json(self) -> bytes:
        return json.dumps(asdict(self), indent=1, sort_keys=True).encode()

    @classmethod
    def from_json(cls, content: bytes, where: str) -> "Manifest":
        try:
            fields = json.loads(content)
            if fields["format"] > FORMAT:
                raise NewerFormat(
                    f"{where} has snapshot format {fields['format']}, and this version of distill "
                    f"reads up to {FORMAT}. Upgrade distill-memory."
                )
            parts = {slot: Part(**part) for slot, part in fields["parts"].items()}
            for part in parts.values():
                for name in (part.name, *part.files):
                    plain_name(name, where)
            if any(set(chain) - parts.keys() for chain in fields.get("patches", {}).values()):
                raise ValueError("a patch has no part")
            return cls(**fields | {"parts": parts})
        except (ValueError, KeyError, TypeError, AttributeError) as error:
            raise SnapshotError(
                f"{where} is damaged. Run `distill rollback`, or `distill run` to publish again."
            ) from error


def user_hash(user: str) -> int:
    """The first four bytes of the SHA-256 of a user id, big-endian."""
    return int.from_bytes(hashlib.sha256(user.encode(errors="replace")).digest()[:4])


def shard_of(user: str | None, shards: int) -> str:
    return str(user_hash(user) % shards) if user else SHARED


def plain_name(name: str, where: str) -> str:
    """Refuse a name that could lead out of the snapshot's folder."""
    if not _PLAIN_NAME.fullmatch(name):
        raise SnapshotError(f"{where}: {name!r} is not the name of a snapshot or of a part of one.")
    return name


def manifest_path(root: Path, version: str) -> Path:
    return root / MANIFESTS / f"{plain_name(version, str(root))}.json"


def part_path(root: Path, part: Part) -> Path:
    return root / PARTS / part.name


def live_version(root: Path) -> str | None:
    try:
        return (root / POINTER).read_text(encoding="utf-8", errors="replace").strip()
    except (FileNotFoundError, NotADirectoryError):
        return None


def read_manifest(root: Path, version: str | None = None) -> Manifest:
    """The manifest of a version, by default the live one."""
    version = version or live_version(root)
    if version is None:
        advice = "Run `distill run` first."
        if live_version(root / "indexes"):
            advice = f"That is a workspace: open {root / 'indexes'}."
        raise SnapshotError(f"No snapshot is published in {root}. {advice}")
    path = manifest_path(root, version)
    try:
        return Manifest.from_json(path.read_bytes(), str(path))
    except FileNotFoundError:
        raise SnapshotError(
            f"{root} has no snapshot {version}. `distill snapshots` lists those that it has."
        ) from None
