"""The folder of snapshots: parts, manifests and the pointer to the live one."""

import hashlib
import shutil
from collections.abc import Callable
from pathlib import Path

from distill import manifest as layout
from distill.files import sync, write_atomically
from distill.hashing import fingerprint
from distill.manifest import Manifest, Part

DRAFT = ".draft"


def checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


class Shelf:
    def __init__(self, root: Path) -> None:
        self.root = root

    @property
    def live(self) -> str | None:
        return layout.live_version(self.root)

    def versions(self) -> list[str]:
        """Oldest first."""
        return sorted(file.stem for file in (self.root / layout.MANIFESTS).glob("*.json"))

    def manifest(self, version: str | None = None) -> Manifest:
        return layout.read_manifest(self.root, version)

    def add_part(self, write: Callable[[Path], None], source: str, counts: dict[str, int]) -> Part:
        """Have `write` fill a folder, and move it into place under the hash of its content."""
        draft = self.root / layout.PARTS / DRAFT
        shutil.rmtree(draft, ignore_errors=True)
        draft.mkdir(parents=True)
        try:
            write(draft)
            files = {file.name: checksum(file) for file in sorted(draft.iterdir())}
            part = Part(fingerprint(files), files, source, counts)
            if not self.is_intact(part):
                for file in draft.iterdir():
                    sync(file)
                shutil.rmtree(layout.part_path(self.root, part), ignore_errors=True)
                draft.rename(layout.part_path(self.root, part))
            return part
        finally:
            shutil.rmtree(draft, ignore_errors=True)

    def has(self, part: Part) -> bool:
        return all((layout.part_path(self.root, part) / name).is_file() for name in part.files)

    def is_intact(self, part: Part) -> bool:
        folder = layout.part_path(self.root, part)
        return self.has(part) and all(
            checksum(folder / n) == sum_ for n, sum_ in part.files.items()
        )

    def add_manifest(self, manifest: Manifest) -> None:
        write_atomically(layout.manifest_path(self.root, manifest.version), manifest.to_json())

    def make_live(self, version: str) -> None:
        """The one atomic step of a release."""
        write_atomically(self.root / layout.POINTER, f"{version}\n".encode())
