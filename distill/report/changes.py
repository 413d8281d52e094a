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
    """For each kind, how many memories of anybody were added, changed and removed."""


def changes_of(release: Release) -> Changes | None:
    """None if no earlier snapshot is kept, or it cannot be read."""
    shelf, version = Shelf(release.root), release.manifest.version
    earlier = max((each for each in shelf.releases() if each < version), default=None)
    if not (old := shelf.readable_manifest(earlier)):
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
    before = {each.id: each for each in was}
    found = []
    for memory in Holdings.of(release, user, exclude).memories(*LISTED_KINDS):
        if (old := before.pop(memory.id, None)) is None:
            found.append(diff.Change("added", memory))
        elif old.text != memory.text:
            found.append(diff.Change("changed", memory, old))
    found += [diff.Change("removed", each) for each in before.values()]
    return sorted(found, key=lambda each: LISTED_KINDS.index(each.memory.kind))
