"""The last runs. They are kept in a plain file, which can be read while a run is going on."""

import json
from typing import Any

from distill.files import write_atomically
from distill.workspace import Workspace

RUNS_KEPT = 400

Run = dict[str, Any]


def load_runs(workspace: Workspace) -> list[Run]:
    """Oldest first."""
    if not workspace.runs.exists():
        return []
    return [json.loads(line) for line in workspace.runs.read_bytes().splitlines()]


def save_run(workspace: Workspace, run: Run) -> None:
    """Add a run, or replace the one that started at the same moment."""
    others = [each for each in load_runs(workspace) if each["started_at"] != run["started_at"]]
    _write(workspace, [*others, run][-RUNS_KEPT:])


def strip_messages(workspace: Workspace) -> None:
    """Remove notes and errors, the only places where a run names users and conversations."""
    runs = load_runs(workspace)
    for run in runs:
        run["error"] = run["error"] and "(removed by an erasure)"
        for step in run["steps"].values():
            step["notes"] = []
    _write(workspace, runs)


def _write(workspace: Workspace, runs: list[Run]) -> None:
    write_atomically(workspace.runs, "".join(json.dumps(run) + "\n" for run in runs).encode())
