"""How a workspace is doing. It can be asked at any time, also during a run."""

from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from distill.config.loading import load_settings
from distill.errors import DistillError, UsageError
from distill.pipeline.backlog import pending_users
from distill.pipeline.erasure.erase import is_unfinished
from distill.pipeline.inbox import read_inbox, rejected_files
from distill.pipeline.lock import Busy, describe_holder
from distill.pipeline.run import Request, take_workspace
from distill.publish.audit import describe_damage
from distill.publish.shelf import Shelf
from distill.store.conversations import user_logs
from distill.store.results import stamps
from distill.store.runs import Run, count_damaged_runs, load_runs
from distill.store.tombstones import Tombstones
from distill.times import from_iso
from distill.wording import counted
from distill.workspace import Workspace

_EVERY_RUN = ("ingest", "publish")


@dataclass
class Status:
    snapshot: str | None
    snapshot_age_hours: float | None
    confirmed_hours_ago: float | None
    """Since a run last ended with this snapshot up to date. A quiet night publishes nothing."""
    stale: bool
    running: str | None
    pending_users: int | None
    """None while a run holds the warehouse, or if it cannot be read."""
    inbox_files: int
    pending_batches: int
    runs: list[Run]
    problems: list[str]
    """What needs the operator, besides staleness."""
    notes: list[str]
    """The latest of each step."""

    @property
    def healthy(self) -> bool:
        return not self.stale and not self.problems


def read_status(workspace: Workspace, last: int, max_age_hours: float | None) -> Status:
    limit = max_age_hours or load_settings(workspace).publish.stale_after_hours
    shelf, runs = Shelf(workspace.indexes), load_runs(workspace)
    manifest = shelf.readable_manifest(shelf.live)
    created = from_iso(manifest.created_at) if manifest else None
    confirmations = [
        datetime.fromisoformat(run["started_at"]) + timedelta(seconds=run["seconds"])
        for run in runs
        if run["outcome"] == "done" and run["command"] != "forget" and run["snapshot"] == shelf.live
    ]
    confirmed = _hours_since(max([created, *confirmations])) if created else None
    problems = [damage] if (damage := describe_damage(shelf)) else []
    running, pending = _look_inside(workspace, problems)
    problems += [
        f"{file} holds requests that were rejected, and may be erasures. Mend and queue them "
        "again, then delete it."
        for file in rejected_files(workspace)
    ]
    if running and runs and runs[-1]["outcome"] == "unfinished":
        runs[-1]["outcome"] = "running"
    return Status(
        snapshot=shelf.live,
        snapshot_age_hours=_hours_since(created) if created else None,
        confirmed_hours_ago=confirmed,
        stale=confirmed is None or confirmed > limit,
        running=running,
        pending_users=pending,
        inbox_files=sum(1 for _ in workspace.inbox.glob("*.jsonl")),
        pending_batches=sum(1 for _ in workspace.batches.glob("*.requests.jsonl")),
        runs=runs[-last:],
        problems=problems,
        notes=_latest_notes(workspace, runs),
    )


def _look_inside(workspace: Workspace, problems: list[str]) -> tuple[str | None, int | None]:
    """Who holds the workspace, or else how many users are pending. It adds to `problems`."""
    if not workspace.warehouse.exists():
        if Shelf(workspace.indexes).live:
            problems.append(f"{workspace.warehouse} is missing. Restore it from a backup.")
        return None, 0
    try:
        with take_workspace(workspace, Request(command="status", wait_s=0)) as held:
            tombstones = Tombstones.known_to(held.warehouse, workspace.erasures)
            inbox = read_inbox(workspace)
            if inbox.erasures or inbox.rejected or is_unfinished(held, tombstones):
                problems.append(
                    "An erasure is waiting or unfinished, or the inbox has a line that cannot be "
                    "read. `distill run` deals with it, or says why it cannot."
                )
            logs = user_logs(held.warehouse)
            return None, len(pending_users(held.session, logs, stamps(held.warehouse)))
    except Busy:
        return describe_holder(workspace), None
    except UsageError:
        raise
    except DistillError as error:
        problems.append(str(error))
        return None, None


def _latest_notes(workspace: Workspace, runs: list[Run]) -> list[str]:
    """A step with nothing to do notes nothing, so what it noted when it last worked stands."""
    latest: dict[str, list[str]] = {}
    for run in runs:
        for name, step in run["steps"].items():
            if step["units"] or step["notes"] or (name in _EVERY_RUN and step["seconds"]):
                latest[name] = step["notes"]
    notes = [*runs[-1].get("warnings", ())] if runs else []
    if damaged := count_damaged_runs(workspace):
        notes.append(f"{workspace.runs} has {counted(damaged, 'damaged line')}, left out here.")
    return notes + [f"{name}: {note}" for name, own in latest.items() for note in own]


def _hours_since(moment: datetime) -> float:
    return (datetime.now(UTC) - moment) / timedelta(hours=1)
