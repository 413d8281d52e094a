"""The stores of frameworks and apps, which are known by their tables and need no mapping."""

from collections.abc import Callable
from typing import Any, NamedTuple

from sqlalchemy import Connection, column, inspect, select, table

from distill.errors import UsageError
from distill.records.fields import Record, as_object, as_word, unpacked

Completing = Callable[[Record], Record]


class Store(NamedTuple):
    table: str
    columns: set[str]
    query: str
    new: str
    completing: Callable[[Connection], Completing] | None = None
    """Adds to each row what lies in other tables."""


def known_store(connection: Connection) -> Store | None:
    catalogue = inspect(connection)
    tables = catalogue.get_table_names()
    for store in STORES:
        columns = catalogue.get_columns(store.table) if store.table in tables else ()
        if store.columns <= {each["name"] for each in columns}:
            return store
    return None


def _with_chat_messages(connection: Connection) -> Completing:
    """Open WebUI keeps messages in a chat's JSON, and the newer ones in a table too."""
    if not inspect(connection).has_table("chat_message"):
        return lambda row: row
    names = ("id", "parent_id", "role", "content", "created_at")
    messages: Any = select(*map(column, names)).select_from(table("chat_message"))

    def complete(row: Record) -> Record:
        chat, prefix = as_object(row["chat"]), f"{row['id']}-"
        history = as_object(chat.get("history"))
        nodes = {
            each.id.removeprefix(prefix): {
                "parentId": as_word(each.parent_id).removeprefix(prefix),
                "role": each.role,
                "content": unpacked(each.content),
                "timestamp": each.created_at,
            }
            for each in connection.execute(messages.where(column("chat_id") == row["id"]))
        }
        history = history | {"messages": nodes | as_object(history.get("messages"))}
        return row | {"chat": chat | {"history": history}}

    return complete


def _with_checkpoints(connection: Connection) -> Completing:
    try:
        from distill.ingest.databases.checkpoints import thread_reader

        return thread_reader(connection)
    except ImportError:
        raise UsageError(
            "LangGraph's checkpoints are read through LangGraph. Install distill-memory[langchain]."
        ) from None


STORES = (
    Store("agent_messages", {"session_id", "message_data"}, "SELECT * FROM agent_messages", "id"),
    Store("chat", {"user_id", "chat"}, "SELECT * FROM chat", "updated_at", _with_chat_messages),
    Store(
        "checkpoints",
        {"thread_id", "checkpoint_ns", "checkpoint_id"},
        "SELECT thread_id, max(checkpoint_id) AS checkpoint_id FROM checkpoints "
        "WHERE checkpoint_ns = '' GROUP BY thread_id",
        "checkpoint_id",
        _with_checkpoints,
    ),
    Store("message_store", {"session_id", "message"}, "SELECT * FROM message_store", "id"),
)
