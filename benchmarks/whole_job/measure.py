"""Measuring distill. Each run is a fresh process, so imports and model loading are counted."""

import json
import statistics
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

import psutil

from distill.pipeline.session import Unobserved

T = TypeVar("T")
SAMPLES = Path(__file__).resolve().parents[2] / "data" / "samples"


@dataclass
class Measured:
    seconds: float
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


def run(workspace: Path, logs: Path) -> Measured:
    started = time.perf_counter()
    output = subprocess.check_output([sys.executable, "-m", __name__, workspace, logs])
    return Measured(time.perf_counter() - started, **json.loads(output))


def prepare_models(workspace: Path) -> None:
    """Downloading and converting models happens once on a machine, and is not the job."""
    run(workspace, SAMPLES / "people.jsonl")


def search_p95_ms(workspace: Path, queries: Path) -> float:
    from distill import Snapshot

    snapshot, waits = Snapshot.open(workspace / "indexes"), []
    for each in map(json.loads, queries.read_bytes().splitlines()):
        started = time.perf_counter()
        snapshot.search(each["query"], user=each["user"], k=10)
        waits.append(time.perf_counter() - started)
    return 1000 * statistics.quantiles(waits, n=20)[-1]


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
