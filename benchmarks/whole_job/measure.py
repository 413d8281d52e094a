"""Measuring distill. Each run is a fresh process, so imports and model loading are counted."""

import json
import os
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

import psutil

from distill.models.onnx.model import GRAPH
from distill.pipeline.session import Unobserved

T = TypeVar("T")
ROOT = Path(__file__).resolve().parents[2]
SMALL_LOG = ROOT / "data" / "samples" / "people.jsonl"


@dataclass
class Cost:
    seconds: float
    cpu_seconds: float


@dataclass
class Measured(Cost):
    steps: dict[str, dict[str, Any]]
    peak_mb: dict[str, float]
    """Resident, by step, with the whole run under "all"."""

    def table(self) -> str:
        lines = [f"{'step':<16}{'seconds':>9}{'peak MB':>9}{'kept':>9}{'jobs':>8}"]
        lines += [
            f"{name:<16}{step['seconds']:>9.1f}{self.peak_mb.get(name, 0):>9.0f}"
            f"{step['kept']:>9}{step['model_calls']:>8}"
            for name, step in self.steps.items()
        ]
        return "\n".join(
            [*lines, f"{'whole job':<16}{self.seconds:>9.1f}{self.peak_mb['all']:>9.0f}"]
        )


def timed(command: Sequence[str | Path], **env: str) -> tuple[Cost, bytes]:
    """What a program costs, and its output."""
    started, cpu_before = time.perf_counter(), sum(os.times()[2:4])
    output = subprocess.check_output(command, env=os.environ | env)
    return Cost(time.perf_counter() - started, sum(os.times()[2:4]) - cpu_before), output


def run(workspace: Path, logs: Path) -> Measured:
    cost, output = timed([sys.executable, "-m", __name__, workspace, logs])
    return Measured(cost.seconds, cost.cpu_seconds, **json.loads(output))


def prepare_models(workspace: Path) -> None:
    """Downloading and converting models happens once on a machine, and is not the job."""
    run(workspace, SMALL_LOG)


def megabytes(folder: Path) -> float:
    return sum(file.stat().st_size for file in folder.rglob("*") if file.is_file()) / 1e6


def encoder_megabytes(workspace: Path) -> float:
    return sum(megabytes(graph.parent) for graph in workspace.rglob(GRAPH))


def reload_ms(reader: Any, user: str) -> float:
    """Up to the first answer from the new snapshot."""
    started = time.perf_counter()
    reader.refresh()
    reader.search("hello", user=user)
    return 1000 * (time.perf_counter() - started)


class _MemoryWatch(Unobserved):
    def __init__(self) -> None:
        self.step, self.peak_mb, self._process = "all", dict[str, float](), psutil.Process()
        threading.Thread(target=self._watch, daemon=True).start()

    def task(self, name: str, work: Callable[[], T]) -> T:
        self.step = name
        try:
            return work()
        finally:
            self._sample()
            self.step = "all"

    def _sample(self) -> None:
        resident = self._process.memory_info().rss / 1e6
        for name in (self.step, "all"):
            self.peak_mb[name] = max(resident, self.peak_mb.get(name, 0))

    def _watch(self) -> None:
        while True:
            self._sample()
            time.sleep(0.05)


if __name__ == "__main__":
    from distill.pipeline import run as pipeline
    from distill.workspace import Workspace

    watch = _MemoryWatch()
    report = pipeline.run(Workspace(Path(sys.argv[1])), pipeline.Request((sys.argv[2],)), watch)
    print(json.dumps({"steps": report.to_dict()["steps"], "peak_mb": dict(watch.peak_mb)}))
