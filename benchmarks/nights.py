"""What a night costs beside the full build, and how much of each only one process can do.

python -m benchmarks.nights --messages 10000
python -m benchmarks.nights --messages 100000 --stand-in --workers 2

With --stand-in, sums of random word vectors replace the encoders, and the steps that need other
models are left out. Storing and publishing then cost what they really do, and the rest far less.
"""

import argparse
import json
import os
import random
import resource
import subprocess
import sys
import tempfile
import time
import zlib
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import lru_cache
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import psutil

from benchmarks import logs
from distill.models.onnx.cache import cache_folder
from distill.pipeline.session import Unobserved

T = TypeVar("T")
NEED_OTHER_MODELS = ["cards", "discovery"]
DIMENSIONS = 384


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--messages", type=int, default=10_000)
    parser.add_argument("--shape", choices=logs.SHAPES, default="desk")
    parser.add_argument("--nights", type=int, default=1, help="each has 1%% of new logs")
    parser.add_argument("--workers", type=int, default=0, help="of a cluster on this machine")
    parser.add_argument("--stand-in", action="store_true")
    parser.add_argument("--skip", nargs="*", default=[], help="steps to leave out")
    parser.add_argument("--keep", type=Path, help="a new folder in which the workspace stays")
    parser.add_argument("--run-once", type=Path, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.run_once:
        _run_once(options.run_once, options.stand_in)
        return
    with tempfile.TemporaryDirectory() as scratch:
        benchmark(options.keep or Path(scratch), options)


def benchmark(folder: Path, options: argparse.Namespace) -> None:
    users, stored = set(), 0
    with _log(folder, "all") as write:
        for talk in logs.conversations(options.messages, options.shape):
            write(talk)
            users.add(talk["user_id"])
            stored += 1
    print(f"{options.messages} messages, {stored} conversations, {len(users)} users")
    skip = options.skip + (NEED_OTHER_MODELS if options.stand_in else [])
    settings = f'sources = ["logs"]\n[publish]\ncompact = true\n[run]\nskip = {json.dumps(skip)}\n'
    if options.stand_in:
        _use_own_cache(folder / "cache")
    with ExitStack() as stack:
        workers: list[psutil.Process] = []
        if options.workers:
            address, workers = stack.enter_context(_cluster(options.workers, options.stand_in))
            settings += f'scheduler = "{address}"\n'
        (folder / "distill.toml").write_text(settings, encoding="utf-8")
        _measure("The full build", folder, options.stand_in, workers)
        _measure("A night with nothing new", folder, options.stand_in, workers)
        size = max(1, stored // 100)
        for day in range(1, options.nights + 1):
            # Each new conversation goes to another user, which is the dearest way to spread them.
            with _log(folder, f"night-{day}") as write:
                for n, user in enumerate(random.Random(day).sample(sorted(users), size)):
                    talk = logs.SHAPES[options.shape](stored + day * size + n)
                    write(talk | {"user_id": user, "created_at": f"2026-01-{day:02}T00:00:00Z"})
            _measure(f"Night {day}", folder, options.stand_in, workers)


@contextmanager
def _log(folder: Path, name: str) -> Iterator[Callable[[Any], None]]:
    (folder / "logs").mkdir(parents=True, exist_ok=True)
    with (folder / "logs" / f"{name}.jsonl").open("w", encoding="utf-8") as file:
        yield lambda talk: print(json.dumps(talk), file=file)


def _measure(title: str, folder: Path, stand_in: bool, workers: list[psutil.Process]) -> None:
    """The run is a fresh process, so its imports and models count."""

    def workers_s() -> float:
        return sum(sum(each.cpu_times()[:2]) for each in workers)

    before, spent_s, started = set(folder.glob("indexes/**/*")), workers_s(), time.perf_counter()
    command = [sys.executable, "-m", "benchmarks.nights", "--run-once", str(folder)]
    output, peak_mb = _watched(command + ["--stand-in"] * stand_in)
    used = json.loads(output)
    seconds, published = time.perf_counter() - started, set(folder.glob("indexes/**/*")) - before
    encoder = {f for graph in published if graph.suffix == ".onnx" for f in graph.parent.iterdir()}
    steps = ", ".join(f"{name} {s:.1f}" for name, s in used["steps"].items() if s >= 0.05)
    print(
        f"\n{title}: {seconds:.1f} s. Published {_megabytes(published - encoder):.2f} MB, and "
        f"{_megabytes(encoder):.0f} of encoder. "
        f"data/ has {_megabytes(folder.glob('data/**/*')):.0f} MB."
        f"\n  The run's own process: {used['cpu_s']:.1f} CPU-s, peak {used['peak_mb']:.0f} MB"
        f"\n  Of those CPU-s: {steps}, the rest {used['cpu_s'] - sum(used['steps'].values()):.1f}"
    )
    if workers:
        print(f"  Workers: {workers_s() - spent_s:.1f} CPU-s")
        print(f"  All processes together, with Dask's own: peak {peak_mb:.0f} MB")


def _watched(command: list[str]) -> tuple[bytes, float]:
    """Its output, and the most memory that this process and its children held at one time."""
    own, peak = psutil.Process(), 0
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        while process.poll() is None:
            with suppress(psutil.NoSuchProcess):
                family = [own, *own.children(recursive=True)]
                peak = max(peak, sum(each.memory_info().rss for each in family))
            with suppress(subprocess.TimeoutExpired):
                process.wait(1)
        if process.returncode:
            raise subprocess.CalledProcessError(process.returncode, command)
        return process.communicate()[0], peak / 1e6


def _megabytes(files: Iterable[Path]) -> float:
    return sum(file.stat().st_size for file in files if file.is_file()) / 1e6


class _ProcessorWatch(Unobserved):
    def __init__(self) -> None:
        self.seconds: dict[str, float] = Counter()

    def task(self, name: str, work: Callable[[], T]) -> T:
        started = time.process_time()
        try:
            return work()
        finally:
            self.seconds[name] += time.process_time() - started


def _run_once(folder: Path, stand_in: bool) -> None:
    from distill.pipeline.run import Request, run
    from distill.workspace import Workspace

    if stand_in:
        use_stand_in()
    run(Workspace(folder), Request(), watch := _ProcessorWatch())
    peak_mb = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e3  # in kB, on Linux
    print(json.dumps({"steps": watch.seconds, "cpu_s": time.process_time(), "peak_mb": peak_mb}))


@contextmanager
def _cluster(workers: int, stand_in: bool) -> Iterator[tuple[str, list[psutil.Process]]]:
    from distributed import Client, LocalCluster

    from benchmarks.nights import use_stand_in  # by a name that the workers can import
    from benchmarks.whole_job.workers import ONE_THREAD

    place = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "memory_limit": None}
    with (
        LocalCluster(n_workers=workers, threads_per_worker=1, env=ONE_THREAD, **place) as cluster,
        Client(cluster) as client,
    ):
        if stand_in:
            client.run(use_stand_in)
        yield cluster.scheduler_address, [*map(psutil.Process, client.run(os.getpid).values())]


def use_stand_in() -> None:
    from distill.models.encoders.onnx import OnnxEncoder

    @lru_cache(maxsize=10_000)
    def word_vector(word: str) -> Any:
        return np.random.default_rng(zlib.crc32(word.encode())).standard_normal(DIMENSIONS, "f4")

    def encode(self: OnnxEncoder, texts: list[str], purpose: str) -> Any:
        sums = np.stack([sum(map(word_vector, text.lower().split() or [""])) for text in texts])
        return sums / np.linalg.norm(sums, axis=1, keepdims=True)

    OnnxEncoder.encode = encode


def _use_own_cache(folder: Path) -> None:
    """Classifiers that are fitted to the stand-in must not reach the machine's cache."""
    folder.mkdir()
    (folder / "models").symlink_to(cache_folder() / "models")
    os.environ["DISTILL_CACHE"] = str(folder)


if __name__ == "__main__":
    sys.stdout.reconfigure(line_buffering=True)
    main()
