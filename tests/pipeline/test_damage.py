"""Each file of a workspace is damaged in turn. Commands then repair it, or say so in one line.

The seed chooses the harm and its place. Set DAMAGE_SEEDS=20 to try more.
"""

import json
import os
import random
import shutil

import pytest

from distill import DistillError
from distill.publish.shelf import Shelf
from distill.store.warehouse import Warehouse
from tests.support import chat, command, distil, only_steps, write_log

SEEDS = range(int(os.environ.get("DAMAGE_SEEDS", 1)))
LOGS = [
    chat("a1", "ana", "I keep bees on my roof.", "How many hives?", "Three hives."),
    chat("z1", "zelda", "I grow quokkaberry bushes."),
]
LATER = chat("b1", "bo", "I repair harpsichords for a living.")
SETTINGS = only_steps("passages") + "[publish]\nshards = 1\n"
SEARCH = ("search", "bees", "--user", "ana", "--json")
WAREHOUSE = "data/warehouse.duckdb"
BLOCK_BYTES = 256 * 1024
BEYOND_REPAIR = {WAREHOUSE, "distill.toml", "erasures/key", "erasures/tombstones.json"}
FILES = [
    *sorted(BEYOND_REPAIR),
    *(f"data/{name}" for name in ("runs.jsonl", "holder.json", "lock", "metrics.prom")),
    *("data/rejected.txt", "data/inbox/app.jsonl", "indexes/CURRENT", "indexes/releases.json"),
    "indexes/history.json",
    *(f"data/tables/{name}" for name in ("*.*", "*/*.parquet")),
    *(f"indexes/snapshots/{name}" for name in ("*.json", "*.sha256")),
    *(f"indexes/parts/*/{name}" for name in ("memories.jsonl", "vectors.faiss", "search.bin")),
    *(f"indexes/parts/*/{name}" for name in ("owners.json", "cards.json", "centres.bin")),
    *(f"indexes/parts/*/{name}" for name in ("model.onnx", "tokenizer.json", "labels.json")),
]


def cut(content, at):
    return content[:at]


def change(content, at):
    return content[:at] + bytes([content[at] ^ 1]) + content[at + 1 :]


def garble(content, at):
    return content[:at] + b"\xff" + content[at + 1 :]


@pytest.fixture(scope="module")
def sound(tmp_path_factory):
    """A workspace with an erasure and two snapshots, and what it answers."""
    folder = tmp_path_factory.mktemp("sound")
    distil(folder, LOGS, SETTINGS)
    command(folder, "forget", "--user", "zelda")
    distil(folder, [*LOGS, LATER])
    write_log(folder / "data" / "inbox" / "app.jsonl", [{"action": "erase", "user": "nobody"}])
    (folder / "data" / "rejected.txt").touch()
    return folder, answer(folder)


def answer(folder):
    return checked(folder, *SEARCH).stdout


def checked(folder, *arguments):
    """An exception that is not ours passes through, and fails the test."""
    done = command(folder, *arguments)
    if done.returncode and arguments[0] != "status":
        assert done.stderr.startswith("Error: ") and done.stderr.count("\n") == 1, done.stderr
    return done


def copy_of(folder, target):
    """The encoder's weights are large, so they are linked. Harm replaces a file's link."""

    def copy(source, copied):
        return (os.link if source.endswith(".onnx") else shutil.copy2)(source, copied)

    return shutil.copytree(folder, target, copy_function=copy)


def harm(folder, pattern, how, place):
    """Where a pattern has several files, it is the live snapshot's. Returns whether it changed."""
    shelf = Shelf(folder / "indexes")
    live = [shelf.live, *(part.name for part in shelf.manifest().parts.values())]
    files = sorted(folder.glob(pattern), key=lambda f: any(name in str(f) for name in live))
    content = files[-1].read_bytes() or b" "
    harmed = how(content, int(place * len(content)))
    files[-1].unlink()
    files[-1].write_bytes(harmed)
    return harmed != content


def test_every_file_is_listed(sound):
    files = {path for path in sound[0].rglob("*") if path.is_file() and path.name != "log.jsonl"}
    assert files == {path for pattern in FILES for path in sound[0].glob(pattern)}


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("pattern", FILES)
def test_a_damaged_file_is_repaired_or_named(sound, tmp_path, pattern, seed):
    chance, (original, right) = random.Random(f"{pattern} {seed}"), sound
    folder = copy_of(original, tmp_path / "workspace")
    changed = harm(folder, pattern, chance.choice([cut, change, garble]), chance.random())

    assert answer(folder) in (right, "")
    problems = checked(folder, "status").stdout
    if changed and pattern.startswith("indexes/parts"):
        assert "is missing or damaged" in problems
    for name in ("snapshots", "diff"):
        checked(folder, name)

    ran = checked(folder, "run", write_log(tmp_path / "again.jsonl", LOGS))
    assert ran.returncode == 0 or pattern in BEYOND_REPAIR
    if pattern != "distill.toml":  # which may still be valid, and mean something else
        assert answer(folder) == right
    assert (
        json.loads(checked(folder, "export", "memories", "--user", "zelda", "--json").stdout) == []
    )
    shutil.rmtree(folder)


@pytest.mark.parametrize(("how", "place"), [(cut, 0.5), (cut, 0), (garble, 0.00001)])
def test_a_damaged_warehouse_is_not_blamed_on_the_disk(sound, tmp_path, how, place):
    folder = copy_of(sound[0], tmp_path / "workspace")
    harm(folder, WAREHOUSE, how, place)
    said = checked(folder, "run").stderr
    assert "is damaged" in said and "free space" not in said
    assert "is damaged" in checked(folder, "status").stdout


def test_a_changed_byte_in_any_block_of_the_warehouse_is_named(sound, tmp_path):
    content, path = (sound[0] / WAREHOUSE).read_bytes(), tmp_path / "warehouse.duckdb"
    messages = []
    for at in range(20_000, len(content), BLOCK_BYTES):
        path.write_bytes(change(content, at))
        try:
            with Warehouse.open(path) as warehouse:
                for (table,) in warehouse.rows("SHOW TABLES"):
                    warehouse.rows(f"FROM {table}")
        except DistillError as error:
            messages.append(str(error))
    assert len(messages) > 1 and all("is damaged" in each for each in messages)


@pytest.mark.parametrize("pattern", ["data/runs.jsonl", "indexes/releases.json", "indexes/CURRENT"])
def test_a_cut_record_blocks_no_erasure(sound, tmp_path, pattern):
    folder = copy_of(sound[0], tmp_path / "workspace")
    harm(folder, pattern, cut, 0.9)
    assert checked(folder, "forget", "--user", "ana").returncode == 0
    assert json.loads(answer(folder)) == []


def test_a_lost_warehouse_does_not_empty_the_snapshot(sound, tmp_path):
    folder = copy_of(sound[0], tmp_path / "workspace")
    (folder / WAREHOUSE).unlink()
    assert "is missing" in checked(folder, "status").stdout
    assert checked(folder, "run").returncode == 2 and answer(folder) == sound[1]
