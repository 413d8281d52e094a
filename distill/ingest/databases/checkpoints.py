"""LangGraph's threads, through its own savers, which are allowed to load no pickle and no class."""

import sqlite3
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any

from langchain_core.messages import BaseMessage, convert_to_messages
from langgraph.checkpoint.base import BaseCheckpointSaver, CheckpointTuple
from langgraph.checkpoint.serde.jsonplus import JsonPlusSerializer
from sqlalchemy import Connection

from distill.records.fields import USER_NAMES, Record, by_plain_name, first
from distill.records.rejects import Unreadable

_KEPT = {"type", "role", "id", "name", "content", "tool_calls", "tool_call_id", "status"}


def thread_reader(connection: Connection) -> Callable[[Record], Record]:
    saver = _saver(connection)

    def read(row: Record) -> Record:
        try:
            return _transcript(saver, row["thread_id"], row["checkpoint_id"])
        except (NotImplementedError, ValueError):  # a pickle, or something that is no message
            raise Unreadable("bad_message") from None

    return read


def _saver(connection: Connection) -> BaseCheckpointSaver[Any]:
    serde = JsonPlusSerializer(pickle_fallback=False, allowed_msgpack_modules=None)
    driver: Any = connection.connection.driver_connection
    if connection.dialect.name == "sqlite":
        from langgraph.checkpoint.sqlite import SqliteSaver

        saver = SqliteSaver(driver, serde=serde)
        with suppress(sqlite3.OperationalError):  # it would switch a backup copy's journal mode
            saver.setup()
        saver.is_setup = True
        return saver
    from langgraph.checkpoint.postgres import PostgresSaver

    return PostgresSaver(driver, serde=serde)


def _transcript(saver: BaseCheckpointSaver[Any], thread: str, latest: str) -> Record:
    """From all of its checkpoints: the last may have been trimmed, and messages have no times."""
    messages: dict[object, Record] = {}
    places: dict[object, tuple[int, int]] = {}
    written: list[Record] = []
    user = None
    for age, saved in enumerate(_newest_first(saver, thread, latest)):
        at, state = saved.checkpoint["ts"], saved.checkpoint["channel_values"].get("messages")
        user = user or first(by_plain_name(dict(saved.metadata)), *USER_NAMES)
        for number, each in enumerate(_messages(state if type(state) is list else [])):
            key = each.id or (number, each.text)
            messages.setdefault(key, _plain(each))["created_at"] = at
            places[key] = -age, number
        if not messages:  # a channel of deltas is only what was written to it
            writes = (v for _, name, v in saved.pending_writes or () if name == "messages")
            written[:0] = [_plain(m) | {"created_at": at} for v in writes for m in _messages(v)]
    listed = [messages[key] for key in sorted(places, key=places.__getitem__)]
    return {"thread_id": thread, "user_id": user, "messages": listed or written}


def _newest_first(
    saver: BaseCheckpointSaver[Any], thread: str, latest: str
) -> Iterator[CheckpointTuple]:
    config: Any = {
        "configurable": {"thread_id": thread, "checkpoint_ns": "", "checkpoint_id": latest}
    }
    while config and (saved := saver.get_tuple(config)):
        yield saved
        config = saved.parent_config


def _messages(value: Any) -> list[BaseMessage]:
    """Without removals, and without the summaries that stand in for old turns."""
    listed = convert_to_messages(value if isinstance(value, list) else [value])
    return [m for m in listed if m.type != "remove" and "lc_source" not in m.additional_kwargs]


def _plain(message: BaseMessage) -> Record:
    plain = message.model_dump(mode="json", include=_KEPT)
    return plain | {"type": plain["type"].removesuffix("MessageChunk").lower()}
