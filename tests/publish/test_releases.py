import json
from dataclasses import replace

import pytest

from distill import DistillError, Snapshot
from distill.memory import Memory, Source
from distill.pipeline import order
from distill.pipeline.run import Request, run, take_workspace
from distill.publish.shelf import Shelf
from distill.snapshot.manifest import part_path
from distill.steps import passages
from distill.steps.step import SharedStep, StepResult
from distill.store.results import Unit, load_units, save_units
from distill.workspace import Workspace
from tests.support import chat, command, distil, distill_command, only_steps, write_log

PASSAGES = only_steps("passages")
ANA = chat("a1", "ana", "My name is Ana Quist, and I keep bees.")
BO = chat("b1", "bo", "I repair harpsichords for a living.")


def live(folder):
    return Shelf(folder / "indexes").live


def answer(folder, *arguments):
    return json.loads(distill_command(folder, *arguments, "--json").stdout)


def test_unchanged_parts_are_reused_and_diff_names_the_change(tmp_path):
    distil(tmp_path, [ANA], PASSAGES)
    distil(tmp_path, [BO])
    shelf = Shelf(tmp_path / "indexes")
    old, new = map(shelf.manifest, shelf.versions())
    assert new.parts == old.parts | {new.slot_of("bo"): new.parts[new.slot_of("bo")]}
    assert answer(tmp_path, "diff")["counts"] == {"passage": {"added": 1}}
    assert answer(tmp_path, "diff")["changes"] == []
    assert "harpsichords" in answer(tmp_path, "diff", "--user", "bo")["changes"][0]["text"]


def test_a_staged_snapshot_goes_live_only_when_promoted(tmp_path):
    first, _ = distil(tmp_path, [ANA], PASSAGES)
    staged = answer(tmp_path, "run", write_log(tmp_path / "more.jsonl", [BO]), "--stage")
    assert live(tmp_path) == first.snapshot
    assert [each["state"] for each in answer(tmp_path, "snapshots")] == ["live", "staged"]
    assert answer(tmp_path, "promote")["snapshot"] == staged["snapshot"] == live(tmp_path)


def test_a_rollback_stands_until_the_logs_change(tmp_path):
    first, _ = distil(tmp_path, [ANA], PASSAGES)
    distil(tmp_path, [BO])
    assert answer(tmp_path, "rollback")["snapshot"] == first.snapshot
    assert distil(tmp_path, [BO])[1].version == first.snapshot
    assert distil(tmp_path, [chat("c1", "cy", "Hello there.")])[1].memories("bo")


def test_diff_and_rollback_go_by_what_was_live(tmp_path):
    def compared():
        found = json.loads(command(tmp_path, "diff", "--json").stdout)
        return found["old"], found["new"]

    good, bad = distil(tmp_path, [ANA], PASSAGES)[0].snapshot, distil(tmp_path, [BO])[0].snapshot
    command(tmp_path, "rollback")
    assert compared() == (bad, good)
    more = write_log(tmp_path / "more.jsonl", [chat("c1", "cy", "Hello there.")])
    mended = json.loads(command(tmp_path, "run", more, "--stage", "--json").stdout)["snapshot"]
    assert compared() == (good, mended)
    command(tmp_path, "promote")
    assert compared() == (good, mended)
    shelf = Shelf(tmp_path / "indexes")
    assert shelf.live_before(bad) == good
    (shelf.root / "history.json").unlink()  # as in a workspace of the first release
    assert compared() == (good, mended)
    command(tmp_path, "rollback")
    assert live(tmp_path) == good
    shelf.keep_only([good])
    assert f"{mended}, which was live before" in command(tmp_path, "diff").stderr


def test_a_new_encoder_rebuilds_every_part(tmp_path):
    distil(tmp_path, [ANA, BO], PASSAGES)
    model = "sentence-transformers/all-MiniLM-L6-v2"
    _, snapshot = distil(tmp_path, [ANA], f'{PASSAGES}[encoder]\nmodel = "{model}"')
    shelf = Shelf(tmp_path / "indexes")
    old, new = map(shelf.manifest, shelf.versions())
    assert new.encoder["model"] == model
    assert {p.name for p in old.parts.values()}.isdisjoint(p.name for p in new.parts.values())
    assert "harpsichords" in snapshot.search("keyboard instruments", user="bo", k=1)[0].text


def test_verify_finds_an_altered_file_and_the_next_run_mends_it(tmp_path):
    distil(tmp_path, [ANA], PASSAGES)
    shelf = Shelf(tmp_path / "indexes")
    manifest = shelf.manifest()
    file = part_path(shelf.root, manifest.parts[manifest.slot_of("ana")]) / "memories.jsonl"
    file.write_bytes(file.read_bytes().replace(b"bees", b"ants"))
    failed = distill_command(tmp_path, "verify")
    assert failed.returncode == 1 and "checksums" in failed.stdout
    distil(tmp_path, [ANA])
    assert answer(tmp_path, "verify")["findings"] == []


def test_a_failed_probe_keeps_the_old_snapshot_until_it_is_overruled(tmp_path):
    probe = '[[probe]]\nquery = "hobby"\nuser = "ana"\nexpect = ["BEES"]\nforbid = ["wasps"]\n'
    first, _ = distil(tmp_path, [ANA], PASSAGES + probe)
    with pytest.raises(DistillError, match="probe 1 has `forbid` item 1"):
        distil(tmp_path, [chat("a2", "ana", "My new hobby is wasps.")])
    assert distill_command(tmp_path, "promote").returncode == 1
    assert live(tmp_path) == first.snapshot
    assert answer(tmp_path, "promote", "--force")["snapshot"] == live(tmp_path) != first.snapshot


def test_a_sharp_unexplained_drop_in_counts_fails_the_audit(tmp_path, monkeypatch):
    logs = [chat(f"c{n}", "ana", f"Hive {n} is thriving.") for n in range(25)]
    monkeypatch.setattr(order, "BUILT_IN_STEPS", passages.STEPS)
    first, _ = distil(tmp_path, logs)
    forgetful = replace(passages.STEPS[0], version=99, distil=lambda *_: StepResult())
    monkeypatch.setattr(order, "BUILT_IN_STEPS", (forgetful,))
    with pytest.raises(DistillError, match="passage memories fell from 25 to 0"):
        distil(tmp_path, logs)
    assert live(tmp_path) == first.snapshot


def test_a_shared_memory_with_a_quote_fails(tmp_path, monkeypatch):
    leak = Memory("topic-1", "topic", None, "Bees.", sources=[Source("a1", "a1-m1", "keep bees")])
    step = SharedStep(name="leaky", distil=lambda *_: StepResult([leak]))
    monkeypatch.setattr(order, "BUILT_IN_STEPS", (step,))
    with pytest.raises(DistillError, match=r"isolation:.*topic-1"):
        distil(tmp_path, [ANA])
    assert live(tmp_path) is None


def test_a_shared_memory_with_a_users_name_is_withheld_and_the_rest_is_published(tmp_path):
    def fields(snapshot):
        return {each.data["field"] for each in snapshot.memories(kinds=["statistic"])}

    (tmp_path / "shops.csv").write_text("city,size\n" + "New York,large\nOslo,small\n" * 3)
    study = '[[study]]\nname = "shops"\ntable = "shops.csv"\n' + only_steps("passages", "studies")
    report, snapshot = distil(tmp_path, [BO, chat("e1", "eve", "My name is New York.")], study)
    assert fields(snapshot) == {"size"} and snapshot.memories("bo")
    [note] = report.steps["publish"].notes
    assert all(each in note for each in ("'New York'", "'eve'", "'e1'"))
    assert answer(tmp_path, "verify")["findings"] == []
    _, snapshot = distil(tmp_path, [BO], study + '[privacy]\nnot_personal = ["New York"]')
    assert fields(snapshot) == {"city", "size"}


def test_a_memory_that_quotes_another_user_fails(tmp_path):
    first, _ = distil(tmp_path, [ANA, BO], PASSAGES)
    with take_workspace(Workspace(tmp_path), Request()) as held:
        ana, bo = (load_units(held.warehouse, [("passages", user)])[0] for user in ("ana", "bo"))
        stolen = [replace(bo.memories[0], user="ana")]
        save_units(held.warehouse, [Unit("passages", "ana", ana.fingerprint, True, stolen)])
    with pytest.raises(DistillError, match="quotes: passage-"):
        run(Workspace(tmp_path), Request())
    assert live(tmp_path) == first.snapshot


def test_retention_clears_old_snapshots_without_breaking_their_reader(tmp_path):
    _, reader = distil(
        tmp_path, [ANA, BO], PASSAGES + "[retention]\nsnapshots = 2\ngrace_hours = 0"
    )
    for night in range(3):
        distil(tmp_path, [chat(f"b{night + 2}", "bo", f"Instrument {night} is finished.")])
    shelf = Shelf(tmp_path / "indexes")
    used = {part.name for each in shelf.versions() for part in shelf.manifest(each).parts.values()}
    assert len(shelf.versions()) == 2
    assert {folder.name for folder in (shelf.root / "parts").iterdir()} == used
    assert reader.search("harpsichords", user="bo")


def test_a_recently_live_snapshot_outlasts_the_retention_count(tmp_path):
    first, _ = distil(tmp_path, [ANA], PASSAGES + "[retention]\nsnapshots = 2")
    for night in range(2):
        distil(tmp_path, [chat(f"b{night}", "bo", f"Instrument {night} is finished.")])
    assert Snapshot.open(tmp_path / "indexes", version=first.snapshot).memories("ana")
