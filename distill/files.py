"""Files that stay whole: a crash leaves the old content or the new, and damage shows."""

import hashlib
import os
import shutil
from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path


def write_atomically(path: Path, content: bytes, mode: int = 0o600) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    temporary = path.with_name(f".{path.name}.{os.urandom(4).hex()}.tmp")
    try:
        temporary.touch(mode=0o600)
        temporary.write_bytes(content)
        temporary.chmod(mode)
        sync(temporary)
        temporary.replace(path)
    finally:
        temporary.unlink(missing_ok=True)
    sync(path.parent)


def sync(path: Path) -> None:
    """Wait until a file, or a folder's list of names, is on the disk."""
    if os.name == "nt":  # which syncs neither folders nor files opened for reading
        return
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def copy_into(folder: Path, files: Mapping[str, Path]) -> None:
    for name, file in files.items():
        shutil.copyfile(file, folder / name)


def write_into(folder: Path, files: Mapping[str, bytes]) -> None:
    for name, content in files.items():
        (folder / name).write_bytes(content)


def checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def is_altered(path: Path, expected: str, checked_at_ns: int) -> bool:
    """Whether a file is missing, or was touched since it was last checked and now differs.

    It reads nothing of an untouched file, and so misses what only a failing disk changes.
    """
    if not path.is_file():
        return True
    stat = path.stat()
    touched_at_ns = max(stat.st_mtime_ns, stat.st_ctime_ns)
    return touched_at_ns > checked_at_ns and _checksum_as_of(path, touched_at_ns) != expected


@lru_cache(maxsize=4096)
def _checksum_as_of(path: Path, touched_at_ns: int) -> str:
    return checksum(path)
