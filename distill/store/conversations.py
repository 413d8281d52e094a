"""Storing and loading conversations."""

import json
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from datetime import datetime, timedelta, timezone
from typing import Any, NamedTuple

from distill.conversation import Conversation, Message
from distill.hashing import fingerprint
from distill.store.warehouse import Warehouse
from distill.times import EARLIEST, in_utc, offset_s

Key = tuple[str, str]
"""(user, conversation id)"""


class UserLog(NamedTuple):
    """What is stored of one user, in brief."""

    user: str
    digest: str
    messages: int
    ended_at: datetime | None


class _Rank(NamedTuple):
    """Of two copies of a conversation, the greater is kept. Offsets only settle a tie."""

    ended_at: datetime
    size: int
    utc_digest: int
    has_offsets: bool
    digest: int


def save_conversations(
    warehouse: Warehouse,
    conversations: Iterable[Conversation],
    replacing: Mapping[Key, int] | None = None,
) -> list[Conversation]:
    """Store those that are new or better than the stored copy, and return those that changed.

    A stored copy gives way regardless if it has no more messages than `replacing` says.
    """
    best: dict[Key, tuple[_Rank, Conversation]] = {}
    for each in conversations:
        rank = _rank(each)
        if (key := (each.user, each.id)) not in best or rank > best[key][0]:
            best[key] = rank, each
    if not best:
        return []
    with _wanting(warehouse, best):
        stored = warehouse.rows(
            "SELECT user_id, id, ended_at, size, digest, utc_digest, is_outdated "
            "FROM conversations SEMI JOIN wanted USING (user_id, id)"
        )
    replaced, unchanged = [], set()
    for user, id_, ended_at, size, digest, utc_digest, is_outdated in stored:
        old = _Rank(
            in_utc(ended_at) or EARLIEST, size, utc_digest or digest, bool(utc_digest), digest
        )
        rank, key = best[user, id_][0], (user, id_)
        gives_way = (is_outdated and size <= rank.size) or size <= (replacing or {}).get(key, -1)
        if rank.digest == digest:
            unchanged.add(key)
            gives_way = is_outdated
        if gives_way or rank > old:
            replaced.append(key)
        else:
            del best[key]
    with warehouse.transaction():
        _delete(warehouse, replaced, "messages")
        _insert(warehouse, list(best.values()))
    return [each for key, (_, each) in best.items() if key not in unchanged]


def replace_conversations(warehouse: Warehouse, conversations: Sequence[Conversation]) -> None:
    """Store these, whatever is stored under their keys."""
    with warehouse.transaction():
        _delete(warehouse, [(each.user, each.id) for each in conversations], "messages")
        _insert(warehouse, [(_rank(each), each) for each in conversations])


def delete_conversations(warehouse: Warehouse, keys: Sequence[Key]) -> None:
    _delete(warehouse, keys, "messages", "origins", "pieces")


def mark_outdated(warehouse: Warehouse) -> None:
    warehouse.rows("UPDATE conversations SET is_outdated = true")


def save_origins(warehouse: Warehouse, origins: Collection[tuple[str, str, str]]) -> None:
    """Each is a user, a conversation and a file that holds some of it."""
    if origins:
        users, ids, files = zip(*origins, strict=True)
        with warehouse.wanted(user_id=users, conversation_id=ids, file=files):
            warehouse.rows(
                "INSERT INTO origins FROM wanted EXCEPT FROM origins SEMI JOIN wanted "
                "USING (user_id, conversation_id)"
            )


def load_origins(warehouse: Warehouse, keys: Sequence[Key]) -> list[tuple[str, str, str]]:
    with _wanting(warehouse, keys):
        return warehouse.rows(
            "FROM origins o SEMI JOIN wanted w ON o.user_id = w.user_id AND conversation_id = w.id"
        )


def keys_by_origin(warehouse: Warehouse) -> dict[str, list[Key]]:
    """For each file, the conversations that were read from it."""
    keys = defaultdict(list)
    for file, user, id_ in warehouse.rows(
        "SELECT file, user_id, conversation_id FROM origins ORDER BY ALL"
    ):
        keys[file].append((user, id_))
    return keys


def source_files(warehouse: Warehouse, keys: Sequence[Key]) -> list[str]:
    """The files that these conversations were read from."""
    return sorted({file for _, _, file in load_origins(warehouse, keys)})


def user_logs(warehouse: Warehouse) -> list[UserLog]:
    """Every user, the most recently active first."""
    rows = warehouse.rows(
        "SELECT user_id, sum(digest)::VARCHAR, sum(size), max(ended_at) AS latest "
        "FROM conversations GROUP BY user_id ORDER BY latest DESC NULLS LAST, user_id"
    )
    return [UserLog(user, digest, size, in_utc(latest)) for user, digest, size, latest in rows]


def keys_of(warehouse: Warehouse, users: Iterable[str]) -> list[Key]:
    with warehouse.wanted(user_id=users):
        return warehouse.rows(
            "SELECT user_id, id FROM conversations SEMI JOIN wanted USING (user_id)"
        )


@dataclass(frozen=True)
class LogRows:
    """Conversations as the tables hold them, for whoever is to work on them to parse."""

    heads: list[tuple[Any, ...]]
    messages: list[tuple[Any, ...]]

    def parsed(self) -> list[Conversation]:
        """By user and then in time order."""
        said = defaultdict(list)
        for user, conversation, id_, role, name, content, at, offset, extra in self.messages:
            more = json.loads(extra) if extra else {}
            said[user, conversation].append(
                Message(id_, role, content, name, local_time(at, offset), **more)
            )
        conversations = [
            Conversation(id_, user, said[user, id_], local_time(at, offset), json.loads(meta), end)
            for user, id_, at, offset, meta, end in self.heads
        ]
        return sorted(conversations, key=lambda each: (each.user, each.order))


def load_log_rows(warehouse: Warehouse, keys: Sequence[Key]) -> LogRows:
    # The range of the users lets DuckDB pass over most of a table that is sorted by them.
    users = (min(keys)[0], max(keys)[0]) if keys else ("", "")
    with _wanting(warehouse, keys):
        heads = warehouse.rows(
            "SELECT user_id, id, created_at, offset_s, metadata, outcome FROM conversations "
            "SEMI JOIN wanted USING (user_id, id) WHERE user_id BETWEEN ? AND ?",
            *users,
        )
        messages = warehouse.rows(
            "SELECT user_id, conversation_id, id, role, name, content, created_at, offset_s, extra "
            "FROM messages m SEMI JOIN wanted w "
            "ON m.user_id = w.user_id AND m.conversation_id = w.id "
            "WHERE m.user_id BETWEEN ? AND ? ORDER BY position",
            *users,
        )
    return LogRows(heads, messages)


def load_conversations(warehouse: Warehouse, keys: Sequence[Key]) -> list[Conversation]:
    """Those that exist, by user and then in time order."""
    return load_log_rows(warehouse, keys).parsed()


def all_conversations(warehouse: Warehouse, at_once: int = 5000) -> Iterator[Conversation]:
    keys = warehouse.rows(
        "SELECT user_id, id FROM conversations ORDER BY user_id, started_at NULLS FIRST, id"
    )
    for start in range(0, len(keys), at_once):
        yield from load_conversations(warehouse, keys[start : start + at_once])


def _wanting(warehouse: Warehouse, keys: Collection[Key]) -> AbstractContextManager[None]:
    return warehouse.wanted(user_id=(k[0] for k in keys), id=(k[1] for k in keys))


def _insert(warehouse: Warehouse, conversations: Sequence[tuple[_Rank, Conversation]]) -> None:
    heads = [
        (
            c.user,
            c.id,
            rank.digest,
            c.created_at,
            c.started_at,
            c.ended_at,
            len(c.messages),
            json.dumps(c.metadata),
            c.outcome,
            False,
            offset_s(c.created_at),
            rank.utc_digest if rank.has_offsets else None,
        )
        for rank, c in conversations
    ]
    messages = [
        (c.user, c.id, position, m.id, m.role, m.name, m.content, at, _extra(m), offset_s(at))
        for _, c in conversations
        for position, m in enumerate(c.messages)
        for at in [m.created_at]
    ]
    warehouse.insert("conversations", heads)
    warehouse.insert("messages", messages)


def _delete(warehouse: Warehouse, keys: Sequence[Key], *tables: str) -> None:
    """From `conversations` and these tables."""
    if not keys:
        return
    with _wanting(warehouse, keys):
        for table, column in (("conversations", "id"), *((t, "conversation_id") for t in tables)):
            warehouse.rows(
                f"DELETE FROM {table} t USING wanted w "
                f"WHERE t.user_id = w.user_id AND t.{column} = w.id"
            )


def _rank(conversation: Conversation) -> _Rank:
    digest = utc_digest = _digest(conversation)
    to_utc = {each: in_utc(each) for each in conversation.times if each and offset_s(each)}
    if to_utc:
        utc_digest = _digest(conversation.with_times(to_utc))
    ended_at = conversation.ended_at or EARLIEST
    return _Rank(ended_at, len(conversation.messages), utc_digest, bool(to_utc), digest)


def _digest(conversation: Conversation) -> int:
    return int(fingerprint(conversation.to_native())[:16], 16)


def _extra(message: Message) -> str | None:
    if not (message.tool_calls or message.tool_call_id or message.metadata):
        return None
    names = ("tool_calls", "tool_call_id", "metadata")
    extra: dict[str, Any] = {name: value for name in names if (value := getattr(message, name))}
    return json.dumps(extra)


def local_time(stored: datetime | None, offset: int) -> datetime | None:
    return stored and in_utc(stored).astimezone(timezone(timedelta(seconds=offset)))
