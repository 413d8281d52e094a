"""A night writes only its changed users, and nothing else can tell."""

import json
import os
import random
import re
import shutil
from pathlib import Path

import numpy as np
import pytest

from distill import Snapshot
from distill.publish import part, placement
from distill.publish import shelf as shelf_module
from distill.publish.placement import Copy, place
from distill.publish.shelf import Shelf
from distill.serve.storage import remote
from distill.snapshot import packing
from distill.snapshot.contents import is_packed
from distill.snapshot.manifest import part_path, shard_of
from tests.support import chat, command, distil, only_steps, unpacked_bytes

SETTINGS = only_steps("passages") + "[publish]\nshards = 1\ncompact = true\n"
OTHERS = [chat(f"o{n}", f"other{n}", f"I play tune {n} on the oboe.") for n in range(12)]
ZELDA = chat("z1", "zelda", "I grow quokkaberry bushes.")
NIGHTS = [
    chat("z2", "zelda", "I have taken up fencing."),
    chat("o-new", "other3", "I repair harpsichords for a living."),
]


@pytest.fixture(scope="module", autouse=True)
def as_if_large():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(placement, "MIN_ROWS_TO_PATCH", 0)
        patch.setattr(part, "MIN_BYTES_TO_PACK", 0)
        yield


@pytest.fixture(scope="module")
def patched(tmp_path_factory):
    folder = tmp_path_factory.mktemp("patched")
    distil(folder, [ZELDA, *OTHERS], SETTINGS)
    for talk in NIGHTS:
        distil(folder, [talk])
    return folder


@pytest.fixture
def folder(patched, tmp_path):
    return shutil.copytree(patched, tmp_path / "workspace")


def answer(folder, *arguments):
    return json.loads(command(folder, *arguments, "--json").stdout)


def texts(folder, user):
    return sorted(each.text for each in Snapshot.open(folder / "indexes").memories(user))


@pytest.mark.parametrize("max_patches", [1, 4, 16])
def test_after_any_nights_each_user_is_served_as_wanted_and_waste_is_bounded(max_patches):
    rng, shards = random.Random(max_patches), 8
    users = {f"u{n}": Copy("0", rng.randrange(1, 9)) for n in range(800)}
    present, patches, written = {}, {}, 0
    for night in range(50):
        for user in rng.sample(sorted(users), 8):  # few digests, so old copies become right again
            users[user] = users[user]._replace(digest=rng.choice("0123"))
        users[f"new{night}"] = Copy("0", 3)
        if night % 20 == 15:
            del users[rng.choice(sorted(users))]
            del present[rng.choice(sorted(present))]  # as if damaged
        wanted = {}
        for user, copy in users.items():
            wanted.setdefault(shard_of(user, shards), {})[user] = copy
        plan = place(wanted, present, patches, shards, max_patches)
        present, patches = {slot: present[slot] for slot in plan.kept} | plan.written, plan.patches
        for shard, copies in wanted.items():
            slots = [shard, *reversed(patches.get(shard, []))]
            seen = {user: copy for slot in slots for user, copy in present[slot].items()}
            assert {u: c for u, c in seen.items() if shard_of(u, shards) == shard} == copies
            assert len(slots) <= max_patches + 1
        assert sum(map(len, present.values())) < 2.2 * len(users)
        assert place(wanted, present, patches, shards, max_patches).written == {}
        written += sum(map(len, plan.written.values()))
    assert max_patches < 16 or written < 0.07 * 50 * len(users)
    plan = place(wanted, present, patches, shards, 0)
    assert {slot: present[slot] for slot in plan.kept} | plan.written == wanted


def test_a_night_writes_its_users_alone_and_answers_as_a_fresh_build_does(patched, tmp_path):
    shelf = Shelf(patched / "indexes")
    first, *_, last = map(shelf.manifest, shelf.versions())
    assert last.parts["0"] == first.parts["0"] and is_packed(last.parts["0"])
    assert [last.parts[slot].counts for slot in last.patches["0"]] == [{"passage": 2}] * 2
    _, fresh = distil(tmp_path, [ZELDA, *OTHERS, *NIGHTS], SETTINGS)
    assert last.counts == Shelf(tmp_path / "indexes").manifest().counts == {"passage": 15}
    reader = Snapshot.open(shelf.root)
    for user in ("zelda", "other3", "other4", "nobody"):
        assert reader.memories(user) == fresh.memories(user)
        assert reader.search("music", user=user) == fresh.search("music", user=user)


def test_diff_verify_and_rollback_see_through_patches(folder):
    assert answer(folder, "diff")["counts"] == {"passage": {"added": 1}}
    assert answer(folder, "verify")["findings"] == []
    command(folder, "rollback")
    assert len(texts(folder, "other3")) == 1 and len(texts(folder, "zelda")) == 2


def test_the_documented_way_to_read_cards_finds_a_patched_user(patched, monkeypatch):
    page = (Path(__file__).parents[2] / "indexes" / "README.md").read_text()
    program, names = re.findall(r"```python\n(.*?)```", page, re.DOTALL)[0], {}
    monkeypatch.chdir(patched)
    exec(program.replace('"maya"', '"zelda"'), names)
    assert names["slot"] == Shelf(patched / "indexes").manifest().patches["0"][1]


@pytest.mark.parametrize("settings_are_sound", [True, False])
def test_an_erasure_leaves_no_hidden_copy(folder, settings_are_sound):
    assert b"quokkaberry" in unpacked_bytes(folder / "indexes")
    if not settings_are_sound:  # so memories are taken out of the live snapshot
        (folder / "distill.toml").write_text("broken")
    command(folder, "forget", "--conversation", "z1")
    assert b"quokkaberry" not in unpacked_bytes(folder / "indexes")
    assert len(texts(folder, "other3")) == 2
    (folder / "distill.toml").write_text(SETTINGS)
    command(folder, "run")
    assert texts(folder, "zelda") == ["I have taken up fencing."]
    assert Shelf(folder / "indexes").manifest().counts == {"passage": 14}


def test_a_reader_at_a_url_fetches_patches_and_loses_erased_copies(folder, tmp_path, monkeypatch):
    monkeypatch.setattr(remote, "cache_folder", lambda: tmp_path / "cache")
    url = (tmp_path / "share").as_uri()
    distil(folder, [], f'{SETTINGS}url = "{url}"')
    reader = Snapshot.open(url)
    assert len(reader.memories("zelda")) == 2
    distil(folder, [chat("z3", "zelda", "I sold the bushes.")])
    assert reader.refresh() and len(reader.memories("zelda")) == 3
    command(folder, "forget", "--user", "zelda")
    assert reader.refresh() and reader.memories("zelda") == []
    for place_ in (folder / "indexes", tmp_path / "share", tmp_path / "cache"):
        stored = unpacked_bytes(place_)
        assert b"harpsichords" in stored and b"zelda" not in stored


def test_reused_parts_are_not_read_until_verify_finds_one_altered(folder, monkeypatch):
    shelf, summed, real = Shelf(folder / "indexes"), [], shelf_module.checksum
    shard = part_path(shelf.root, shelf.manifest().parts["0"])
    file = shard / "memories.jsonl.gz"
    file.write_bytes(file.read_bytes()[:-1] + b"?")
    for manifest in shelf.root.glob("snapshots/*.json"):  # as if the disk had done it, unseen
        os.utime(manifest)
    monkeypatch.setattr(shelf_module, "checksum", lambda f: summed.append(f.parent) or real(f))
    distil(folder, [chat("o-more", "other5", "I sold the oboe.")])
    assert summed and shard not in summed
    assert "checksums" in answer(folder, "verify")["findings"][0]
    distil(folder, [])
    assert answer(folder, "verify")["findings"] == []


@pytest.mark.parametrize("packed", [False, True])
def test_any_line_is_read_alone(packed):
    rng = random.Random(0)
    sizes = [rng.choice([0, 10, 700, 3 * packing.MEMBER_BYTES]) for _ in range(60)]
    lines = [rng.randbytes(size).hex().encode() + b"\n" for size in sizes]
    stored, offsets = packing.join_lines(lines, packed)
    read = map(packing.Lines(memoryview(stored), packed).read, offsets, [*offsets[1:], None])
    assert [each.rstrip() for each in read] == [each.rstrip() for each in lines]


def test_vectors_take_a_byte_a_number_unless_that_would_cut_them_off():
    dense = np.random.default_rng(0).standard_normal((50, 384), np.float32) / 384**0.5
    for vectors, size in ((dense, 384), (np.eye(50, 384, dtype=np.float32), 768)):
        index = part._index_of(vectors, np.zeros(384, np.float32), packed=True)
        assert index.sa_code_size() == size
        assert np.abs(index.reconstruct_n(0, 50) - vectors).max() < 0.002


def test_unless_it_is_asked_for_a_shard_alone_holds_its_users_in_plain_files(tmp_path):
    distil(tmp_path, [ZELDA, *OTHERS], SETTINGS.replace("compact = true\n", ""))
    distil(tmp_path, NIGHTS)
    root = tmp_path / "indexes"
    version = (root / "CURRENT").read_text().strip()
    manifest = json.loads((root / "snapshots" / f"{version}.json").read_text())
    assert not any(manifest["patches"].values())
    shard = root / "parts" / manifest["parts"]["0"]["name"]
    assert "fencing" in (shard / "memories.jsonl").read_text()
