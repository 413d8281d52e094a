"""The run that made a snapshot. Notes and errors can name users, so they are only counted."""

from collections import Counter
from dataclasses import dataclass
from datetime import datetime

from distill.pipeline.report import RunReport, StepReport
from distill.store.runs import Run, load_runs
from distill.workspace import Workspace

RECENT = 10


@dataclass(frozen=True)
class RunFigures:
    command: str
    started_at: datetime
    outcome: str
    seconds: float
    report: RunReport

    @classmethod
    def of(cls, run: Run) -> "RunFigures":
        steps = {
            name: StepReport(**step | {"dropped": +Counter(step["dropped"])})
            for name, step in run["steps"].items()
        }
        report = RunReport(steps, run["snapshot"], run["published"], run["staged"])
        started_at = datetime.fromisoformat(run["started_at"])
        return cls(run["command"], started_at, run["outcome"], run["seconds"], report)


@dataclass(frozen=True)
class Runs:
    maker: RunFigures | None
    recent: list[RunFigures]
    """The latest first."""


def runs_of(workspace: Workspace, version: str) -> Runs:
    runs = load_runs(workspace)
    maker = next((RunFigures.of(run) for run in runs if run["snapshot"] == version), None)
    return Runs(maker, [RunFigures.of(run) for run in reversed(runs[-RECENT:])])
