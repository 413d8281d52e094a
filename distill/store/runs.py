"""The last runs. They are kept in a plain file, which can be read while a run is going on."""

import json
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import Any

from distill.files import write_atomically
from distill.hashing import fingerprint
from distill.workspace import Workspace

RUNS_KEPT = 400
REMOVED = "(removed by an erasure)"
_FIELDS = {"command", "started_at", "outcome", "seconds", "error", "steps", "snapshot", "published"}
_FIELDS |= {"staged", "paused", "backlog", "failed_jobs", "model_calls", "cost"}

Run = dict[str, Any]


def load_runs(workspace: Workspace) -> list[Run]:
    """Oldest first. A damaged line is left out, and is gone once the next run is saved."""
    runs = {run["started_at"]: run for run in filter(None, _read(workspace.runs))}
    for run in filter(None, _read(_running(workspace))):
        if runs.get(run["started_at"], run)["outcome"] == "unfinished":
            runs[run["started_at"]] = run
    return list(runs.values())


def runs_changed_at(workspace: Workspace) -> list[tuple[int, int]]:
    """Differs whenever `load_runs` would."""
    found = []
    for path in (workspace.runs, _running(workspace)):
        with suppress(FileNotFoundError):
            found.append(((stat := path.stat()).st_ino, stat.st_mtime_ns))
    return found


def count_damaged_runs(workspace: Workspace) -> int:
    return _read(workspace.runs).count(None)


def save_run(workspace: Workspace, run: Run) -> None:
    """Add a run that has ended."""
    others = [each for each in load_runs(workspace) if each["started_at"] != run["started_at"]]
    _write(workspace, [*others, run][-RUNS_KEPT:])
    _running(workspace).unlink(missing_ok=True)


def save_running(workspace: Workspace, run: Run) -> None:
    """How far a run has come, which stands if it is killed. It must name no user."""
    write_atomically(_running(workspace), _line(run))


def keep_killed_run(workspace: Workspace) -> None:
    """Call it before a new run saves its progress."""
    if _running(workspace).exists():
        _write(workspace, load_runs(workspace))


def strip_messages(workspace: Workspace) -> None:
    """Remove notes and errors, the only places where a run names users and conversations."""
    runs = load_runs(workspace)
    for run in runs:
        run["error"] = run["error"] and REMOVED
        for step in run["steps"].values():
            step["notes"] = []
    _write(workspace, runs)


def _running(workspace: Workspace) -> Path:
    return workspace.runs.with_name("running.json")


def _read(path: Path) -> list[Run | None]:
    try:
        return [_parse(line) for line in path.read_bytes().splitlines() if line.strip()]
    except FileNotFoundError:
        return []


def _parse(line: bytes) -> Run | None:
    """The first release wrote no checksums."""
    with suppress(ValueError, TypeError, KeyError):
        run = dict(json.loads(line))
        datetime.fromisoformat(run["started_at"])
        if run.pop("checksum", None) in (None, fingerprint(run)) and run.keys() >= _FIELDS:
            return run
    return None


def _line(run: Run) -> bytes:
    return json.dumps(run | {"checksum": fingerprint(run)}).encode() + b"\n"


def _write(workspace: Workspace, runs: list[Run]) -> None:
    write_atomically(workspace.runs, b"".join(map(_line, runs)))
