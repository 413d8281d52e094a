"""Time the reader on a large snapshot, and measure the approximate index against an exact search.

python -m benchmarks.reader                      a million memories of 10,000 users
python -m benchmarks.reader --shared 100000      and a large shared part
python -m benchmarks.reader --users 0 --shared-from INDEXES… --questions FILE

Generated memories repeat 2,000 encoded texts with noise added to their vectors, which is fair to
time and memory. Recall needs real text: --shared-from makes every memory of some snapshots
shared, and --questions holds one query a line.
"""

import argparse
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from benchmarks import logs

QUERIES = 500


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--users", type=int, default=10_000)
    parser.add_argument("--each", type=int, default=100, help="memories a user")
    parser.add_argument("--shared", type=int, default=200, help="shared memories")
    parser.add_argument("--shared-from", type=Path, nargs="+", default=[], metavar="INDEXES")
    parser.add_argument("--questions", type=Path)
    parser.add_argument("--keep", type=Path, help="a folder to keep the snapshot in, and reuse")
    parser.add_argument("--read", nargs=2, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.read:
        read(options.read[0], float(options.read[1]), options)
        return
    with tempfile.TemporaryDirectory() as scratch:
        root = options.keep or Path(scratch)
        if not (root / "CURRENT").exists():
            from benchmarks.large_snapshot import publish

            publish(root, options.users, options.each, options.shared, options.shared_from)
        size = sum(file.stat().st_size for file in root.rglob("*") if file.is_file())
        print(f"{size / 1e6:,.0f} MB on disk", flush=True)
        # A new process, so that its imports and its memory are the reader's alone.
        again = [sys.executable, "-m", "benchmarks.reader", *sys.argv[1:]]
        subprocess.run([*again, "--read", str(root), str(time.time())], check=True)


def read(root: str, started: float, options: argparse.Namespace) -> None:
    from distill import Snapshot

    snapshot = Snapshot.open(root)
    snapshot.search("Which train did I book?", user="user-0")
    print(f"Start, import, open and first answer: {time.time() - started:.2f} s")

    release = snapshot._follower.answer(lambda release: release)
    print(f"{release.manifest.counts.total():,} memories")
    queries = _queries(options.questions)
    users = [f"user-{n * 7919 % options.users}" if options.users else None for n in range(QUERIES)]
    asked = list(zip(queries, users, strict=False))
    encoding, searching = _p95_ms(
        asked,
        lambda query, user: release.encoder.encode([query], "query"),
        snapshot.search,
    )
    print(f"p95: encoding {encoding:.1f} ms, search {searching:.1f} ms", end=" ")
    print(f"({searching / encoding:.2f}x), context {_p95_ms(asked, snapshot.context)[0]:.1f} ms")
    print(f"Peak resident: {_peak_megabytes():.0f} MB")

    if (shared := release.collection(None)) and shared.vectors.approximate:
        exact, for_nobody = snapshot.tuned(approximate=False), [(query, None) for query in queries]
        fast, slow = _p95_ms(for_nobody, snapshot.search, exact.search)
        found = statistics.mean(_overlap(snapshot.search(q), exact.search(q)) for q in queries)
        print(
            f"Shared part of {len(shared):,}: p95 {fast:.1f} ms against {slow:.1f} ms exact; "
            f"it finds {found:.1%} of the exact top ten"
        )


def _queries(file: Path | None) -> list[str]:
    if file:
        return file.read_text(encoding="utf-8").splitlines()[:QUERIES]
    talks = (logs.assistant_conversation(number, seed=1) for number in range(QUERIES))
    return [" ".join(talk["messages"][0]["content"].split()[:12]) for talk in talks]


def _p95_ms(asked: list[tuple[str, str | None]], *calls: Callable[..., object]) -> list[float]:
    """The calls take turns, so that a busy spell slows them alike."""
    waits: list[list[float]] = [[] for _ in calls]
    for query, user in asked:
        for call, own in zip(calls, waits, strict=True):
            start = time.perf_counter()
            call(query, user)
            own.append(time.perf_counter() - start)
    return [1000 * statistics.quantiles(own, n=20)[-1] for own in waits]


def _overlap(found: list, best: list) -> float:
    """By score, since repeated texts tie."""
    return sum(hit.score >= best[-1].score - 1e-5 for hit in found) / len(best)


def _peak_megabytes() -> float:
    status = Path("/proc/self/status")
    if status.exists():  # on Linux, getrusage would count the parent's peak too
        return int(status.read_text().partition("VmHWM:")[2].split()[0]) / 1024
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20


if __name__ == "__main__":
    main()
