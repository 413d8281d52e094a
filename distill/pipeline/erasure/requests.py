"""Turning requests for erasure, and the retention period, into tombstones."""

import json
from collections import defaultdict
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta

from distill.config import Settings
from distill.journal import Entry
from distill.memory import Memory
from distill.pipeline.erasure.receipt import Receipt
from distill.store.conversations import load_conversations, user_logs
from distill.store.tombstones import Tombstones
from distill.store.warehouse import Warehouse
from distill.times import EARLIEST


def bury(
    requests: Sequence[Entry],
    tombstones: Tombstones,
    warehouse: Warehouse,
    settings: Settings,
    receipt: Receipt,
) -> None:
    before = tombstones.digest
    latest = {log.user: log.ended_at for log in user_logs(warehouse)} if requests else {}
    for request in requests:
        user = request.user and settings.logs.aliases.get(request.user, request.user)
        if memory := request.target.get("memory"):
            problem = _bury_memory(tombstones, warehouse, user, memory)
        elif conversation := request.target.get("conversation"):
            ids = settings.logs.ids_of(user) if user else set()
            problem = _bury_conversation(tombstones, warehouse, ids, conversation)
        else:
            assert user, "the inbox refuses an erasure that names nothing"
            # A stored conversation must go even if its log dated it in the future.
            ids = settings.logs.ids_of(user)
            for each in ids:
                tombstones.bury_user(each, max(request.at, latest.get(each) or EARLIEST))
            problem = None if latest.keys() & ids else f"Nothing is stored of user {user!r}."
        receipt.unmatched += [problem] if problem else []
    if days := settings.retention.log_days:
        today = datetime.now(UTC).replace(hour=0, minute=0, second=0, microsecond=0)
        tombstones.logs_before = max(today - timedelta(days), tombstones.logs_before or EARLIEST)
    if tombstones.digest != before:
        tombstones.save()


def _bury_conversation(
    tombstones: Tombstones, warehouse: Warehouse, ids: set[str], conversation: str
) -> str | None:
    rows = warehouse.rows("SELECT user_id FROM conversations WHERE id = ?", conversation)
    owners = [owner for (owner,) in rows if owner in ids or not ids]
    if len(owners) > 1:
        return f"{len(owners)} users have a conversation {conversation!r}: say whose, with --user."
    for owner in sorted(ids) or owners:
        tombstones.bury_conversation(owner, conversation)
    return None if owners else f"No conversation {conversation!r} is stored."


def _bury_memory(
    tombstones: Tombstones, warehouse: Warehouse, user: str | None, memory_id: str
) -> str | None:
    rows = warehouse.rows("SELECT record FROM memories WHERE id = ?", memory_id)
    memory = Memory.from_dict(json.loads(rows[0][0])) if rows else None
    if memory is None or user not in (None, memory.user):
        return f"No memory {memory_id!r} is stored."
    quotes = defaultdict(list)
    for source in memory.sources:
        if source.quote:
            quotes[source.conversation_id, source.message_id].append(source.quote)
    if memory.user is None or not quotes:
        return f"Memory {memory_id!r} quotes no message: forget the conversations behind it."
    keys = sorted({(memory.user, conversation) for conversation, _ in quotes})
    for conversation in load_conversations(warehouse, keys):
        for message in conversation.messages:
            for span in _joined(quotes.get((conversation.id, message.id), []), message.content):
                tombstones.bury_span(memory.user, conversation.id, message.id, span)
    return None


def _joined(quotes: Sequence[str], content: str) -> list[str]:
    """Overlapping quotes as one span: erasing the first would hide the second from its hash."""
    spans: list[tuple[int, int]] = []
    for start, end in sorted((at, at + len(q)) for q in quotes if (at := content.find(q)) >= 0):
        if spans and start < spans[-1][1]:
            spans[-1] = spans[-1][0], max(end, spans[-1][1])
        else:
            spans.append((start, end))
    return sorted((content[start:end] for start, end in spans), key=len, reverse=True)
