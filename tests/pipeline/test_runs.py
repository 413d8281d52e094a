import json
import stat
import subprocess
import sys
from dataclasses import replace

import pytest

from distill import DistillError, Snapshot
from distill.analysts.choosing import Limits
from distill.cli.progress import show_report
from distill.errors import UsageError
from distill.memory import Memory, Source
from distill.pipeline import order
from distill.pipeline.lock import hold
from distill.pipeline.run import Request, run
from distill.pipeline.session import Session
from distill.pipeline.window import parse_window
from distill.steps import passages
from distill.steps.step import StepResult, UserStep
from distill.workspace import Workspace
from tests.support import chat, distil, distill_command, only_steps, write_log

PASSAGES = only_steps("passages")
ANA = chat("a1", "ana", "I keep bees on my roof in Ghent.", "How many hives?", "Three hives.")
BO = chat("b1", "bo", "I repair harpsichords for a living.", at="2025-06-01T08:00:00Z")


def texts(snapshot, user):
    return [each.text for each in snapshot.memories(user, kinds=["passage"])]


def test_a_second_run_calls_no_model_and_publishes_nothing(tmp_path):
    first, snapshot = distil(tmp_path, [ANA, BO])
    second, again = distil(tmp_path, [ANA, BO])
    assert first.model_calls > 0 and first.published
    assert (second.model_calls, second.published, again.version) == (0, False, snapshot.version)
    assert all(step.units == 0 for step in second.steps.values())


def test_a_night_redoes_only_the_user_whose_conversation_grew(tmp_path):
    distil(tmp_path, [ANA, BO], PASSAGES)
    grown = chat("b1", "bo", "I repair harpsichords for a living.", "Do you tune them too?")
    report, snapshot = distil(tmp_path, [ANA, grown | {"created_at": BO["created_at"]}])
    assert report.steps["passages"].units == 1
    assert "Do you tune them too?" in texts(snapshot, "bo")


def test_a_thousand_identical_conversations_work(tmp_path):
    logs = [chat(f"c{n}", "ana", "I keep bees on my roof.", "Lovely.") for n in range(1000)]
    _, snapshot = distil(tmp_path, logs)
    assert len(snapshot.memories("ana", kinds=["card"])) <= 2
    assert "bees" in snapshot.search("bees", user="ana", k=1)[0].text


def test_a_backfill_takes_only_its_window_with_the_last_day_included(tmp_path):
    log = write_log(tmp_path / "log.jsonl", [ANA, BO])
    (tmp_path / "distill.toml").write_text(PASSAGES)
    done = distill_command(tmp_path, "backfill", log, "--from", "2025-03-01", "--to", "2025-03-04")
    snapshot = Snapshot.open(tmp_path / "indexes")
    assert done.returncode == 0 and texts(snapshot, "ana") and not texts(snapshot, "bo")
    assert texts(distil(tmp_path, [ANA, BO])[1], "bo")


def test_a_backfill_can_be_narrowed_to_users_and_steps(tmp_path):
    log = str(write_log(tmp_path / "log.jsonl", [ANA, BO]))
    run(Workspace(tmp_path), Request((log,), users=("bo",), steps=("summaries",)))
    snapshot = Snapshot.open(tmp_path / "indexes")
    kinds = {each.kind for each in snapshot.memories("bo")}
    assert "conversation" in kinds and "card" not in kinds and not snapshot.memories("ana")
    with pytest.raises(UsageError, match="no step 'sumaries'"):
        run(Workspace(tmp_path), Request(steps=("sumaries",)))


@pytest.mark.parametrize("edges", [("March", None), ("2025-03-05", "2025-03-04")])
def test_a_bad_window_is_refused(edges):
    with pytest.raises(UsageError, match=edges[0]):
        parse_window(*edges)


def test_out_of_time_publishes_finished_users_and_keeps_the_rest(tmp_path, monkeypatch, capsys):
    distil(tmp_path, [ANA, BO], PASSAGES)
    news = [
        chat("a2", "ana", "I sold the hives.", at="2025-07-01T00:00:00Z"),
        chat("b2", "bo", "I bought a clavichord.", at="2025-08-01T00:00:00Z"),
    ]
    log = str(write_log(tmp_path / "news.jsonl", news))
    with monkeypatch.context() as patch:
        after_one_user = property(lambda session: session.report.step("passages").units >= 1)
        patch.setattr(Session, "out_of_time", after_one_user)
        report = run(Workspace(tmp_path), Request((log,), limits=Limits(deadline=1)))
    snapshot = Snapshot.open(tmp_path / "indexes")
    assert report.paused and report.backlog == 1
    assert "I bought a clavichord." in texts(snapshot, "bo")
    assert len(texts(snapshot, "ana")) == 3
    show_report(report)
    assert capsys.readouterr().out.splitlines()[-1] == (
        f"Not finished. Snapshot {snapshot.version} is live, with only the work done so far."
    )

    paused = distill_command(tmp_path, "run", "--max-time", "0")
    assert paused.returncode == 3 and "not finished" in paused.stderr.splitlines()[-1]
    assert distill_command(tmp_path, "run").returncode == 0
    assert "I sold the hives." in texts(Snapshot.open(tmp_path / "indexes"), "ana")


def test_a_conversation_that_breaks_a_step_is_set_aside(tmp_path, monkeypatch):
    def fragile(history, tools):
        if any("poison" in m.content for c in history.conversations for m in c.messages):
            raise ValueError("poison, which must not be repeated")
        return passages.STEPS[0].distil(history, tools)

    monkeypatch.delenv("DISTILL_DEBUG", raising=False)
    monkeypatch.setattr(order, "BUILT_IN_STEPS", (replace(passages.STEPS[0], distil=fragile),))
    report, snapshot = distil(tmp_path, [ANA, chat("a2", "ana", "poison"), BO])
    step = report.steps["passages"]
    assert step.dropped["conversation_set_aside"] == 1
    assert "'a2'" in step.notes[0] and "poison" not in step.notes[0]
    assert len(texts(snapshot, "ana")) == 3 and texts(snapshot, "bo")


def test_a_step_that_breaks_for_everybody_leaves_the_live_snapshot(tmp_path, monkeypatch):
    _, before = distil(tmp_path, [ANA], PASSAGES)
    (tmp_path / "distill.toml").unlink()
    monkeypatch.delenv("DISTILL_DEBUG", raising=False)
    monkeypatch.setattr(
        order, "BUILT_IN_STEPS", (UserStep(name="passages", distil=lambda *_: 1 / 0),)
    )
    with pytest.raises(DistillError, match=r"nothing was published.*ZeroDivisionError"):
        distil(tmp_path, [ANA, BO])
    assert Snapshot.open(tmp_path / "indexes").version == before.version


def test_an_invented_quote_or_another_users_memory_is_dropped(tmp_path, monkeypatch):
    def careless(history, tools):
        def memory(id_, user, quote):
            return Memory(id_, "insight", user, "Bees.", sources=[Source("a1", "a1-m1", quote)])

        made = [("true", "ana", "keep bees"), ("false", "ana", "wasps"), ("stray", "bo", "bees")]
        return StepResult([memory(*each) for each in made])

    monkeypatch.setattr(order, "BUILT_IN_STEPS", (UserStep(name="careless", distil=careless),))
    report, snapshot = distil(tmp_path, [ANA])
    assert report.steps["careless"].dropped == {"quote_not_in_message": 1, "wrong_user": 1}
    assert [each.id for each in snapshot.memories("ana")] == ["true"]


def test_a_second_run_is_told_who_holds_the_workspace_while_readers_go_on(tmp_path):
    distil(tmp_path, [ANA], PASSAGES)
    with hold(Workspace(tmp_path), "backfill"):
        refused = distill_command(tmp_path, "run")
        status = json.loads(distill_command(tmp_path, "status", "--json").stdout)
        found = distill_command(tmp_path, "search", "bees", "--user", "ana")
    assert refused.returncode == 1 and "`distill backfill` (process" in refused.stderr
    assert "backfill" in status["running"] and "roof" in found.stdout


def test_a_dead_runs_lock_does_not_block(tmp_path):
    program = (
        "import os, pathlib, sys; from distill.pipeline.lock import *\n"
        "with hold(Workspace(pathlib.Path(sys.argv[1])), 'run'): os.kill(os.getpid(), 9)"
    )
    assert subprocess.run([sys.executable, "-c", program, tmp_path], check=False).returncode == -9
    assert distil(tmp_path, [ANA], PASSAGES)[0].published


def test_a_full_disk_fails_with_one_message_and_the_next_run_recovers(tmp_path):
    resource = pytest.importorskip("resource")
    _, before = distil(tmp_path, [ANA], PASSAGES)
    log = write_log(tmp_path / "more.jsonl", [BO])

    def no_room():
        resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000))

    failed = distill_command(tmp_path, "run", log, preexec_fn=no_room)
    assert failed.returncode == 1 and "Traceback" not in failed.stderr
    assert Snapshot.open(tmp_path / "indexes").version == before.version
    assert distill_command(tmp_path, "run", log).returncode == 0
    assert texts(Snapshot.open(tmp_path / "indexes"), "bo")


def test_status_reports_pending_work_and_staleness(tmp_path):
    assert distill_command(tmp_path, "status").returncode == 1
    distil(tmp_path, [ANA], PASSAGES)
    distill_command(tmp_path, "ingest", write_log(tmp_path / "more.jsonl", [BO]))
    fresh = distill_command(tmp_path, "status", "--json")
    status = json.loads(fresh.stdout)
    assert (fresh.returncode, status["pending_users"]) == (0, 1)
    assert [each["outcome"] for each in status["runs"]] == ["done"]
    stale = distill_command(tmp_path, "status", "--max-age", "0.000001")
    assert stale.returncode == 1 and "STALE" in stale.stdout


def test_files_are_private_unless_the_group_may_read_snapshots(tmp_path):
    def modes(folder):
        return {stat.S_IMODE(path.stat().st_mode) for path in (folder, *folder.rglob("*"))}

    distil(tmp_path, [ANA], PASSAGES)
    assert modes(tmp_path / "data") | modes(tmp_path / "indexes") == {0o600, 0o700}
    distil(tmp_path, [BO], PASSAGES + '[publish]\nreadable_by = "group"')
    assert modes(tmp_path / "indexes" / "parts") == {0o640, 0o750}
    assert modes(tmp_path / "indexes" / "CURRENT") == {0o640}
    assert modes(tmp_path / "data") == {0o600, 0o700}


def test_a_bad_inbox_line_is_kept_and_reported_and_erases_nothing(tmp_path):
    distil(tmp_path, [ANA], PASSAGES)
    misspelt = {"action": "erase", "user": "ana", "target": {"converstion": "a1"}}
    write_log(tmp_path / "data" / "inbox" / "app.jsonl", [misspelt, ["nonsense"]])
    report, snapshot = distil(tmp_path, [ANA])
    assert len(texts(snapshot, "ana")) == 3
    assert ["line 1" in note for note in report.steps["ingest"].notes] == [True, False]
    assert "converstion" in (tmp_path / "data" / "inbox" / "app.rejected").read_text()
