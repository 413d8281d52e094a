"""Measure search and the relevance floor on a published snapshot.

python -m benchmarks.retrieval INDEXES QUESTIONS [--set NAME=VALUE …]

QUESTIONS is a JSON list of {"user", "text", "evidence": [message ids]}. The off-topic questions
beside this file are model-written, and each is put to three of those users.
"""

import argparse
import json
import statistics
import time
from pathlib import Path

from distill import Snapshot

OFF_TOPIC = Path(__file__).with_name("off_topic.txt")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("indexes")
    parser.add_argument("questions", type=Path)
    parser.add_argument("--set", nargs="+", default=[], help="[search] settings, as JSON values")
    options = parser.parse_args()
    settings = {name: json.loads(value) for name, value in (s.split("=") for s in options.set)}
    snapshot = Snapshot.open(options.indexes).tuned(**settings)
    questions = json.loads(options.questions.read_bytes())

    shares, waits = [], []
    for question in questions:
        start = time.perf_counter()
        hits = snapshot.search(question["text"], question["user"], ["passage"], k=10)
        waits.append(time.perf_counter() - start)
        evidence = set(question["evidence"])
        shares.append(len(evidence & {hit.sources[0].message_id for hit in hits}) / len(evidence))
    print(f"Evidence in the top ten: {statistics.mean(shares):.1%} over {len(shares)} questions")
    print(f"p95 of a search: {1000 * statistics.quantiles(waits, n=20)[-1]:.1f} ms")

    plain, users = snapshot.tuned(rerank=False), sorted({each["user"] for each in questions})
    answered = [bool(plain.search(q["text"], q["user"], k=1, floor=True)) for q in questions]
    silent = [
        not plain.context(text, users[(3 * number + turn) % len(users)]).recalled
        for number, text in enumerate(OFF_TOPIC.read_text(encoding="utf-8").splitlines())
        for turn in range(3)
    ]
    print(f"Questions that pass the floor: {statistics.mean(answered):.1%}")
    print(f"Off-topic questions with nothing recalled: {statistics.mean(silent):.1%}")


if __name__ == "__main__":
    main()
