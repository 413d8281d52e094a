"""Showing a run: bars or a line now and then while it goes, and a table when it ends."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

from rich.console import Console
from rich.progress import Progress, TaskID, TimeElapsedColumn

from distill.cli.common import say, say_table, warn
from distill.pipeline.report import RunReport, describe_cost
from distill.pipeline.session import Observer, Unobserved

T = TypeVar("T")


class Lines(Unobserved):
    """Where there is no terminal, as under cron."""

    def log(self, line: str) -> None:
        warn(line)


class Bars(Unobserved):
    def __init__(self, display: Progress) -> None:
        self._display = display
        self._bars: dict[str, TaskID] = {}

    def task(self, name: str, work: Callable[[], T]) -> T:
        self._display.update(self._bar(name), total=None)
        result = work()
        self.progress(name, 1, 1)
        return result

    def progress(self, name: str, done: int, total: int) -> None:
        self._display.update(self._bar(name), completed=done, total=total)

    def _bar(self, name: str) -> TaskID:
        if name not in self._bars:
            self._bars[name] = self._display.add_task(name, total=None)
        return self._bars[name]


@contextmanager
def watching() -> Iterator[Observer]:
    console = Console(stderr=True)
    if not console.is_terminal:
        yield Lines()
        return
    columns = (*Progress.get_default_columns(), TimeElapsedColumn())
    with Progress(*columns, console=console, transient=True, redirect_stdout=False) as display:
        yield Bars(display)


def show_report(report: RunReport) -> None:
    paid = any(step.usage for step in report.steps.values())
    header = ["step", "kept", "dropped", "model calls", "seconds"]
    rows = []
    for name, step in report.steps.items():
        row = [name, step.kept, step.reasons, step.model_calls or "", f"{step.seconds:.1f}"]
        rows.append(row + (_spending(step.usage) if paid else []))
    say_table(header + (["requests", "tokens in/out", "cost"] if paid else []), rows)
    if paid:
        say(f"Spent: {report.requests:,} requests, cost {describe_cost(report.cost)}.")
    for reason, count in report.failed_jobs.most_common():
        say(f"Jobs set aside until the next run: {count} ({reason})")
    if report.receipt:
        show_receipt(report.receipt)
    if report.paused:
        say(f"Not finished. {_so_far(report)}")
    elif report.staged:
        say(f"Staged snapshot {report.snapshot}. `distill promote` makes it live.")
    elif report.published:
        say(f"Published snapshot {report.snapshot}.")
    elif report.snapshot:
        say(f"Nothing new to publish: snapshot {report.snapshot} stays live.")


def _so_far(report: RunReport) -> str:
    if report.staged:
        return f"The work done so far is staged as snapshot {report.snapshot}."
    if report.published:
        return f"Snapshot {report.snapshot} is live, with only the work done so far."
    return f"Snapshot {report.snapshot} stays live." if report.snapshot else "Nothing is published."


def show_pause(report: RunReport) -> None:
    """A paused run's last lines, also beside JSON."""
    left = f"Users still to do: {report.backlog}." if report.backlog else "Shared work is left."
    warn(f"{report.paused} {left}")
    warn("The run is paused, not finished. The same command goes on with it.")


def show_notes(report: RunReport) -> None:
    for name, step in report.steps.items():
        for note in step.notes:
            warn(f"{name}: {note}")
    for warning in report.warnings:
        warn(warning)


def show_receipt(receipt: dict[str, Any]) -> None:
    for problem in receipt["unmatched"]:
        say(problem)
    if receipt["snapshot"] or receipt["conversations"] or receipt["messages"]:
        say(f"Conversations erased: {receipt['conversations']}")
        say(f"Messages with a span erased: {receipt['messages']}")
        say(f"Older snapshots deleted: {len(receipt['deleted_snapshots'])}")
    if receipt["snapshot"]:
        say(f"Published without the data: {receipt['snapshot']}")
    if receipt["withdrawn"]:
        say(f"Withdrawn until the next run: {', '.join(receipt['withdrawn'])}")
    if receipt["not_reached"]:
        say("Copies that distill cannot reach:")
        for copy in receipt["not_reached"]:
            say(f"  - {copy}")


def _spending(usage: dict[str, float]) -> list[object]:
    if not usage:
        return ["", "", ""]
    tokens = f"{usage.get('input_tokens', 0):,.0f}/{usage.get('output_tokens', 0):,.0f}"
    return [f"{usage.get('requests', 0):.0f}", tokens, describe_cost(usage.get("cost"))]
