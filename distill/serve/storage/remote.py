"""Reading snapshots that are published at a URL, through a local cache."""

import hashlib
import shutil
from pathlib import Path
from typing import Any

from distill.errors import SnapshotError
from distill.files import checksum, write_atomically
from distill.models.onnx.cache import cache_folder
from distill.snapshot import manifest as layout
from distill.snapshot.manifest import Manifest, Part
from distill.snapshot.urls import connect, without_password

ATTEMPTS = 3
"""An erasure can delete a snapshot while it is being fetched. The next one is live by then."""


def mirror(url: str) -> Path:
    """A local folder that holds the URL's live snapshot, and nothing of any other."""
    from filelock import FileLock

    cache = cache_folder() / "snapshots" / hashlib.sha256(url.encode()).hexdigest()[:24]
    cache.mkdir(mode=0o700, parents=True, exist_ok=True)
    with FileLock(cache / "lock"), connect(url) as (remote, base):
        for _ in range(ATTEMPTS):
            try:
                _purge(cache, _fetch(remote, base, cache, without_password(url)))
            except FileNotFoundError:
                continue
            return cache
    raise SnapshotError(
        f"No whole snapshot is published at {without_password(url)}. Set `url` under [publish] "
        "and run `distill run`."
    )


def _fetch(remote: Any, base: str, cache: Path, where: str) -> Manifest:
    pointer = remote.cat_file(f"{base}/{layout.POINTER}")
    version = layout.plain_name(pointer.decode(errors="replace").strip(), where)
    if version == layout.live_version(cache):
        return layout.read_manifest(cache)
    content = remote.cat_file(f"{base}/{layout.MANIFESTS}/{version}.json")
    manifest = Manifest.from_json(content, where)
    for part in manifest.parts.values():
        if not layout.part_path(cache, part).exists():
            _fetch_part(remote, base, cache, part, where)
    write_atomically(layout.manifest_path(cache, version), content)
    write_atomically(cache / layout.POINTER, pointer)
    return manifest


def _fetch_part(remote: Any, base: str, cache: Path, part: Part, where: str) -> None:
    draft = cache / layout.PARTS / ".draft"
    shutil.rmtree(draft, ignore_errors=True)
    draft.mkdir(parents=True)
    for name, expected in part.files.items():
        remote.get_file(f"{base}/{layout.PARTS}/{part.name}/{name}", str(draft / name))
        if checksum(draft / name) != expected:
            raise SnapshotError(f"{where}: {part.name}/{name} does not match its checksum.")
    draft.rename(layout.part_path(cache, part))


def _purge(cache: Path, live: Manifest) -> None:
    """Older parts may hold data that has been erased since."""
    used = {part.name for part in live.parts.values()}
    for folder in (cache / layout.PARTS).glob("*"):
        if folder.name not in used:
            shutil.rmtree(folder, ignore_errors=True)
    for file in (cache / layout.MANIFESTS).glob("*"):
        if file.stem != live.version:
            file.unlink()
