"""Time the whole job, step by step, beside its peers.

python -m benchmarks --messages 10000            generated logs
python -m benchmarks --log FILE                  a native log of your own
python -m benchmarks --log FILE --questions FILE with the recall of evidence
python -m benchmarks --shape desk                a support desk
"""

import argparse
import json
import platform
import random
import sys
import tempfile
from pathlib import Path
from typing import Any

from benchmarks import logs
from benchmarks.whole_job import measure, peers, workers
from benchmarks.whole_job.measure import megabytes
from distill.models.onnx.model import thread_count

QUERIES = 200
PARTS = ("warm-up", "search", "release", "embedding", "mem0", "nights", "workers")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--messages", type=int, default=3000)
    parser.add_argument("--shape", choices=logs.SHAPES, default="assistant")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--log", type=Path, help="a native log to use instead of generated ones")
    parser.add_argument(
        "--questions", type=Path, help='a JSON list of {"user", "text", "evidence": [message ids]}'
    )
    parser.add_argument(
        "--nights", type=float, nargs="+", default=[0.01], help="each one's share of new logs"
    )
    parser.add_argument("--skip", nargs="*", choices=PARTS, default=[], help="parts to leave out")
    parser.add_argument("--keep", type=Path, help="a new folder in which the workspace stays")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        benchmark((options.keep or Path(scratch)).resolve(), options)


def benchmark(folder: Path, options: argparse.Namespace) -> None:
    if options.log:
        talks = [json.loads(line) for line in options.log.read_bytes().splitlines()]
    else:
        talks = list(logs.conversations(options.messages, options.shape, options.seed))
    log, workspace = _write(folder / "logs" / "all.jsonl", talks), folder / "workspace"
    users = {talk["user_id"] for talk in talks}
    size = sum(len(talk["messages"]) for talk in talks)
    print(f"{size} messages, {len(talks)} conversations, {len(users)} users")
    print(f"{platform.machine()}, {thread_count()} cores, Python {platform.python_version()}\n")

    wanted = [part for part in PARTS if part not in options.skip]
    if "warm-up" in wanted:
        measure.prepare_models(folder / "warm-up")
    workspace.mkdir(parents=True, exist_ok=True)
    (workspace / "distill.toml").write_text("[publish]\ncompact = true\n", encoding="utf-8")
    full = measure.run(workspace, log.parent)
    print(full.table(), f"\nPublished {megabytes(workspace / 'indexes'):.1f} MB", end=", ")
    print(f"warehouse {megabytes(workspace / 'data'):.1f} MB\n")

    questions = folder / "questions.json"
    questions.write_text(json.dumps(_questions(talks, options)), encoding="utf-8")
    comparison = peers.Comparison(log, questions, folder, "warm-up" in wanted)
    print(peers.HEADING)
    if "search" in wanted:
        print(comparison.distilled(workspace, full).row("distill"))
    for name in ("release", "embedding", "mem0"):
        if name in wanted:
            print(getattr(comparison, name)().row(name))
    if "nights" in wanted:
        _nights(workspace, log, talks, full.seconds, options)
    if "workers" in wanted:
        one, two = (workers.distil_seconds(folder / f"workers-{n}", log, n) for n in (1, 2))
        print(f"Distilling users: one worker {one:.1f} s, two {two:.1f} s ({one / two:.2f}x)")


def _nights(
    workspace: Path, log: Path, talks: list[Any], full_s: float, options: argparse.Namespace
) -> None:
    """Each new conversation goes to another user, which is the dearest way to spread them."""
    from distill import Snapshot

    print(f"A night with nothing new: {measure.run(workspace, log.parent).seconds:.1f} s")
    users, stored = sorted({talk["user_id"] for talk in talks}), len(talks)
    for day, share in enumerate(options.nights, 1):
        random.Random(options.seed + day).shuffle(users)
        news = [
            logs.SHAPES[options.shape](stored + n, options.seed)
            | {"user_id": users[n % len(users)], "created_at": f"2026-01-{day:02}T00:00:00Z"}
            for n in range(max(1, round(share * len(talks))))
        ]
        stored += len(news)
        _write(log.with_name(f"night-{day}.jsonl"), news)
        reader, before = Snapshot.open(workspace / "indexes"), megabytes(workspace / "indexes")
        reader.search("hello", user=users[0])
        night = measure.run(workspace, log.parent)
        written = megabytes(workspace / "indexes") - before
        print(f"\nA night with {len(news)} new conversations:\n{night.table()}")
        print(
            f"That is {night.seconds / full_s:.1%} of the full build. It published {written:.1f} "
            f"MB, and a reader took it up in {measure.reload_ms(reader, users[0]):.0f} ms.\n"
        )


def _questions(talks: list[Any], options: argparse.Namespace) -> list[dict[str, Any]]:
    """Those given that are about the log's users, or else the openings of random messages."""
    if options.questions:
        users = {talk["user_id"] for talk in talks}
        given = json.loads(options.questions.read_bytes())
        if len(asked := [each for each in given if each["user"] in users]) < 2:
            sys.exit(f"{options.questions} needs two or more questions about the log's users.")
        return asked
    rng = random.Random(options.seed)
    chosen = [(talk, rng.choice(talk["messages"])) for talk in rng.choices(talks, k=QUERIES)]
    return [
        {"user": talk["user_id"], "text": " ".join(message["content"].split()[:10]) or "hello"}
        for talk, message in chosen
    ]


def _write(path: Path, records: list[Any]) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(json.dumps(each) + "\n" for each in records), encoding="utf-8")
    return path


if __name__ == "__main__":
    sys.stdout.reconfigure(line_buffering=True)
    main()
