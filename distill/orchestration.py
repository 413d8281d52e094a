"""The pipeline under Prefect. This is all that the flows need, and nothing below knows of Prefect.

Prefect stores flow parameters, logs, artifacts and exception messages. Only counts and the public
part of distill's errors go there: no conversation text, and no notes, which name users.
"""

import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from prefect import State, get_run_logger, task
from prefect.artifacts import create_markdown_artifact
from prefect.cache_policies import NO_CACHE
from prefect.states import Completed

from distill.analysts.chat.batches import count_open_batches
from distill.analysts.choosing import Limits
from distill.errors import DistillError, UsageError
from distill.faults import public_reason
from distill.pipeline.report import RunReport, describe_cost
from distill.pipeline.run import Request, run
from distill.pipeline.session import Unobserved
from distill.pipeline.window import parse_window
from distill.workspace import Workspace

__all__ = ["run_backfill", "run_nightly"]

T = TypeVar("T")
RETRY_DELAYS_S = [5.0, 60.0]
LOCK_WAIT_S = 2 * 3600
POLL_S = 60.0
"""Between looks at a waiting batch. The workspace is free meanwhile."""
HANDOVER_S = 2.0
"""Between slices of a backfill: long enough for a waiting nightly run to take the workspace."""


def run_nightly(
    workspace: str,
    *,
    max_cost: float | None = None,
    max_calls: int | None = None,
    max_hours: float | None = None,
    batch_wait_hours: float = 0,
) -> State[Any]:
    """Inside a flow: read the workspace's `sources`, distil, publish, and report."""
    request = Request(limits=_limits(max_cost, max_calls, max_hours), command="nightly")
    return _run_in_passes(Workspace(Path(workspace)), request, batch_wait_hours, None)


def run_backfill(
    workspace: str,
    *,
    paths: Sequence[str] = (),
    start: str | None = None,
    end: str | None = None,
    users: Sequence[str] = (),
    steps: Sequence[str] = (),
    max_cost: float | None = None,
    max_calls: int | None = None,
    max_hours: float | None = None,
    batch_wait_hours: float = 0,
    slice_minutes: float = 60,
) -> State[Any]:
    """Inside a flow: a backfill that publishes and lets a nightly run in after each slice."""
    request = Request(
        sources=tuple(paths),
        limits=_limits(max_cost, max_calls, max_hours),
        window=parse_window(start, end),
        users=tuple(users),
        steps=tuple(steps),
        command="backfill",
    )
    return _run_in_passes(Workspace(Path(workspace)), request, batch_wait_hours, 60 * slice_minutes)


class _Tasks(Unobserved):
    """Runs each step as a Prefect task."""

    def task(self, name: str, work: Callable[[], T]) -> T:
        faults: list[Exception] = []

        @task(
            name=name,
            retries=len(RETRY_DELAYS_S),
            retry_delay_seconds=RETRY_DELAYS_S,
            retry_condition_fn=lambda *_: not faults or _may_pass(faults[-1]),
            cache_policy=NO_CACHE,
            persist_result=False,
        )
        def step() -> T:
            return _without_user_text(work, faults)

        try:
            return step()
        except DistillError:
            raise faults[-1] from None  # whole, for the workspace's own record of the run

    def log(self, line: str) -> None:
        get_run_logger().info(line)


def _may_pass(error: Exception) -> bool:
    """Wrong settings, a failed audit and the like fail again in the same way."""
    return type(error) is DistillError or not isinstance(error, DistillError)


def _without_user_text(work: Callable[[], T], faults: list[Exception]) -> T:
    try:
        return work()
    except Exception as error:
        faults.append(error)
    # Raised out here, since Prefect logs every exception in the chain.
    raise _public(faults[-1])


def _public(error: Exception) -> DistillError:
    if isinstance(error, DistillError):
        more = "" if error.public == str(error) else " `distill status` says more."
        return (UsageError if isinstance(error, UsageError) else DistillError)(error.public + more)
    return DistillError(f"{public_reason(error)} `distill run` shows more.")


def _limits(max_cost: float | None, max_calls: int | None, max_hours: float | None) -> Limits:
    if any(cap is not None and not cap >= 0 for cap in (max_cost, max_calls, max_hours)):
        raise UsageError("max_cost, max_calls and max_hours cannot be negative.")
    return Limits(
        max_cost, max_calls, None if max_hours is None else time.time() + 3600 * max_hours
    )


def _run_in_passes(
    workspace: Workspace, request: Request, batch_wait_hours: float, slice_s: float | None
) -> State[Any]:
    """Run again while a pause is only for a batch or the end of a slice. Caps span all passes."""
    limits, wait_until = request.limits, time.time() + 3600 * batch_wait_hours
    total = RunReport()
    while True:
        ends = [limits.deadline, slice_s and time.time() + slice_s]
        remaining = Limits(
            None if limits.max_cost is None else max(0, limits.max_cost - (total.cost or 0)),
            None if limits.max_calls is None else max(0, limits.max_calls - total.requests),
            min(filter(None, ends), default=None),
        )
        this_pass = replace(request, limits=remaining, wait_s=LOCK_WAIT_S)
        report = _without_user_text(partial(run, workspace, this_pass, _Tasks()), [])
        total.add_steps(report)
        now = time.time()
        if not report.paused or (limits.deadline and now >= limits.deadline):
            break
        if remaining.deadline and now >= remaining.deadline and report.made_progress:
            time.sleep(HANDOVER_S)
        elif now < wait_until and count_open_batches(workspace):
            request = replace(request, ingest=False)  # or a busy user's rounds would never end
            time.sleep(min(POLL_S, wait_until - now))
        else:
            break
    return _conclude(replace(report, steps=total.steps))


def _conclude(report: RunReport) -> State[Any]:
    """A pause is a completed run named "Paused": nothing failed, and the next run resumes."""
    result = f"Snapshot {report.snapshot} is live." if report.snapshot else "No snapshot yet."
    if report.paused:
        result = f"Paused, with a backlog of {report.backlog} users. {report.paused} {result}"
    result = " ".join([*report.warnings, result])
    lines = ["| step | kept | dropped | model calls | seconds |", "| --- " * 5 + "|"]
    for name, step in report.steps.items():
        cells = (name, step.kept, step.reasons, step.model_calls, f"{step.seconds:.1f}")
        lines.append("| " + " | ".join(map(str, cells)) + " |")
    notes = sum(len(step.notes) for step in report.steps.values())
    lines += [
        "",
        f"Cost: {describe_cost(report.cost)}. Jobs set aside: {report.failed_jobs.total()}. "
        f"Notes: {notes} (`distill status` has them).",
    ]
    create_markdown_artifact(key="distill-run", markdown="\n".join([result, "", *lines]))
    get_run_logger().info(result)
    return Completed(name="Paused" if report.paused else "Completed", message=result)
