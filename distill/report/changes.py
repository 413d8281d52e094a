"""What changed since the snapshot that was live before."""

from collections import Counter, defaultdict
from dataclasses import dataclass

from distill.errors import SnapshotError
from distill.publish import diff
from distill.publish.shelf import Shelf
from distill.report.holdings import Holdings
from distill.serve.storage.release import Release
from distill.snapshot.manifest import Manifest

LISTED_KINDS = ("rule", "statistic", "strategy", "card", "preference", "event", "insight")
"""Passages, summaries and topics change with every conversation, so they are only counted."""


@dataclass(frozen=True)
class Changes:
    since: Manifest
    counts: dict[str, Counter[str]]
    """For each kind, how many memories of anybody were added, reworded and removed."""


def changes_of(release: Release) -> Changes | None:
    """None if the snapshot that was live before is not kept, or cannot be read."""
    shelf = Shelf(release.root)
    if not (old := shelf.readable_manifest(shelf.live_before(release.manifest.version))):
        return None
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    try:
        for each in diff.changes(shelf, old, release.manifest):
            counts[each.memory.kind][each.change] += 1
    except (OSError, ValueError, KeyError):
        return None
    return Changes(old, dict(counts))


def rewordings(
    release: Release, since: Manifest, user: str | None, exclude: tuple[str, ...]
) -> list[diff.Change]:
    """The changes that a reader would notice, in one owner's memories."""
    try:
        was = Holdings.of(Release(release.root, since), user, exclude).memories(*LISTED_KINDS)
    except (FileNotFoundError, SnapshotError):  # retention has just deleted it
        return []
    found = diff.compare(was, Holdings.of(release, user, exclude).memories(*LISTED_KINDS))
    return sorted(found, key=lambda each: LISTED_KINDS.index(each.memory.kind))
