"""Databases as sources, on SQLite and on a PostgreSQL server that these tests start."""

import json
from datetime import UTC, datetime
from itertools import count

import pytest
from langgraph.checkpoint.postgres import PostgresSaver
from langgraph.checkpoint.sqlite import SqliteSaver
from langgraph.graph import START, MessagesState, StateGraph
from sqlalchemy import NullPool, create_engine, make_url, text

from distill.errors import DistillError, UsageError
from scripts.postgres import PASSWORD, postgres
from tests.logs import agent_samples as agents
from tests.logs.agent_samples import SAID
from tests.logs.samples import HIDDEN, T0
from tests.support import free_port

NUMBERS = count()


@pytest.fixture(scope="module")
def server():
    with postgres() as started:
        yield started


class App:
    """An application's database, with a table of messages."""

    def __init__(self, store, url, password):
        self.store, self.url = store, make_url(url).set(password=password)
        self.source = {"url": url} | ({"password_env": "APP_PASSWORD"} if password else {})
        self.run(
            "CREATE TABLE said (id int, chat_id text, user_id text, role text, body text, "
            "sent_at timestamptz, changed int DEFAULT 0, public boolean DEFAULT true)"
        )

    def run(self, statement, **values):
        with create_engine(self.url, poolclass=NullPool).begin() as connection:
            result = connection.execute(text(statement), values)
            return result.all() if result.returns_rows else None

    def say(self, n, user="ana", second=None):
        at = datetime.fromtimestamp(T0 + (n if second is None else second), UTC).isoformat()
        self.run(
            "INSERT INTO said VALUES (:n, 'c', :user, :role, :body, :at, 0, true)",
            **{"n": n, "user": user, "role": "bot" if n % 2 else "user", "body": SAID[n], "at": at},
        )

    def ingest(self, logs=None, user=None, **source):
        return self.store.ingest(database=[self.source | source], logs=logs, user=user)


@pytest.fixture(params=["sqlite", "postgresql"])
def app(request, store, monkeypatch):
    if request.param == "sqlite":
        return App(store, f"sqlite:///{store.folder}/app.db", None)
    server, name = request.getfixturevalue("server"), f"app{next(NUMBERS)}"
    with server.connect() as db:
        db.execute(f"CREATE DATABASE {name}")
    monkeypatch.setenv("APP_PASSWORD", PASSWORD)
    return App(store, server.url(name), PASSWORD)


@pytest.mark.parametrize("new", ["id", "sent_at"])
def test_a_night_reads_only_new_rows_and_misses_no_late_one(app, new):
    for night, expected in (((0,), 1), ((2,), 1), ((), 0), ((1, 3), 2), ((), 0)):
        for n in night:
            app.say(n)
        assert app.ingest(table="said", new=new).read == expected
    assert app.store.said == {"ana": SAID}
    assert app.store.conversations[0].started_at.isoformat() == "2025-03-04T10:00:00+00:00"
    assert PASSWORD not in app.store.dump


def test_a_late_row_is_found_beside_a_deleted_one_and_at_a_known_time(app):
    app.say(0)
    app.say(2)
    app.ingest(table="said", new="sent_at")
    app.run("DELETE FROM said WHERE id = 0")
    app.say(3, second=2)
    app.ingest(table="said", new="sent_at")
    assert app.store.said == {"ana": [SAID[0], *SAID[2:]]}


def test_rows_without_ids_or_times_keep_their_order_and_their_repeats(app):
    query = "SELECT id AS n, chat_id, user_id, role, 'yes: 5%' AS text FROM said -- all\n;"
    for n in range(3):
        app.say(n)
        app.ingest(query=query, new="n")
    assert [m.role for m in app.store.conversations[0].messages] == ["user", "assistant", "user"]
    assert app.store.said == {"ana": ["yes: 5%"] * 3}


def test_a_changed_row_replaces_what_it_said(app):
    for n in range(4):
        app.say(n)
    app.run("UPDATE said SET body = :body WHERE id IN (1, 2)", body=HIDDEN)
    app.ingest(table="said", new="changed")
    app.run("UPDATE said SET public = false, changed = 1 WHERE id = 1")
    app.run("UPDATE said SET body = :body, changed = 2 WHERE id = 2", body=SAID[2])
    app.ingest(table="said", new="changed")
    assert app.store.said == {"ana": [SAID[0], *SAID[2:]]} and HIDDEN not in app.store.dump


def test_a_row_that_waits_for_its_user_is_read_again(app):
    app.say(1, user=None)
    app.ingest(table="said", new="id", logs={"max_rejected_share": 1})
    app.say(0)
    app.ingest(table="said", new="id")
    assert app.store.said == {"ana": SAID[:2]}


MISTAKES = [
    ({"table": "said", "new": "updated"}, "no column 'updated', given as `new`. Its columns"),
    ({"query": "SELECT role, body FROM said", "logs": {"fields": {"user_id": "x"}}}, "'x'"),
    ({"query": "SELECT id, body FROM said"}, "no column of roles and texts"),
    ({"query": "SELECT wrong FROM said"}, "wrong"),
    ({"table": "unsaid"}, "unsaid"),
    ({"query": "DELETE FROM said RETURNING *"}, "is not a read"),
    ({"query": "WITH d AS (DELETE FROM said RETURNING *) SELECT * FROM d"}, "changes nothing"),
    ({"query": "SELECT * FROM said; DROP TABLE said"}, "one SELECT"),
]


def test_a_mistake_gets_one_message(app):
    app.say(0)
    for source, message in MISTAKES:
        with pytest.raises(UsageError, match=message) as raised:
            app.ingest(**source)
        assert "\n" not in str(raised.value)
    assert len(app.run("SELECT * FROM said")) == 1


@pytest.mark.parametrize("app", ["postgresql"], indirect=True)
def test_a_failure_loses_nothing_and_shows_no_password_and_no_row(app, monkeypatch):
    app.say(0)
    app.run("CREATE SEQUENCE counter")
    with pytest.raises(UsageError, match="not a read"):
        app.ingest(query="SELECT *, nextval('counter') FROM said")
    with pytest.raises(UsageError, match="password_env") as in_url:
        app.ingest(url=app.url.render_as_string(hide_password=False))
    with pytest.raises(DistillError, match="cannot be reached"):
        app.ingest(url=f"postgresql://app@127.0.0.1:{free_port()}/app")
    source = {"query": "SELECT *, body::int * changed AS n FROM said", "new": "id"}
    with pytest.raises(DistillError, match="InvalidTextRepresentation") as halfway:
        app.ingest(**source)
    app.run("UPDATE said SET body = '42'")
    assert app.ingest(**source).stored == 1
    monkeypatch.setenv("APP_PASSWORD", "w0rd")
    with pytest.raises(DistillError, match="authentication failed") as refused:
        app.ingest(**source)
    told = f"{in_url.value} {halfway.value} {refused.value}"
    assert "w0rd" not in told and SAID[0] not in told


def test_open_webuis_store_needs_no_mapping(app):
    chat = agents.open_webui()[0]["chat"]
    newest = chat["history"]["messages"].pop("3")
    app.run("CREATE TABLE chat (id text, user_id text, chat json, updated_at int)")
    app.run(
        "CREATE TABLE chat_message "
        "(id text, chat_id text, parent_id text, role text, content json, created_at int)"
    )
    for user in ("ana", "shared-s"):
        app.run("INSERT INTO chat VALUES ('s', :user, :chat, 1)", user=user, chat=json.dumps(chat))
    app.run(
        "INSERT INTO chat_message VALUES ('s-3', 's', '2', 'assistant', :content, :at)",
        content=json.dumps(newest["content"]),
        at=newest["timestamp"],
    )
    app.ingest()
    assert app.store.said == {"ana": SAID} and app.ingest().read == 0


def test_langchains_store_needs_no_mapping(app):
    app.run("CREATE TABLE message_store (id int, session_id text, message text)")
    for n, each in enumerate(agents.SAMPLES["langchain"]()[0]):
        app.run("INSERT INTO message_store VALUES (:n, 's', :m)", n=n, m=json.dumps(each))
    app.ingest(user="ana")
    assert app.store.said == {"ana": SAID}


def test_langgraphs_checkpoints_give_even_the_turns_that_were_trimmed(app):
    def answer(state):
        *old, asked = state["messages"]
        removals = [{"role": "remove", "content": "", "id": each.id} for each in old]
        return {"messages": [*removals, ("ai", SAID[SAID.index(asked.content) + 1])]}

    is_sqlite = app.url.drivername == "sqlite"
    address = app.url.database if is_sqlite else app.url.render_as_string(hide_password=False)
    with (SqliteSaver if is_sqlite else PostgresSaver).from_conn_string(address) as saver:
        saver.setup()
        graph = StateGraph(MessagesState).add_node(answer).add_edge(START, "answer").compile(saver)
        for asked in SAID[::2]:
            config = {"configurable": {"thread_id": "s", "user_id": "ana"}}
            graph.invoke({"messages": [("user", asked)]}, config)
            assert app.ingest().read == 1
    assert app.store.said == {"ana": SAID} and app.ingest().read == 0
    times = [each.created_at for each in app.store.conversations[0].messages]
    assert times == sorted(set(times))


@pytest.mark.parametrize("app", ["sqlite"], indirect=True)
def test_an_unknown_store_is_passed_over_in_a_folder_and_refused_by_name(app):
    assert "Passed over" in app.store.ingest(app.store.folder).notes[0]
    with pytest.raises(DistillError, match="Give its `table` or `query`"):
        app.store.ingest(app.store.folder / "app.db")
    with pytest.raises(UsageError, match="no database at"):
        app.store.ingest(f"sqlite:///{app.store.folder}/missing.db")
