"""The operator's tables: what they hold, who can read them when, and what a night writes."""

import csv
import io
import json
import shutil
import socket
from datetime import datetime

import duckdb
import polars as pl
import pytest

from distill.conversation import Conversation, Message
from distill.journal import Entry
from distill.pipeline.lock import hold
from distill.store.conversations import delete_conversations, save_conversations
from distill.store.journal import post
from distill.store.warehouse import Warehouse
from distill.tables import segments
from distill.tables.reader import Tables
from distill.tables.writer import write_tables
from distill.workspace import Workspace
from tests.studies.desk import PERK, talk
from tests.support import chat, command, distil, only_steps

HOSTILE = "=1+1 \x1b[2J[bold]quokkaberry"
LOG = [
    *(talk(n, "granted", job="pilot") for n in range(3)),
    *(talk(n, "no", job="baker") for n in range(3, 6)),
    chat("z", "zelda", HOSTILE, at="2025-03-04T23:30:00-05:00", outcome="no"),
]


@pytest.fixture(scope="module")
def distilled(tmp_path_factory):
    folder = tmp_path_factory.mktemp("it's [odd]")
    distil(folder, LOG, only_steps("passages", "studies") + PERK)
    return folder


@pytest.fixture
def folder(distilled, tmp_path):
    return shutil.copytree(distilled, tmp_path / "copy", ignore=shutil.ignore_patterns("*.onnx"))


def sql(folder, query):
    done = command(folder, "sql", query, "--json")
    assert done.returncode == 0, done.stderr
    return [tuple(row.values()) for row in json.loads(done.stdout)]


def files(folder):
    found = (path for path in (folder / "data" / "tables").rglob("*") if path.is_file())
    return {path: path.read_bytes() for path in found}


def test_the_tables_and_the_commands_of_studies_work_during_a_run(distilled):
    workspace = Workspace(distilled)
    with hold(workspace, "run"), Warehouse.open(workspace.warehouse):
        assert sql(distilled, "SELECT started_at, offset_s FROM cases WHERE user_id = 'zelda'") == [
            ("2025-03-05T04:30:00", -5 * 3600)
        ]
        assert sql(
            distilled,
            "SELECT value, count(*) FROM case_values WHERE field = 'job' GROUP BY 1 ORDER BY 1",
        ) == [("baker", 3), ("pilot", 3), (None, 1)]
        assert sql(
            distilled,
            "SELECT kind, valid_from, contains(content, quote) FROM memories m "
            "JOIN sources s ON s.memory_id = m.id JOIN messages t ON t.id = s.message_id "
            "WHERE m.user_id = 'zelda'",
        ) == [("passage", "2025-03-05T04:30:00", True)]
        assert sql(distilled, "SELECT outcome, published FROM runs") == [("done", True)]
        [unknown] = json.loads(command(distilled, "cases", "perk", "--unknown", "--json").stdout)
        assert (unknown["user"], unknown["at"]) == ("zelda", "2025-03-04T23:30:00-05:00")
        assert "perk" in command(distilled, "studies").stdout
        assert "pilot" in command(distilled, "rules").stdout


@pytest.mark.parametrize(
    "query",
    [
        "DELETE FROM messages",
        "COPY messages TO '{out}'",
        "EXPLAIN ANALYZE COPY messages TO '{out}'",
        "SELECT 1; ATTACH '{out}'",
        "FROM read_text('{folder}/distill.toml')",
        "FROM 'http://127.0.0.1:{port}/rows.parquet'",
        "SELECT nothing FROM messages",
    ],
)
def test_a_query_reads_the_tables_and_nothing_else(distilled, tmp_path, query):
    before, quoted = files(distilled), str(distilled).replace("'", "''")
    with socket.create_server(("127.0.0.1", 0)) as server:
        filled = query.format(out=tmp_path / "out", folder=quoted, port=server.getsockname()[1])
        done = command(distilled, "sql", filled)
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()
    assert (done.returncode, done.stdout) == (2, "") and done.stderr.startswith("Error: ")
    assert files(distilled) == before and not any(tmp_path.iterdir())


def test_a_mistake_in_a_query_is_not_taken_for_damage(distilled):
    assert '"parquet" not found' in command(distilled, "sql", "SELECT parquet FROM runs").stderr


def test_users_text_steers_no_terminal_and_no_spreadsheet(distilled):
    query = "SELECT content FROM messages WHERE user_id = 'zelda'"
    assert HOSTILE.replace("\x1b", "\ufffd") in command(distilled, "sql", query).stdout
    _, [cell] = csv.reader(io.StringIO(command(distilled, "sql", query, "--csv").stdout))
    assert cell == "'" + HOSTILE.replace("\x1b", "\ufffd")
    assert sql(distilled, query) == [(HOSTILE,)]


def test_an_erasure_reaches_rows_that_an_earlier_night_left_behind(folder):
    def holders():
        return [
            path.parent.name
            for path in files(folder)
            if path.suffix == ".parquet"
            and "zelda" in str(pl.read_parquet(path, glob=False).rows())
        ]

    distil(folder, [chat("z2", "zelda", "I keep bees.")])
    assert holders().count("messages") == 2
    assert command(folder, "forget", "--user", "zelda").returncode == 0
    assert holders() == []
    assert sql(folder, "SELECT count(*) FROM cases") == [(6,)]
    assert {path.stat().st_mode & 0o077 for path in (folder / "data" / "tables").rglob("*")} == {0}


def test_a_decision_that_comes_too_late_for_a_run_still_waits(folder, monkeypatch):
    late = [Entry("block_rule", None, {"study": "perk"}), Entry("erase", "zelda", {})]
    monkeypatch.setattr(
        "distill.pipeline.run.check_failures", lambda *_: post(Workspace(folder), late)
    )
    post(Workspace(folder), [Entry("release_rule", None, {"study": "perk"})])
    distil(folder, LOG)
    assert sql(folder, "SELECT action, is_applied FROM journal ORDER BY 1") == [
        ("block_rule", False),
        ("release_rule", True),
    ]


def test_missing_or_damaged_tables_are_written_again(folder):
    right = sql(folder, "FROM messages ORDER BY ALL")
    shutil.rmtree(folder / "data" / "tables")
    assert sql(folder, "FROM messages ORDER BY ALL") == right
    max((folder / "data" / "tables" / "messages").iterdir()).write_bytes(b"harm")
    assert "are damaged. `distill run`" in command(folder, "sql", "FROM messages").stderr
    distil(folder, LOG)
    assert sql(folder, "FROM messages ORDER BY ALL") == right


def test_a_night_writes_only_its_users_and_every_reader_gets_the_current_rows(
    tmp_path, monkeypatch
):
    def said(user, night):
        at = datetime.fromisoformat(f"2025-01-{night + 1:02}T10:00:00Z")
        return Conversation(f"c{night}", f"u{user}", [Message("m", "user", f"night {night}")], at)

    monkeypatch.setattr(segments, "MAX_SMALL_SEGMENTS", 3)
    workspace, query = Workspace(tmp_path), "SELECT user_id, content FROM messages ORDER BY ALL"
    with Warehouse.open(workspace.warehouse) as warehouse:
        save_conversations(warehouse, [said(user, 0) for user in range(100)])
        write_tables(workspace, warehouse, 3)
        first = files(tmp_path)
        write_tables(workspace, warehouse, 3)
        assert files(tmp_path) == first
        for night in range(1, 6):
            save_conversations(warehouse, [said(night, night)])
            delete_conversations(warehouse, [(f"u{99 - night}", "c0")])
            write_tables(workspace, warehouse, 3)
            if night == 1:
                [new] = (p for p in files(tmp_path).keys() - first if p.parent.name == "messages")
                assert pl.read_parquet(new)["user_id"].to_list() == ["u1", "u1"]
        right = warehouse.rows(query)
    assert len(list((workspace.tables / "messages").iterdir())) == 1 + 3
    with Tables.at(workspace.tables) as tables:
        assert tables.rows(query) == right

    monkeypatch.chdir(workspace.tables)  # from here on, as docs/tables.md has it
    with duckdb.connect() as db:
        assert db.execute((workspace.tables / "views.sql").read_text() + query).fetchall() == right
    current = pl.scan_parquet("current.parquet")
    messages = pl.scan_parquet("messages/*.parquet").join(
        current, on=["user_id", "segment"], how="semi", nulls_equal=True
    )
    assert sorted(messages.select("user_id", "content").collect().rows()) == right
