"""Seeing that a snapshot is as it was written. A manifest's SHA-256 lies beside it."""

from pathlib import Path

from distill.errors import SnapshotError
from distill.files import checksum, is_altered
from distill.snapshot.manifest import Manifest, Part, manifest_path, part_path


def seal_path(root: Path, version: str) -> Path:
    return manifest_path(root, version).with_suffix(".sha256")


def check_seal(root: Path, version: str) -> None:
    """A manifest that is older than seals, or was fetched from a URL, has none."""
    path = manifest_path(root, version)
    try:
        intact = seal_path(root, version).read_bytes().strip() == checksum(path).encode()
    except FileNotFoundError:
        return
    if not intact:
        raise SnapshotError(
            f"{path} is damaged. Run `distill rollback`, or `distill run` to publish again."
        )


def altered_files(root: Path, manifest: Manifest, part: Part, *names: str) -> list[Path]:
    """Of these files of a part, by default of all. Each was checked when the manifest was made."""
    written_at_ns = manifest_path(root, manifest.version).stat().st_mtime_ns
    folder = part_path(root, part)
    return [
        folder / name
        for name in names or part.files
        if is_altered(folder / name, part.files.get(name, ""), written_at_ns)
    ]
