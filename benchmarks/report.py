"""Time `distill report`, and the opening of its page, on a large snapshot.

python -m benchmarks.report --conversations 100000

The snapshot is generated with random vectors, so no model runs. An earlier snapshot lacks one
conversation in a hundred, which leaves no shard unchanged.
"""

import argparse
import shutil
import subprocess
import sys
import tempfile
import time
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import asdict
from datetime import UTC, datetime
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks import logs
from distill.config import Settings
from distill.memory import Memory, Source
from distill.models.encoders import EncoderSpec
from distill.publish.part import write_files
from distill.publish.shelf import Shelf
from distill.snapshot.manifest import SHARED, Manifest, user_hash

DIMENSIONS = 384
TOPIC_SIZE, BRANCHES = 40, 8


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--conversations", type=int, default=10_000)
    count = parser.parse_args().conversations
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        publish(folder, generated([n for n in range(count) if n % 100]))
        total = publish(folder, generated(list(range(count)))).counts.total()
        print(f"{count:,} conversations, {total:,} memories")
        for name, options in (("shared.html", ()), ("user.html", ("--user", "u0"))):
            seconds, page = _write(folder, name, *options), folder / name
            size, opening = page.stat().st_size / 1e6, _open(page)
            print(f"{name}: written in {seconds:.1f} s, {size:.2f} MB, opened in {opening:.2f} s")


def publish(folder: Path, memories: Iterable[Memory]) -> Manifest:
    """Make these memories a workspace's live snapshot, which can be listed but not searched."""
    settings, shelf, slots = Settings(), Shelf(folder / "indexes"), defaultdict(list)
    shards = settings.publish.shards
    for memory in memories:
        slots[SHARED if memory.user is None else str(user_hash(memory.user) % shards)].append(
            memory
        )
    parts, means = {}, np.zeros((2, DIMENSIONS), np.float32)
    for slot, own in slots.items():
        own.sort(key=lambda each: each.user or "")
        vectors = np.random.default_rng(0).standard_normal((len(own), DIMENSIONS), np.float32)
        write = partial(write_files, memories=own, vectors=vectors / DIMENSIONS**0.5, means=means)
        parts[slot] = shelf.add_part(write, "", dict(Counter(each.kind for each in own)))
    manifest = Manifest(
        version=shelf.next_version(),
        created_at=datetime.now(UTC).isoformat(),
        encoder=asdict(EncoderSpec("random", "onnx")),
        search=settings.search.model_dump(mode="json"),
        shards=shards,
        parts=parts,
    )
    shelf.add_manifest(manifest)
    shelf.make_live(manifest.version)
    return manifest


def generated(numbers: list[int]) -> Iterator[Memory]:
    for number in numbers:
        yield from _personal(number)
    sources = [Source(f"c{number}") for number in numbers]
    yield from topic_tree(sources)
    counts = Counter(f"plan {number % 7}" for number in numbers)
    data = {
        "study": "plans",
        "field": "plan",
        "total": len(numbers),
        "unknown": 0,
        "counts": counts,
    }
    yield Memory("statistic-0", "statistic", None, f"{counts}", sources=sources, data=data)


def topic_tree(sources: list[Source]) -> list[Memory]:
    def topic(level: int, number: int, size: int, children: list[Memory]) -> Memory:
        title, ids = f"Subject {level}.{number}", [each.id for each in children]
        cited = [] if children else sources[number : number + size]
        data = {"title": title, "level": level, "size": size, "children": ids}
        text = f"{title}. People ask how this works, what it costs, and when it will be done."
        return Memory(f"topic-{level}-{number}", "topic", None, text, sources=cited, data=data)

    starts = range(0, len(sources), TOPIC_SIZE)
    levels = [[topic(1, n, min(TOPIC_SIZE, len(sources) - n), []) for n in starts]]
    while len(below := levels[-1]) > 1:
        groups = {n: below[n : n + BRANCHES] for n in range(0, len(below), BRANCHES)}
        sizes = {n: sum(each.data["size"] for each in group) for n, group in groups.items()}
        levels.append([topic(len(levels) + 1, n, sizes[n], groups[n]) for n in groups])
    return [each for level in levels for each in level]


def _personal(number: int) -> Iterator[Memory]:
    talk = logs.assistant_conversation(number)
    said = [Source(talk["id"], str(n), each["content"]) for n, each in enumerate(talk["messages"])]
    at = datetime.fromisoformat(talk["created_at"])
    card = {"category": "plans", "subcategory": "other", "key": f"k{number}", "value": ""}
    card |= {"person": None, "relationship": "self", "backstory": ""}
    kinds = [("conversation", said[0], {"title": ""}), ("card", said[0], card)]
    for n, (kind, source, data) in enumerate(kinds + [("passage", each, {}) for each in said]):
        id_, text = f"{kind}-{number}-{n}", str(source.quote)
        yield Memory(id_, kind, talk["user_id"], text, valid_from=at, sources=[source], data=data)


def _write(folder: Path, name: str, *options: str) -> float:
    command = [sys.executable, "-m", "distill", "report", "-w", folder, "--out", folder / name]
    started = time.perf_counter()
    subprocess.run([*command, *options], check=True, stdout=subprocess.DEVNULL)
    return time.perf_counter() - started


def _open(path: Path) -> float:
    """Until the first frame is drawn."""
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        started = time.perf_counter()
        page.goto(path.as_uri())
        page.evaluate("new Promise(done => requestAnimationFrame(() => setTimeout(done)))")
        return time.perf_counter() - started


if __name__ == "__main__":
    main()
