"""Keeping the record of a run while it goes on, so that it is there however the run ends."""

import threading
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import copy_context
from datetime import UTC, datetime

from distill.errors import DistillError
from distill.faults import name_fault, public_reason
from distill.pipeline.held import HeldWorkspace
from distill.pipeline.metrics import write_metrics
from distill.pipeline.progress import Progress, describe_duration
from distill.pipeline.report import RunReport, describe_cost
from distill.pipeline.session import Observer, Unobserved
from distill.store.runs import Run, keep_killed_run, save_run, save_running
from distill.tables.writer import write_runs
from distill.times import to_iso
from distill.wording import counted

LOOK_S = 0.25
"""Spending is saved this soon after it changes."""
SAVE_S = 2.0
LOG_S = 30.0


@contextmanager
def recorded(held: HeldWorkspace, command: str, observer: Observer | None) -> Iterator[None]:
    recorder = _Recorder(held, command, observer or Unobserved())
    try:
        with recorder.keeping_up():
            yield
    except BaseException as error:
        with suppress(OSError):
            recorder.end("failed", error)
        raise
    recorder.end("paused" if held.session.report.paused else "done")


class _Recorder:
    def __init__(self, held: HeldWorkspace, command: str, observer: Observer) -> None:
        self._held, self._command = held, command
        self._started, self._started_at = time.monotonic(), to_iso(datetime.now(UTC))
        self._progress = held.session.observer = Progress(observer)

    @contextmanager
    def keeping_up(self) -> Iterator[None]:
        keep_killed_run(self._held.workspace)
        self._save(RunReport())
        stop = threading.Event()
        # In this context, by which Prefect knows whose lines the thread logs.
        thread = threading.Thread(target=copy_context().run, args=(self._watch, stop), daemon=True)
        thread.start()
        try:
            yield
        finally:
            stop.set()
            thread.join()

    def end(self, outcome: str, error: BaseException | None = None) -> None:
        """An erasure removes a run's `error`, which may name users, and leaves `public_error`."""
        report = self._with_spending(self._held.session.report)
        report.failed_jobs = Counter(self._held.session.tools.analyst.failed.values())
        run = self._as_run(report, outcome)
        if error is not None:
            run["error"] = str(error) if isinstance(error, DistillError) else name_fault(error)
            run["public_error"] = public_reason(error)
        save_run(self._held.workspace, run)
        if self._held.workspace.tables.exists():
            with suppress(OSError):  # the next run writes all of them again
                write_runs(self._held.workspace)
        try:
            write_metrics(self._held.workspace, self._held.settings)
        except OSError as fault:
            report.warnings.append(f"The run's metrics were not written: {fault}.")

    def _watch(self, stop: threading.Event) -> None:
        saved, saved_at, logged_at = RunReport(), self._started, self._started
        while not stop.wait(LOOK_S):
            report, now = self._with_spending(RunReport()), time.monotonic()
            if report.requests != saved.requests or now - saved_at >= SAVE_S:
                saved, saved_at = report, now
                with suppress(OSError):  # the run itself will say that the disk is full
                    self._save(report)
            if now - logged_at >= LOG_S:
                logged_at = now
                self._progress.log(self._line(report))

    def _save(self, report: RunReport) -> None:
        progress = {"progress": self._progress.describe()}
        save_running(self._held.workspace, self._as_run(report, "unfinished") | progress)

    def _line(self, report: RunReport) -> str:
        elapsed = describe_duration(time.monotonic() - self._started)
        spent = f"{counted(report.requests, 'request', grouped=True)}, {describe_cost(report.cost)}"
        return f"After {elapsed}: {self._progress.describe()}." + (
            f" Spent: {spent}." if report.requests else ""
        )

    def _with_spending(self, report: RunReport) -> RunReport:
        """Each dict is copied in one step, since the run may be changing it."""
        analyst = self._held.session.tools.analyst
        for name, count in dict(analyst.answered).items():
            report.step(name).model_calls = count
        for name, usage in analyst.usage().items():
            report.step(name).usage = dict(usage)
        return report

    def _as_run(self, report: RunReport, outcome: str) -> Run:
        head = {"command": self._command, "started_at": self._started_at, "outcome": outcome}
        seconds = round(time.monotonic() - self._started, 1)
        return head | report.to_dict() | {"seconds": seconds, "error": None, "receipt": None}
