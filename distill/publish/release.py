"""Making a snapshot live, and clearing away the ones that are no longer needed."""

import stat
from datetime import UTC, datetime, timedelta

from distill.config import Settings
from distill.config.operations import RetentionSettings
from distill.errors import DistillError
from distill.publish import upload
from distill.publish.shelf import Shelf

FINDINGS_SHOWN = 5


class AuditFailed(DistillError):
    def __init__(self, version: str, findings: list[str], advice: str) -> None:
        more = len(findings) - FINDINGS_SHOWN
        listed = "; ".join(findings[:FINDINGS_SHOWN]) + (f"; and {more} more" if more > 0 else "")
        checks = ", ".join(dict.fromkeys(each.partition(":")[0] for each in findings))
        head = f"Snapshot {version} failed its audit and is not live"
        super().__init__(f"{head}: {listed}. {advice}", public=f"{head}: {checks}. {advice}")


def release(shelf: Shelf, version: str, settings: Settings) -> None:
    """Make a snapshot live: at the URL first, so that a failure there changes nothing."""
    if settings.publish.url:
        upload.upload(shelf, version, settings.publish.url)
    make_live_here(shelf, version, settings)


def make_live_here(shelf: Shelf, version: str, settings: Settings) -> None:
    for_group = settings.publish.readable_by == "group"
    if for_group:
        _open_to_group(shelf)
    if shelf.live != version:
        shelf.make_live(version, mode=0o640 if for_group else 0o600)


def apply_retention(shelf: Shelf, settings: Settings) -> None:
    before = shelf.versions()
    shelf.keep_only(_retained(shelf, settings.retention))
    if settings.publish.url and shelf.versions() != before:
        upload.prune(shelf, settings.publish.url)


def previous_release(shelf: Shelf) -> str | None:
    """Of the older snapshots, the last to have been live. So one rolled back is passed over."""
    live, kept = shelf.live or "", shelf.releases()
    latest_first = [*reversed(shelf.history()), *sorted(kept, reverse=True)]
    return next((version for version in latest_first if version < live and version in kept), None)


def _retained(shelf: Shelf, retention: RetentionSettings) -> set[str]:
    releases = shelf.releases()
    recent = datetime.now(UTC) - timedelta(hours=retention.grace_hours)
    in_grace = {version for version, at in releases.items() if datetime.fromisoformat(at) > recent}
    latest = {*sorted(releases)[-retention.snapshots :], *shelf.versions()[-1:]}
    return in_grace | latest | set(filter(None, [shelf.live]))


def _open_to_group(shelf: Shelf) -> None:
    for path in (shelf.root, *shelf.root.rglob("*")):
        mode = path.stat().st_mode
        wanted = mode | stat.S_IRGRP | (stat.S_IXGRP if stat.S_ISDIR(mode) else 0)
        if wanted != mode:
            path.chmod(wanted)
