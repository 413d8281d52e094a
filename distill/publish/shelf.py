"""The folder of snapshots: parts, manifests and the pointer to the live one."""

import hashlib
import json
import os
import shutil
from collections.abc import Callable, Collection
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path

from distill.errors import SnapshotError
from distill.files import checksum, sync, write_atomically
from distill.hashing import fingerprint
from distill.snapshot import manifest as layout
from distill.snapshot.manifest import Manifest, Part
from distill.snapshot.seals import check_seal, seal_path
from distill.times import in_utc

DRAFT = ".draft"
RELEASES = "releases.json"
HISTORY = "history.json"
HISTORY_KEPT = 1000
VERSION_FORMAT = "%Y%m%dT%H%M%S%fZ"


class Shelf:
    def __init__(self, root: Path) -> None:
        self.root = root

    @property
    def live(self) -> str | None:
        return layout.live_version(self.root)

    def versions(self) -> list[str]:
        """Oldest first."""
        return sorted(file.stem for file in (self.root / layout.MANIFESTS).glob("*.json"))

    def next_version(self, after: str = "") -> str:
        """The time, or just after the latest version if the clock has been set back."""
        moment = datetime.now(UTC)
        if latest := max([after, *self.versions()]):
            last = datetime.strptime(latest, VERSION_FORMAT).replace(tzinfo=UTC)
            moment = max(moment, last + timedelta(microseconds=1))
        return moment.strftime(VERSION_FORMAT)

    def manifest(self, version: str | None = None) -> Manifest:
        version = version or self.live
        manifest = layout.read_manifest(self.root, version)
        check_seal(self.root, str(version))
        return manifest

    def readable_manifest(self, version: str | None) -> Manifest | None:
        """None where a damaged snapshot should not stand in the way of a better one."""
        try:
            return self.manifest(version) if version else None
        except layout.NewerFormat:
            raise
        except SnapshotError:
            return None

    def add_part(self, write: Callable[[Path], None], source: str, counts: dict[str, int]) -> Part:
        """Have `write` fill a folder, and move it into place under the hash of its content."""
        draft = self.root / layout.PARTS / DRAFT
        shutil.rmtree(draft, ignore_errors=True)
        draft.mkdir(parents=True)
        try:
            write(draft)
            files = {file.name: checksum(file) for file in sorted(draft.iterdir())}
            part = Part(fingerprint(files), files, source, counts)
            if self.damaged_files(part):
                for file in (*draft.iterdir(), draft):
                    sync(file)
                shutil.rmtree(layout.part_path(self.root, part), ignore_errors=True)
                draft.rename(layout.part_path(self.root, part))
            return part
        finally:
            shutil.rmtree(draft, ignore_errors=True)

    def damaged_files(self, part: Part) -> list[Path]:
        """The part's files that are missing or do not match their checksums."""
        folder = layout.part_path(self.root, part)
        files = {folder / name: expected for name, expected in part.files.items()}
        return [f for f, expected in files.items() if not f.is_file() or checksum(f) != expected]

    def flag_damaged_files(self, part: Part) -> list[Path]:
        """The same, and touch them: a run reads only touched files, and a failing disk has not."""
        damaged = self.damaged_files(part)
        for file in damaged:
            with suppress(OSError):
                os.utime(file)
        return damaged

    def add_manifest(self, manifest: Manifest) -> None:
        if manifest.parts:
            sync(self.root / layout.PARTS)
        content = manifest.to_json()
        seal = f"{hashlib.sha256(content).hexdigest()}\n".encode()
        write_atomically(seal_path(self.root, manifest.version), seal)
        write_atomically(layout.manifest_path(self.root, manifest.version), content)

    def make_live(self, version: str, mode: int = 0o600) -> None:
        """Swap the pointer: the one step of a release that readers see."""
        now, history = datetime.now(UTC).isoformat(), [*self.history(), version][-HISTORY_KEPT:]
        # Recorded first, so that no crash leaves a live snapshot that looks merely staged.
        released = self.releases() | {each: now for each in (self.live, version) if each}
        write_atomically(self.root / RELEASES, json.dumps(released, indent=1).encode())
        write_atomically(self.root / layout.POINTER, f"{version}\n".encode(), mode)
        with suppress(OSError):  # the release has happened, and `history` adds the live version
            write_atomically(self.root / HISTORY, json.dumps(history, indent=1).encode())

    def history(self) -> list[str]:
        """The versions in the order in which they went live, deleted ones too.

        A rollback repeats one. Without a record, the order is that in which they were last live.
        """
        live, releases = self.live, self.releases()
        history = sorted(releases, key=lambda each: (each == live, releases[each], each))
        with suppress(FileNotFoundError, ValueError, TypeError):
            history = [str(each) for each in json.loads((self.root / HISTORY).read_bytes())]
        return [*history, live] if live and history[-1:] != [live] else history

    def live_before(self, version: str) -> str | None:
        """What a snapshot last replaced, or would replace if it was never live. It may be gone."""
        history = self.history()
        places = [place for place, each in enumerate(history) if each == version]
        earlier = history[: places[-1]] if places else history
        return earlier[-1] if earlier else None

    def releases(self) -> dict[str, str]:
        """The snapshots here that have been live, and when each last became or ceased to be.

        Where the record is damaged, only the live one is known to have passed its audit.
        """
        present = set(self.versions())
        released = {self.live or "": datetime.now(UTC).isoformat()}
        with suppress(FileNotFoundError, ValueError, TypeError, AttributeError):
            released |= {
                version: in_utc(datetime.fromisoformat(at)).isoformat()
                for version, at in json.loads((self.root / RELEASES).read_bytes()).items()
            }
        return {version: at for version, at in released.items() if version in present}

    def keep_only(self, versions: Collection[str]) -> None:
        """Delete every other snapshot, the parts that only those used, and what crashes left."""
        for version in set(self.versions()) - set(versions):
            layout.manifest_path(self.root, version).unlink()
            seal_path(self.root, version).unlink(missing_ok=True)
        kept = filter(None, map(self.readable_manifest, self.versions()))
        used = {part.name for manifest in kept for part in manifest.parts.values()}
        for folder in (self.root / layout.PARTS).glob("*"):
            if folder.name not in used:
                shutil.rmtree(folder)
        for leftover in (*self.root.glob(".*.tmp"), *self.root.glob(f"{layout.MANIFESTS}/.*.tmp")):
            leftover.unlink()
