"""How long `Snapshot.count` takes over a million cases.

python -m benchmarks.counting [--cases 1000000]
"""

import argparse
import statistics
import tempfile
import time
from datetime import UTC, datetime, timedelta
from pathlib import Path

import numpy as np

from distill import Snapshot
from distill.memory import Memory
from distill.snapshot.case_tables import COLUMN, pack_rows, pack_values
from tests.serve.library import publish

FIELDS = {"region": 12, "product": 200, "outcome": 2}
QUESTIONS = {
    "all": {},
    "one value": {"where": {"outcome": "outcome 1"}},
    "one value and a month, by region": {
        "where": {"outcome": "outcome 1"},
        "by": "region",
        "since": "2025-03-01",
        "until": "2025-03-31",
    },
    "all by product": {"by": "product"},
    "all by week": {"by": "week"},
    "three values by month": {
        "where": {"region": [f"region {n}" for n in range(3)]},
        "by": "month",
    },
}


def statistics_of(cases: int) -> list[Memory]:
    """Two years of cases, about three to a user."""
    rng, start = np.random.default_rng(0), datetime(2024, 1, 1, tzinfo=UTC)
    times = [start + timedelta(int(each)) for each in np.sort(rng.integers(730, size=cases))]
    rows = pack_rows(times, [f"u{each}" for each in rng.integers(cases // 3, size=cases)], 3)
    memories = []
    for name, size in FIELDS.items():
        column = pack_values([f"{name} {each}" for each in rng.integers(size, size=cases)], ())
        column |= rows | {"aliases": {}, "about": None, "min_users": 3}
        data = {"study": "refunds", "field": name, COLUMN: column}
        memories.append(Memory(f"statistic-{name}", "statistic", None, name, data=data))
    return memories


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cases", type=int, default=1_000_000)
    with tempfile.TemporaryDirectory() as scratch:
        publish(Path(scratch), statistics_of(parser.parse_args().cases))
        [file] = Path(scratch).glob("parts/*/cases.json")
        snapshot, started = Snapshot.open(scratch), time.process_time()
        snapshot.count("refunds")
        first_ms = 1000 * (time.process_time() - started)
        print(f"{file.stat().st_size / 1e6:.1f} MB; the first count loads it in {first_ms:.0f} ms")
        for name, question in QUESTIONS.items():
            times = []
            for _ in range(21):
                started = time.process_time()
                snapshot.count("refunds", **question)
                times.append(1000 * (time.process_time() - started))
            print(f"{name}: {statistics.median(times):.1f} CPU-ms")


if __name__ == "__main__":
    main()
