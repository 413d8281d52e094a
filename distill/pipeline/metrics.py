"""The last run's figures in Prometheus's format. None of them names a user."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import datetime

from prometheus_client import generate_latest
from prometheus_client.core import GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from distill.config import Settings
from distill.files import write_atomically
from distill.store.runs import Run, load_runs
from distill.workspace import Workspace

OUTCOMES = ("done", "paused", "failed", "unfinished")


@dataclass(eq=False)
class RunMetrics(Collector):
    workspace: Workspace

    def collect(self) -> Iterator[Metric]:
        runs = [run for run in load_runs(self.workspace) if run["command"] != "forget"]
        if done := [run for run in runs if run["outcome"] == "done"]:
            ended = _started(done[-1]) + done[-1]["seconds"]
            yield gauge("last_success_timestamp_seconds", "When a run last ended well.", ended)
        if runs:
            yield from _of_run(runs[-1])
            yield from _of_steps(runs[-1]["steps"])


def write_metrics(workspace: Workspace, settings: Settings) -> None:
    content = generate_latest(RunMetrics(workspace))
    if chosen := settings.run.metrics_file:
        write_atomically(workspace.root / chosen, content, mode=0o644)
    else:
        write_atomically(workspace.data / "metrics.prom", content)


def gauge(name: str, meaning: str, value: float) -> Metric:
    return GaugeMetricFamily(f"distill_{name}", meaning, value)


def gauges(name: str, meaning: str, label: str, values: Mapping[str, float]) -> Metric:
    family = GaugeMetricFamily(f"distill_{name}", meaning, labels=[label])
    for key, value in values.items():
        family.add_metric([key], value)
    return family


def _started(run: Run) -> float:
    return datetime.fromisoformat(run["started_at"]).timestamp()


def _of_run(run: Run) -> Iterator[Metric]:
    outcomes = {each: each == run["outcome"] for each in OUTCOMES}
    yield gauges("run_outcome", "1 for how the last run ended.", "outcome", outcomes)
    yield gauge("run_start_timestamp_seconds", "When it started.", _started(run))
    yield gauge("run_duration_seconds", "How long it took.", run["seconds"])
    yield gauge("run_backlog_users", "Users that it left unfinished.", run["backlog"])
    yield gauge("run_failed_jobs", "Jobs that it set aside.", sum(run["failed_jobs"].values()))
    if run["cost"] is not None:
        yield gauge("run_cost_dollars", "What it spent.", run["cost"])


def _of_steps(steps: Mapping[str, Run]) -> Iterator[Metric]:
    def by_step(name: str, meaning: str, values: list[float]) -> Metric:
        return gauges(f"step_{name}", meaning, "step", dict(zip(steps, values, strict=True)))

    each = steps.values()
    yield by_step("duration_seconds", "How long each step took.", [s["seconds"] for s in each])
    yield by_step("kept", "What it kept.", [s["kept"] for s in each])
    yield by_step("dropped", "What it dropped.", [sum(s["dropped"].values()) for s in each])
    yield by_step("notes", "Its notes for the operator.", [len(s["notes"]) for s in each])
    yield by_step("model_calls", "Jobs not in the ledger.", [s["model_calls"] for s in each])
    for name in ("requests", "input_tokens", "output_tokens"):
        yield by_step(name, "Paid for.", [s["usage"].get(name, 0) for s in each])
