"""Distilling on a Dask cluster of single-threaded workers, on this machine."""

import time
from pathlib import Path

from benchmarks.whole_job.measure import SMALL_LOG
from distill.config import Settings
from distill.pipeline.run import Request, run
from distill.pipeline.session import Unobserved
from distill.workspace import Workspace

ONE_THREAD = dict.fromkeys(("DISTILL_THREADS", "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"), "1")


class _Stopwatch(Unobserved):
    """From the end of ingestion until the last user is stored."""

    started = ended = 0.0

    def progress(self, name: str, done: int, total: int) -> None:
        if name == "ingest":
            self.started = time.perf_counter()
        elif name == "users":
            self.ended = time.perf_counter()


def distil_seconds(workspace: Path, log: Path, workers: int) -> float:
    """Workers stay up between nights, so a small run first has them load their models."""
    from distributed import LocalCluster

    place = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "memory_limit": None}
    with LocalCluster(n_workers=workers, threads_per_worker=1, env=ONE_THREAD, **place) as cluster:
        shared = ["shared_topics", "discovery"]  # they run after the stopwatch has stopped
        table = {"scheduler": cluster.scheduler_address, "skip": shared}
        settings = Settings.model_validate({"run": table})
        warm_up = Request((str(SMALL_LOG),), settings=settings)
        run(Workspace(workspace / "warm-up"), warm_up)
        stopwatch = _Stopwatch()
        run(Workspace(workspace), Request((str(log),), settings=settings), stopwatch)
    return stopwatch.ended - stopwatch.started
