"""Publishing at a URL. It mirrors the local shelf, and its pointer is written last."""

from pathlib import PurePosixPath
from typing import Any

from distill.errors import DistillError
from distill.publish.shelf import Shelf
from distill.snapshot import manifest as layout
from distill.snapshot.urls import connect, without_password
from distill.wording import counted


def upload(shelf: Shelf, version: str, url: str) -> None:
    """Make a snapshot live at the URL, sending only the files that are not there yet."""
    with connect(url) as (remote, base):
        pointer, content = f"{base}/{layout.POINTER}", f"{version}\n".encode()
        if remote.exists(pointer) and remote.cat_file(pointer) == content:
            return
        manifest = shelf.manifest(version)
        present = remote.find(f"{base}/{layout.PARTS}", detail=True)
        for part in manifest.parts.values():
            folder = f"{base}/{layout.PARTS}/{part.name}"
            for name in part.files:
                file = layout.part_path(shelf.root, part) / name
                # Names follow content, so only an upload that was cut off can differ: in size.
                if present.get(f"{folder}/{name}", {}).get("size") != file.stat().st_size:
                    _make_folder(remote, folder)
                    remote.put_file(str(file), f"{folder}/{name}")
        _make_folder(remote, f"{base}/{layout.MANIFESTS}")
        # Byte for byte: written anew, an older format would gain keys that its readers refuse.
        stored = layout.manifest_path(shelf.root, version).read_bytes()
        remote.pipe_file(f"{base}/{layout.MANIFESTS}/{version}.json", stored)
        if _is_object_store(remote):
            remote.pipe_file(pointer, content)
        else:
            remote.pipe_file(f"{pointer}.next", content)
            remote.mv(f"{pointer}.next", pointer)


def prune(shelf: Shelf, url: str) -> None:
    """Delete at the URL the snapshots and parts that the shelf no longer has."""
    versions = shelf.versions()
    manifests = filter(None, map(shelf.readable_manifest, versions))
    parts = {part.name for manifest in manifests for part in manifest.parts.values()}
    with connect(url) as (remote, base):
        for path in _unwanted(remote, base, versions, parts):
            remote.rm(path, recursive=True)
        remote.invalidate_cache()
        if left := _unwanted(remote, base, versions, parts):  # a bulk delete hides its failures
            raise DistillError(
                f"{without_password(url)} still has {counted(len(left), 'item')} of old snapshots, "
                f"such as {left[0]}. Check the right to delete there, and any lock on objects."
            )


def _unwanted(remote: Any, base: str, versions: list[str], parts: set[str]) -> list[str]:
    """Manifests come first, so that no reader finds one whose parts are gone."""
    manifests = remote.find(f"{base}/{layout.MANIFESTS}")
    folders = {PurePosixPath(path).parent for path in remote.find(f"{base}/{layout.PARTS}")}
    return [path for path in manifests if PurePosixPath(path).stem not in versions] + [
        str(folder)
        for folder in sorted(folders)
        if folder.parent.name == layout.PARTS and folder.name not in parts
    ]


def _is_object_store(remote: Any) -> bool:
    """Object stores, which fsspec drives asynchronously, have no folders and write atomically."""
    return bool(remote.async_impl)


def _make_folder(remote: Any, path: str) -> None:
    if not _is_object_store(remote):
        remote.makedirs(path, exist_ok=True)
