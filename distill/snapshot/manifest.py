"""What the writer and the reader of snapshots agree on. indexes/README.md gives the format."""

import hashlib
import json
import re
from collections import Counter
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from distill.errors import SnapshotError

FORMAT = 1
POINTER = "CURRENT"
MANIFESTS = "snapshots"
PARTS = "parts"
SHARED = "shared"
ENCODER = "encoder"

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
    """A hash of what it was built from, by which a later snapshot knows that it can reuse it."""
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
    """By slot: "shared", "encoder", or the number of a shard. An empty slot is left out."""
    format: int = FORMAT

    @property
    def counts(self) -> Counter[str]:
        """Memories by kind."""
        return sum((Counter(part.counts) for part in self.parts.values()), Counter())

    def slot_of(self, user: str) -> str:
        return str(user_hash(user) % self.shards)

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
            return cls(**fields | {"parts": parts})
        except (ValueError, KeyError, TypeError, AttributeError) as error:
            raise SnapshotError(
                f"{where} is damaged. Run `distill rollback`, or `distill run` to publish again."
            ) from error


def user_hash(user: str) -> int:
    """The first four bytes of the SHA-256 of a user id, big-endian."""
    return int.from_bytes(hashlib.sha256(user.encode(errors="replace")).digest()[:4])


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
