"""What each released version stored still opens whole. scripts/freeze_workspace.py made these."""

import json
import shutil
import tarfile
from datetime import timedelta, timezone

import duckdb
import pytest

from distill import Snapshot
from distill.models.onnx.cache import converted
from distill.publish.shelf import Shelf
from distill.publish.upload import upload
from distill.snapshot.manifest import ENCODER, part_path, read_manifest
from distill.times import from_iso, to_iso
from distill.workspace import Workspace
from scripts.freeze_workspace import ARCHIVE, ERASED, STORED, USERS
from tests.support import distill_command, write_log

ARCHIVES = sorted(STORED.glob("format-*.tar.xz"))


@pytest.fixture(params=ARCHIVES, ids=lambda path: path.name)
def stored(request, tmp_path):
    with tarfile.open(request.param) as tar:
        tar.extractall(tmp_path, filter="data")
    manifest = read_manifest(tmp_path / "indexes")
    encoder = part_path(tmp_path / "indexes", manifest.parts[ENCODER])
    shutil.copytree(converted(manifest.encoder["model"], "embedding"), encoder)
    return tmp_path, json.loads((tmp_path / "expected.json").read_text())


def test_the_current_format_has_a_stored_workspace():
    assert ARCHIVE in ARCHIVES


def test_the_workspace_of_format_2_has_a_packed_patch():
    with tarfile.open(min(STORED.glob("format-2-*"))) as tar:
        assert any(name.endswith("memories.jsonl.gz") for name in tar.getnames())
        manifest = max(name for name in tar.getnames() if name.endswith("Z.json"))
        assert json.load(tar.extractfile(manifest))["patches"]


def test_the_snapshot_opens_whole(stored):
    folder, expected = stored
    snapshot = Snapshot.open(folder / "indexes")
    memories = [m.to_dict() for user in USERS for m in snapshot.memories(user, history=True)]
    assert (snapshot.version, memories) == (expected["version"], expected["memories"])
    assert snapshot.cards("ilse") == expected["cards"]
    assert "walnuts" in snapshot.search("What can I not eat?", user="ilse", k=1)[0].text


def test_the_workspace_keeps_its_logs_corrections_and_erasures(stored):
    folder, expected = stored
    done = distill_command(folder, "run", folder / "log.jsonl")
    assert done.returncode == 0, done.stderr
    exported = distill_command(folder, "export", "conversations").stdout.splitlines()
    assert [*map(json.loads, exported)] == expected["conversations"]
    snapshot = Snapshot.open(folder / "indexes")
    assert any("blue van" in each.text for each in snapshot.memories("nadir", ["card"]))
    assert snapshot.memories(ERASED) == []


def test_a_manifest_is_uploaded_as_the_readers_of_its_format_know_it(stored):
    folder, expected = stored
    upload(Shelf(folder / "indexes"), expected["version"], (folder / "share").as_uri())
    name = f"snapshots/{expected['version']}.json"
    assert (folder / "share" / name).read_bytes() == (folder / "indexes" / name).read_bytes()


def test_a_workspace_without_offsets_gains_them_from_a_log_that_is_not_named_again(tmp_path):
    def in_hawaii(record):
        at = from_iso(record["created_at"]).astimezone(timezone(timedelta(hours=-10)))
        return record | {"created_at": to_iso(at)}

    with tarfile.open(STORED / "format-1.tar.xz") as tar:
        tar.extractall(tmp_path, filter="data")
    log = tmp_path / "log.jsonl"
    write_log(log, [in_hawaii(json.loads(line)) for line in log.read_text().splitlines()])
    with duckdb.connect(Workspace(tmp_path).warehouse) as db:
        db.execute("UPDATE origins SET file = ?", [str(log)])
    done = distill_command(tmp_path, "ingest", write_log(tmp_path / "tonight.jsonl", []))
    assert done.returncode == 0, done.stderr
    exported = json.loads(distill_command(tmp_path, "export", "conversations", "--json").stdout)
    before = json.loads((tmp_path / "expected.json").read_text())["conversations"]
    assert exported == [*map(in_hawaii, before)]
