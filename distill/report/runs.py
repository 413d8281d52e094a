"""The runs behind a snapshot. Notes and full errors can name users, so they are left out."""

from collections import Counter
from dataclasses import dataclass
from datetime import datetime

from distill.pipeline.report import RunReport, StepReport
from distill.store.runs import Run, load_runs
from distill.wording import counted
from distill.workspace import Workspace

RECENT = 10
SET_ASIDE = {"user_set_aside": "user", "conversation_set_aside": "conversation"}


@dataclass(frozen=True)
class RunFigures:
    command: str
    started_at: datetime
    outcome: str
    seconds: float
    report: RunReport
    reasons: list[str]
    """Why it did not end well, in sentences. Empty where it did."""

    @classmethod
    def of(cls, run: Run) -> "RunFigures":
        steps = {
            name: StepReport(**step | {"dropped": +Counter(step["dropped"])})
            for name, step in run["steps"].items()
        }
        report = RunReport(steps, run["snapshot"], run["published"], run["staged"])
        started_at = datetime.fromisoformat(run["started_at"])
        failures = _failures(run, report)
        outcome = "done with failures" if failures and run["outcome"] == "done" else run["outcome"]
        reasons = [*filter(None, [_why_stopped(run)]), *failures]
        return cls(run["command"], started_at, outcome, run["seconds"], report, reasons)

    @property
    def tone(self) -> str:
        return {"done": "good", "failed": "bad"}.get(self.outcome, "warn")


def _why_stopped(run: Run) -> str | None:
    if run["outcome"] == "failed":
        public: str = run.get("public_error", "")  # the first release kept only the full message
        return public if public == run["error"] else f"{public} `distill status` says more.".strip()
    if run["outcome"] == "unfinished":
        reached = f" It had reached {run['progress']}." if run.get("progress") else ""
        return f"It is still going, or was killed.{reached}"
    return str(run["paused"]) if run["paused"] else None


def _failures(run: Run, report: RunReport) -> list[str]:
    """The work that it went on without."""
    jobs = [
        f"{counted(count, 'job', grouped=True)} failed: {reason}."
        for reason, count in Counter[str](run["failed_jobs"]).most_common()
    ]
    return jobs + [
        f"The step {name} set aside {counted(step.dropped[reason], noun, grouped=True)}."
        for name, step in report.steps.items()
        for reason, noun in SET_ASIDE.items()
        if step.dropped[reason]
    ]


@dataclass(frozen=True)
class Runs:
    maker: RunFigures | None
    recent: list[RunFigures]
    """The latest first."""

    @property
    def troubled(self) -> RunFigures | None:
        """The latest run, if it did not end well. An erasure that did makes up for nothing."""
        runs = (run for run in self.recent if run.reasons or run.command != "forget")
        latest = next(runs, None)
        return latest if latest and latest.reasons else None


def runs_of(workspace: Workspace, version: str) -> Runs:
    runs = load_runs(workspace)
    maker = next((RunFigures.of(run) for run in runs if run["snapshot"] == version), None)
    return Runs(maker, [RunFigures.of(run) for run in reversed(runs[-RECENT:])])
