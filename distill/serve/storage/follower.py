"""Keeping up with a folder of snapshots while versions are published and deleted."""

import logging
import threading
import time
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from distill.errors import DistillError, SnapshotError
from distill.serve.storage.release import Release
from distill.snapshot.manifest import live_version, read_manifest
from distill.snapshot.seals import check_seal

Answer = TypeVar("Answer")

MAX_MOVES = 20
"""How many versions in a row may be deleted under one call before it gives up."""

log = logging.getLogger("distill")


class Follower:
    def __init__(self, path: str | Path, version: str | None, refresh_s: float | None) -> None:
        self._url = str(path) if "://" in str(path) else None
        self._root = self._mirrored() if self._url else Path(path).expanduser().absolute()
        self._pinned, self._refresh_s = version is not None, refresh_s
        self._lock, self._refreshing = threading.Lock(), threading.Lock()
        self._checked_at = time.monotonic()
        self._release = self._read(version, None)

    def answer(self, work: Callable[[Release], Answer]) -> Answer:
        """Do `work` on one release. If that is deleted under it, do it again on the live one."""
        self._refresh_if_due()
        for _ in range(MAX_MOVES):
            release = self._release
            if release.withdrawn:  # an erased user must not be served from files still mapped
                self._take_up_live()
                release = self._release
            try:
                return work(release)
            except FileNotFoundError as error:
                if not self._pinned or release.withdrawn:
                    self._take_up_live()
                if self._release is release:
                    raise SnapshotError(
                        f"The snapshot is damaged: {error.filename} is missing. Run `distill run` "
                        "to publish it again."
                    ) from None
        raise SnapshotError(f"Snapshots in {self._root} are deleted faster than they can be read.")

    def refresh(self) -> bool:
        before = self._release
        if self._url:
            self._root = self._mirrored()
        self._take_up_live()
        return self._release is not before

    def _take_up_live(self) -> None:
        with self._lock:
            if live_version(self._root) != self._release.manifest.version:
                self._release = self._read(None, self._release)

    def _read(self, version: str | None, previous: Release | None) -> Release:
        for _ in range(MAX_MOVES):
            wanted = version or live_version(self._root)
            try:
                release = Release(self._root, read_manifest(self._root, wanted), previous)
                check_seal(self._root, str(wanted))
                return release
            except SnapshotError:
                if version or live_version(self._root) == wanted:
                    raise
        raise SnapshotError(f"Snapshots in {self._root} are deleted faster than they can be read.")

    def _refresh_if_due(self) -> None:
        due = self._refresh_s is not None and time.monotonic() - self._checked_at >= self._refresh_s
        if not due or self._pinned or not self._refreshing.acquire(blocking=False):
            return
        if self._url:  # nobody waits for a download
            threading.Thread(target=self._refresh_quietly, daemon=True).start()
        else:
            self._refresh_quietly()

    def _refresh_quietly(self) -> None:
        try:
            self.refresh()
        except (DistillError, OSError) as error:
            log.warning("Still serving snapshot %s: %s", self._release.manifest.version, error)
        finally:
            self._checked_at = time.monotonic()
            self._refreshing.release()

    def _mirrored(self) -> Path:
        from distill.serve.storage.remote import mirror

        return mirror(str(self._url))
