"""Storing and loading conversations."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from typing import Any, NamedTuple

from distill.conversation import Conversation, Message
from distill.hashing import fingerprint
from distill.store.warehouse import Warehouse
from distill.times import EARLIEST, in_utc

Key = tuple[str, str]
"""(user, conversation id)"""


class UserLog(NamedTuple):
    """What is stored of one user, in brief."""

    user: str
    digest: str
    messages: int
    ended_at: datetime | None


def save_conversations(warehouse: Warehouse, conversations: Iterable[Conversation]) -> list[Key]:
    """Store those that are new or better than the stored copy, and return their keys."""
    best: dict[Key, tuple[tuple[datetime, int, int], Conversation]] = {}
    for each in conversations:
        rank = (each.ended_at or EARLIEST, len(each.messages), _digest(each))
        if (key := (each.user, each.id)) not in best or rank > best[key][0]:
            best[key] = rank, each
    with warehouse.wanted(user_id=(k[0] for k in best), id=(k[1] for k in best)):
        stored = warehouse.rows(
            "SELECT user_id, id, ended_at, size, digest FROM conversations "
            "SEMI JOIN wanted USING (user_id, id)"
        )
    for user, id_, ended_at, size, digest in stored:
        if best[user, id_][0] <= (_aware(ended_at) or EARLIEST, size, digest):
            del best[user, id_]
    replace_conversations(warehouse, [each for _, each in best.values()])
    return list(best)


def replace_conversations(warehouse: Warehouse, conversations: Sequence[Conversation]) -> None:
    """Store these, whatever is stored under their keys."""
    heads = [
        (
            c.user,
            c.id,
            _digest(c),
            c.created_at,
            c.started_at,
            c.ended_at,
            len(c.messages),
            json.dumps(c.metadata),
            c.outcome,
        )
        for c in conversations
    ]
    messages = [
        (c.user, c.id, position, m.id, m.role, m.name, m.content, m.created_at, _extra(m))
        for c in conversations
        for position, m in enumerate(c.messages)
    ]
    with warehouse.transaction():
        delete_conversations(warehouse, [(c.user, c.id) for c in conversations])
        warehouse.insert("conversations", heads)
        warehouse.insert("messages", messages)


def delete_conversations(warehouse: Warehouse, keys: Sequence[Key]) -> None:
    with warehouse.wanted(user_id=(k[0] for k in keys), id=(k[1] for k in keys)):
        warehouse.rows(
            "DELETE FROM messages m USING wanted w "
            "WHERE m.user_id = w.user_id AND m.conversation_id = w.id"
        )
        warehouse.rows(
            "DELETE FROM conversations c USING wanted w WHERE c.user_id = w.user_id AND c.id = w.id"
        )


def user_logs(warehouse: Warehouse) -> list[UserLog]:
    """Every user, the most recently active first."""
    rows = warehouse.rows(
        "SELECT user_id, sum(digest)::VARCHAR, sum(size), max(ended_at) AS latest "
        "FROM conversations GROUP BY user_id ORDER BY latest DESC NULLS LAST, user_id"
    )
    return [UserLog(user, digest, size, _aware(latest)) for user, digest, size, latest in rows]


def keys_of(warehouse: Warehouse, users: Iterable[str]) -> list[Key]:
    with warehouse.wanted(user_id=users):
        return warehouse.rows(
            "SELECT user_id, id FROM conversations SEMI JOIN wanted USING (user_id)"
        )


def load_conversations(warehouse: Warehouse, keys: Sequence[Key]) -> list[Conversation]:
    """Those that exist, by user and then in time order."""
    with warehouse.wanted(user_id=(k[0] for k in keys), id=(k[1] for k in keys)):
        heads = warehouse.rows(
            "SELECT user_id, id, created_at, metadata, outcome FROM conversations "
            "SEMI JOIN wanted USING (user_id, id)"
        )
        rows = warehouse.rows(
            "SELECT user_id, conversation_id, id, role, name, content, created_at, extra "
            "FROM messages m SEMI JOIN wanted w "
            "ON m.user_id = w.user_id AND m.conversation_id = w.id ORDER BY position"
        )
    messages = defaultdict(list)
    for user, conversation, id_, role, name, content, created_at, extra in rows:
        more = json.loads(extra) if extra else {}
        messages[user, conversation].append(
            Message(id_, role, content, name, _aware(created_at), **more)
        )
    conversations = [
        Conversation(id_, user, messages[user, id_], _aware(at), json.loads(metadata), outcome)
        for user, id_, at, metadata, outcome in heads
    ]
    return sorted(conversations, key=lambda each: (each.user, each.order))


def all_conversations(warehouse: Warehouse, at_once: int = 5000) -> Iterator[Conversation]:
    keys = warehouse.rows(
        "SELECT user_id, id FROM conversations ORDER BY user_id, started_at NULLS FIRST, id"
    )
    for start in range(0, len(keys), at_once):
        yield from load_conversations(warehouse, keys[start : start + at_once])


def _digest(conversation: Conversation) -> int:
    return int(fingerprint(conversation.to_native())[:16], 16)


def _extra(message: Message) -> str | None:
    names = ("tool_calls", "tool_call_id", "metadata")
    extra: dict[str, Any] = {name: value for name in names if (value := getattr(message, name))}
    return json.dumps(extra) if extra else None


def _aware(moment: datetime | None) -> datetime | None:
    return in_utc(moment) if moment else None


def source_files(warehouse: Warehouse, keys: Sequence[Key]) -> list[str]:
    """The files that these conversations were read from."""
    return []
