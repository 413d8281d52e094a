"""Runs: how far one has come, what failed and why, what was held back, and what changed."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, NamedTuple

from distill.console.addresses import NotFound
from distill.console.visit import PAGE_ROWS, Page, Visit, rows_of
from distill.errors import SnapshotError
from distill.pipeline.inbox import rejected_files
from distill.pipeline.lock import is_held
from distill.publish import diff
from distill.publish.shelf import Shelf
from distill.report.changes import LISTED_KINDS
from distill.report.runs import RECENT, RunFigures, Runs
from distill.store.runs import REMOVED, Run
from distill.tables.studies import stored_studies

NOT_SERVED = ("in review", "draft", "held back", "blocked")


class Standing(NamedTuple):
    """What every page should say of the runs."""

    running: Run | None
    troubled: RunFigures | None
    newer: str | None
    """A snapshot that is not live though it is the newest: staged, refused or rolled back."""


@dataclass
class Changes:
    since: str | None
    """The snapshot that was live before, if it is kept and can be read."""
    counts: dict[str, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))
    listed: list[diff.Change] = field(default_factory=list)
    """The first few of each kind that has wording worth reading."""


def standing_of(visit: Visit) -> Standing:
    recent = visit.console.runs()[:RECENT]
    is_running = recent and recent[0]["outcome"] == "unfinished" and is_held(visit.workspace)
    running = recent.pop(0) if is_running else None
    shelf = Shelf(visit.workspace.indexes)
    newest = max(shelf.versions(), default=None)
    troubled = Runs(None, list(map(_figures, recent))).troubled
    return Standing(running, troubled, None if running or newest == shelf.live else newest)


def runs(visit: Visit, page: int = 0) -> Page:
    running, tables = standing_of(visit).running, visit.tables
    ongoing = running and running["started_at"]
    ended = [each for each in visit.console.runs() if each["started_at"] != ongoing]
    context = {
        "runs": [(each["started_at"], _figures(each)) for each in ended[rows_of(page)]],
        "total": len(ended),
        "page": page,
        "withheld": tables.records(
            "SELECT kind, text FROM memories WHERE user_id IS NULL AND is_withheld "
            f"LIMIT {PAGE_ROWS}"
        ),
        "unserved": [e for e in stored_studies(tables) if e.record["state"] in NOT_SERVED],
        "unread": tables.records(
            "SELECT user_id, data->>'study' AS study, data->>'field' AS field "
            "FROM memories WHERE kind = 'statistic' AND (data->>'held_back') = 'true'"
        ),
        "rejected": rejected_files(visit.workspace),
        **_changes_in(visit, visit.release.manifest.version if visit.release else None),
    }
    return Page("runs.html", "runs", context)


def run(visit: Visit, started_at: str) -> Page:
    found = next((e for e in visit.console.runs() if e["started_at"] == started_at), None)
    if found is None:
        raise NotFound("This run is no longer on record.")
    made = found["snapshot"] if found["published"] or found["staged"] else None
    context = {"run": _figures(found), "warnings": found.get("warnings", ())}
    return Page("run.html", "runs", context | _changes_in(visit, made))


def _figures(run: Run) -> RunFigures:
    """An operator may see the whole error, which the report leaves out since it can name users."""
    figures = RunFigures.of(run)
    # Of a fault that is not ours, the public reason says more than the stored error.
    error, public = run["error"] or "", run.get("public_error") or ""
    if error != REMOVED and not public.startswith(error):
        return replace(figures, reasons=[error, *figures.reasons[1:]])
    return figures


def _changes_in(visit: Visit, version: str | None) -> dict[str, Any]:
    """`changes` is None while the snapshots are being compared."""
    if version is None:
        return {"version": None, "changes": None}
    shelf = Shelf(visit.workspace.indexes)
    before = shelf.live_before(version)
    kept = tuple(each in shelf.versions() for each in (before, version))  # an erasure deletes them
    work = partial(_compare, shelf, before, version)
    changes = visit.console.background.result(("changes", before, version, kept), work)
    return {"version": version, "changes": changes}


def _compare(shelf: Shelf, before: str | None, version: str) -> Changes:
    old, new = shelf.readable_manifest(before), shelf.readable_manifest(version)
    if not (old and new):
        return Changes(None)
    changes = Changes(old.version)
    try:
        for each in diff.changes(shelf, old, new):
            counts = changes.counts[each.memory.kind]
            counts[each.change] += 1
            if each.memory.kind in LISTED_KINDS and counts.total() <= PAGE_ROWS:
                changes.listed.append(each)
    except (OSError, SnapshotError):
        return Changes(None)
    changes.listed.sort(key=lambda each: LISTED_KINDS.index(each.memory.kind))
    return changes
