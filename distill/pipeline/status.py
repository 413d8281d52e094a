"""How a workspace is doing. It can be asked at any time, also during a run."""

from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from distill.config.loading import load_settings
from distill.pipeline.backlog import pending_users
from distill.pipeline.lock import Busy, describe_holder
from distill.pipeline.run import Request, take_workspace
from distill.publish.shelf import Shelf
from distill.store.conversations import user_logs
from distill.store.results import stamps
from distill.store.runs import Run, load_runs
from distill.times import from_iso
from distill.workspace import Workspace


@dataclass
class Status:
    snapshot: str | None
    snapshot_age_hours: float | None
    confirmed_hours_ago: float | None
    """Since a run last ended with this snapshot up to date. A quiet night publishes nothing."""
    stale: bool
    running: str | None
    pending_users: int | None
    """None while a run holds the warehouse."""
    inbox_files: int
    pending_batches: int
    runs: list[Run]


def read_status(workspace: Workspace, last: int, max_age_hours: float | None) -> Status:
    limit = max_age_hours or load_settings(workspace).publish.stale_after_hours
    shelf, runs = Shelf(workspace.indexes), load_runs(workspace)
    created = from_iso(shelf.manifest().created_at) if shelf.live else None
    confirmations = [
        datetime.fromisoformat(run["started_at"]) + timedelta(seconds=run["seconds"])
        for run in runs
        if run["outcome"] == "done" and run["command"] != "forget" and run["snapshot"] == shelf.live
    ]
    confirmed = _hours_since(max([created, *confirmations])) if created else None
    running, pending = _pending_or_running(workspace)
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
    )


def _pending_or_running(workspace: Workspace) -> tuple[str | None, int | None]:
    if not workspace.warehouse.exists():
        return None, 0
    try:
        with take_workspace(workspace, Request(command="status", wait_s=0)) as held:
            logs = user_logs(held.warehouse)
            return None, len(pending_users(held.session, logs, stamps(held.warehouse)))
    except Busy:
        return describe_holder(workspace), None


def _hours_since(moment: datetime) -> float:
    return (datetime.now(UTC) - moment) / timedelta(hours=1)
