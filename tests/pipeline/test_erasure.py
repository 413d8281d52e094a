import json
import shutil
from datetime import UTC, datetime, timedelta

import duckdb
import pytest

from distill import Snapshot
from distill.pipeline.lock import hold
from distill.publish.shelf import Shelf
from distill.workspace import Workspace
from tests.mock_openai import MockOpenAI, error
from tests.support import chat, distil, distill_command, only_steps, unpacked, write_log

MARK = "quokkaberry"
USER = "zelda-the-leaver"
STUDY = '[[study]]\nname = "plans"\nfields.plan = { from = "metadata.plan" }\n'
SECRET = chat(
    "z-secret",
    USER,
    f"My dog is called {MARK.title()}. I work as a glazier.",
    "What a fine name.",
    metadata={"plan": "gold"},
)
HARMLESS = chat("z-other", USER, "I live in Tartu.", at="2025-04-01T10:00:00Z")
OTHERS = [
    chat(f"o{n}", f"other{n}", f"I play the {what} every day.", metadata={"plan": "basic"})
    for n, what in enumerate(["oboe", "harp", "tuba"])
]


def traces(folder, phrase):
    """The files and tables of a workspace that hold the phrase, in any letter case."""
    files = [path for path in folder.rglob("*") if path.is_file() and path.name != "log.jsonl"]
    found = [path for path in files if phrase.encode() in unpacked(path).lower()]
    with duckdb.connect(folder / "data" / "warehouse.duckdb", read_only=True) as db:
        tables = [name for (name,) in db.execute("SHOW TABLES").fetchall()]
        return found + [
            t for t in tables if phrase in str(db.execute(f"FROM {t}").fetchall()).lower()
        ]


def forget(folder, *arguments):
    done = distill_command(folder, "forget", *arguments, "--json")
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def live(folder):
    return Snapshot.open(folder / "indexes")


@pytest.fixture(scope="module")
def distilled(tmp_path_factory):
    folder = tmp_path_factory.mktemp("erasure")
    distil(folder, [SECRET, *OTHERS], STUDY)
    distil(folder, [SECRET, HARMLESS, *OTHERS])
    return folder


@pytest.fixture
def folder(distilled, tmp_path):
    return shutil.copytree(distilled, tmp_path / "workspace")


def test_a_forgotten_user_leaves_no_trace_and_others_are_unchanged(folder):
    warehouse = folder / "data" / "warehouse.duckdb"
    shutil.copy(warehouse, f"{warehouse}.before-0009_later")
    others = live(folder).memories("other1", history=True)
    assert traces(folder, MARK) and traces(folder, USER)

    receipt = forget(folder, "--user", USER)

    assert traces(folder, MARK) == traces(folder, USER) == traces(folder, "z-secret") == []
    assert live(folder).memories("other1", history=True) == others
    assert live(folder).memories(kinds=["statistic"])[0].data["counts"] == {"basic": 3}
    assert receipt["conversations"] == 2 and len(receipt["deleted_snapshots"]) == 2
    assert any("log.jsonl" in copy for copy in receipt["not_reached"])
    assert distill_command(folder, "rollback").returncode == 2


def test_old_logs_do_not_bring_a_user_back_but_later_ones_are_accepted(folder):
    forget(folder, "--user", USER)
    tomorrow = (datetime.now(UTC) + timedelta(days=1)).isoformat()
    later = chat("z-later", USER, "I have taken up fencing.", at=tomorrow)
    _, snapshot = distil(folder, [SECRET, later])
    assert [m.text for m in snapshot.memories(USER, ["passage"])] == ["I have taken up fencing."]
    assert traces(folder, MARK) == []


@pytest.mark.parametrize("restored", ["data", "indexes"])
def test_a_restored_backup_is_erased_again_by_the_next_run(folder, distilled, restored):
    forget(folder, "--user", USER)
    shutil.rmtree(folder / restored)
    shutil.copytree(distilled / restored, folder / restored)
    assert distill_command(folder, "run").returncode == 0
    assert traces(folder, MARK) == [] and live(folder).memories(USER) == []


def test_forgetting_a_conversation_keeps_the_users_others(folder):
    forget(folder, "--conversation", "z-secret")
    assert traces(folder, MARK) == []
    report, snapshot = distil(folder, [SECRET, HARMLESS])
    assert report.model_calls == 0 and traces(folder, MARK) == []
    assert [m.text for m in snapshot.memories(USER, ["passage"])] == ["I live in Tartu."]


def test_forgetting_a_memory_blanks_the_span_that_it_quotes(folder):
    card = next(m for m in live(folder).memories(USER, ["card"]) if MARK in m.text.lower())
    assert forget(folder, "--memory", card.id)["messages"] == 1
    _, snapshot = distil(folder, [SECRET, HARMLESS, OTHERS[0]])
    assert traces(folder, MARK) == []
    assert any("glazier" in m.text for m in snapshot.memories(USER, ["passage"]))


def test_an_erasure_is_queued_while_a_run_holds_the_workspace(folder, tmp_path):
    ids = tmp_path / "ids.txt"
    ids.write_text(f"{USER}\r\n\r\n other0 \r\n", encoding="utf-16")
    with hold(Workspace(folder), "run"):
        assert forget(folder, "--file", ids) == {"queued": True}
    assert (
        json.loads(distill_command(folder, "run", "--json").stdout)["receipt"]["conversations"] == 3
    )
    assert traces(folder, USER) == traces(folder, "other0") == []


def test_unknown_ids_erase_nothing(folder):
    versions = Shelf(folder / "indexes").versions()
    assert "Nothing is stored" in forget(folder, "--user", "nobody")["unmatched"][0]
    assert distill_command(folder, "forget", "--memory", "card-0").returncode == 2
    assert distill_command(folder, "forget", "--user", USER, "--conversation", "").returncode == 2
    assert Shelf(folder / "indexes").versions() == versions


def test_the_retention_period_erases_old_logs_despite_the_drop_in_counts(tmp_path):
    old = [chat(f"old{n}", USER, f"The {MARK} is ripe, day {n}.") for n in range(30)]
    recent = chat("new", USER, "I have taken up fencing.", at=datetime.now(UTC).isoformat())
    distil(tmp_path, [*old, recent], only_steps("passages"))
    write_log(tmp_path / "log.jsonl", [])
    _, snapshot = distil(
        tmp_path, [recent, *old], only_steps("passages") + "[retention]\nlog_days = 30"
    )
    assert [each.text for each in snapshot.memories(USER)] == ["I have taken up fencing."]
    assert traces(tmp_path, MARK) == []


def test_a_person_can_be_given_all_that_is_known_of_them(folder):
    lines = distill_command(folder, "export", "memories", "--user", USER).stdout.splitlines()
    assert [*map(json.loads, lines)] == [
        m.to_dict() for m in live(folder).memories(USER, history=True)
    ]
    assert MARK in "".join(lines).lower()


def test_what_needs_an_unreachable_model_is_withdrawn_until_the_next_run(tmp_path):
    with MockOpenAI() as server, server.local_answers():
        distil(tmp_path, [SECRET, HARMLESS], server.settings())
        card = next(m for m in live(tmp_path).memories(USER, ["card"]) if MARK in m.text.lower())
        server.always = error(401, "Wrong key.", "invalid_api_key")
        receipt = forget(tmp_path, "--memory", card.id)
        assert "cards" in receipt["withdrawn"] and traces(tmp_path, MARK) == []
        assert live(tmp_path).memories(USER, ["passage"])
        server.always = None
        _, snapshot = distil(tmp_path, [SECRET, HARMLESS])
    assert any("Tartu" in each.text for each in snapshot.memories(USER, ["card"]))
    assert traces(tmp_path, MARK) == []


def test_waiting_batch_files_lose_the_forgotten_user_alone(tmp_path):
    report, _ = distil(tmp_path, [SECRET, *OTHERS], '[chat]\nmodel = "any"\nmode = "files"')
    assert report.paused and any("batches" in str(each) for each in traces(tmp_path, MARK))
    forget(tmp_path, "--user", USER)
    assert traces(tmp_path, MARK) == traces(tmp_path, USER) == []
    assert any("batches" in str(each) for each in traces(tmp_path, "oboe"))
