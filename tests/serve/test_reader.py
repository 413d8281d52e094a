"""The reader in production: new versions, damage, large shared parts and a small install."""

import json
import os
import re
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from importlib.metadata import distribution
from pathlib import Path

import numpy as np
import pytest

import distill
from distill import Snapshot, SnapshotError
from distill.model_names import SIMILARITY_MODEL
from distill.publish.approximate import MIN_ROWS
from distill.publish.centres import centres
from distill.publish.part import write_files
from distill.publish.shelf import Shelf
from distill.snapshot import layout
from distill.snapshot.manifest import manifest_path, part_path, read_manifest
from tests.serve.library import ANA, COMMON, card, copied, memory, publish
from tests.support import wait_until

ROOT = Path(__file__).parents[2]


def edition(number):
    """A user's part and the shared one, which both say which edition they belong to."""
    return [
        card("ana", "plan", "plan", "x", f"The plan is in edition {number}."),
        memory("topic", None, "plan", f"Plans are in edition {number}."),
    ]


def test_eight_threads_search_through_twenty_publishes(root, tmp_path):
    shelf, done, seen = Shelf(copied(root, tmp_path / "indexes")), threading.Event(), set()
    publish(shelf.root, edition(0))
    reader = Snapshot.open(shelf.root, refresh_s=0)

    def keep_searching():
        latest = 0
        while not done.wait(0.02):
            one, other = (int(hit.text.split()[-1][:-1]) for hit in reader.search("plan", "ana"))
            assert one == other >= latest
            seen.add(latest := one)

    with ThreadPoolExecutor(8) as pool:
        searchers = [pool.submit(keep_searching) for _ in range(8)]
        try:
            for number in range(1, 21):
                publish(shelf.root, edition(number))
                shelf.keep_only([shelf.live])  # the old files go while they are being read
                wait_until(lambda n=number: n in seen or any(each.done() for each in searchers))
        finally:
            done.set()
    assert [each.exception() for each in searchers] == [None] * 8 and seen >= set(range(1, 21))


def test_a_reader_keeps_its_version_until_it_refreshes_or_that_is_deleted(root, tmp_path):
    shelf = Shelf(copied(root, tmp_path / "indexes"))
    refreshed, idle = Snapshot.open(shelf.root), Snapshot.open(shelf.root)
    publish(shelf.root, COMMON)
    assert refreshed.knows("ana") and refreshed.refresh() and not refreshed.knows("ana")
    assert idle.knows("ana")
    shelf.keep_only([shelf.live])
    assert not idle.knows("ana")


def test_a_missing_snapshot_is_explained(tmp_path):
    with pytest.raises(SnapshotError, match="Run `distill run` first"):
        Snapshot.open(tmp_path / "absent")


READ = (layout.MEMORIES, layout.VECTORS, layout.BLOCKS, layout.OWNERS, layout.CENTRES)


@pytest.fixture(scope="module")
def ana_alone(root, tmp_path_factory):
    folder = copied(root, tmp_path_factory.mktemp("alone") / "indexes")
    publish(folder, ANA, shards=1)
    return folder


@pytest.mark.parametrize("name", READ)
@pytest.mark.parametrize("harm", ["deleted", "emptied", "cut", "flipped"])
def test_damage_to_any_file_is_an_error(ana_alone, tmp_path, name, harm):
    root = copied(ana_alone, tmp_path / "indexes")
    file = part_path(root, read_manifest(root).parts["0"]) / name
    content = bytearray(file.read_bytes())
    content[len(content) // 2] ^= 1
    file.write_bytes({"cut": content[: len(content) // 3], "flipped": content}.get(harm, b""))
    if harm == "deleted":
        file.unlink()
    with pytest.raises(SnapshotError, match="damaged"):
        Snapshot.open(root).search("boiler", "ana")


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"format": 99}, "Upgrade distill-memory"),
        ({"search": {}}, "damaged"),
        ({"shards": 0}, "damaged"),
        ({"encoder": {"model": "x", "backend": "abacus"}}, "abacus"),
    ],
)
def test_a_manifest_that_cannot_be_followed_is_an_error(root, tmp_path, change, message):
    root = copied(root, tmp_path / "indexes")
    file = manifest_path(root, Shelf(root).live)
    file.write_text(json.dumps(json.loads(file.read_text()) | change))
    with pytest.raises(SnapshotError, match=message):
        Snapshot.open(root).search("boiler", "ana")


def test_a_reader_takes_up_a_snapshot_with_another_encoder(root, tmp_path):
    reader = Snapshot.open(copied(root, tmp_path / "indexes"))
    before = reader.search("occupation", "ana", k=1)[0]
    (tmp_path / "indexes" / "CURRENT").unlink()
    fresh = publish(tmp_path / "indexes", ANA, encoder={"model": SIMILARITY_MODEL})
    assert reader.refresh()
    after = reader.search("occupation", "ana", k=1)[0]
    assert after == fresh.search("occupation", "ana", k=1)[0] and after.score != before.score


def test_vectors_of_another_encoder_are_an_error(root, tmp_path):
    def write(folder, memories, embed):
        write_files(folder, memories, np.eye(len(memories), 64, dtype="f4"), np.zeros((2, 64)))

    reader = publish(copied(root, tmp_path / "indexes"), ANA, write=write)
    with pytest.raises(SnapshotError, match="another encoder"):
        reader.search("boiler", "ana")


@pytest.fixture(scope="module")
def crowded(root, tmp_path_factory):
    """A rule, a statistic and a few topics, each of which is repeated with noise many times."""
    subjects = ("late parcels", "lost passwords", "refunds on a gold plan", "broken kettles")
    topics = [
        memory("topic", None, n, f"People ask about {subjects[n % 4]}, form Z{n:05}.", **tiers)
        for n in range(MIN_ROWS)
        for tiers in [{"sensitivity": ["health"]} if n % 100 else {}]
    ]

    def write(folder, memories, embed):
        vectors = embed([each.text.partition(", form")[0] for each in memories], None)
        vectors += np.random.default_rng(0).normal(0, 0.004, vectors.shape).astype("f4")
        write_files(folder, memories, vectors, centres(embed))

    folder = copied(root, tmp_path_factory.mktemp("crowded") / "indexes")
    publish(folder, [*topics, *COMMON], write=write)
    return folder


@pytest.mark.parametrize("exclude", [[], ["health"]])
@pytest.mark.parametrize("query", ["delayed delivery", "cannot log in", "kettles", "form Z04300"])
def test_the_approximate_index_agrees_with_an_exact_search(crowded, query, exclude):
    reader = Snapshot.open(crowded, exclude=exclude)
    found, exact = reader.search(query), reader.tuned(approximate=False).search(query)
    assert found[0].id == exact[0].id and found[0].score == pytest.approx(exact[0].score, abs=1e-4)
    assert len({hit.id for hit in found} & {hit.id for hit in exact}) >= 8


def test_no_crowd_of_topics_hides_a_rule(crowded):
    assert (
        part_path(crowded, read_manifest(crowded).parts["shared"]) / layout.APPROXIMATE
    ).exists()
    assert "rule-refund" in Snapshot.open(crowded).context("refunds on a gold plan").ids


def test_the_documented_packages_are_enough_for_the_reader(root, tmp_path):
    """Run it with no site-packages: only links to those packages, and no model cache."""
    manual = (ROOT / "docs" / "serving.md").read_text(encoding="utf-8")
    site = tmp_path / "site"
    site.mkdir()
    (site / "distill").symlink_to(Path(distill.__file__).parent)
    # `packaging` is the one dependency of theirs that they import, and pip brings it with FAISS.
    for name in [*re.search(r"^pip install (numpy .*)", manual, re.M)[1].split(), "packaging"]:
        package = distribution(name)
        for top in {file.parts[0] for file in package.files} - {"..", "__pycache__"}:
            (site / top).symlink_to(package.locate_file(top))
    program = """if True:
        import socket, sys
        socket.socket = None
        from distill import Snapshot
        s = Snapshot.open(sys.argv[1])
        print(s.search("occupation", "ana", k=1)[0].id, s.context("my car", "ana").text)
        print(s.cards("ana", "json"), s.decide("refund", {"plan": "gold"}).outcome)
        print(s.tools("ana").call("expand_memory", {"id": "event-lima"}))
    """
    output = subprocess.check_output(
        [sys.executable, "-S", "-c", program, root],
        cwd=tmp_path,
        env={"PYTHONPATH": str(site), "HOME": str(tmp_path), "PATH": os.defpath},
        encoding="utf-8",
    )
    assert all(word in output for word in ("card-job", "Skoda", "Ghent", "granted", "Casa Alba"))


def test_the_formats_own_example_reads_the_cards(root, snapshot, monkeypatch, capsys):
    page = (ROOT / "indexes" / "README.md").read_text(encoding="utf-8")
    monkeypatch.chdir(root.parent)
    exec(re.search(r"```python\n(.*?)```", page, re.S)[1].replace("maya", "ana"))
    assert capsys.readouterr().out == f"{snapshot.cards('ana')}\n"
    assert f"The rows, {layout.ROW.itemsize} bytes each" in page
