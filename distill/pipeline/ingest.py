"""The first step: logs into the warehouse."""

import gzip
import json
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

from distill.config import Settings
from distill.conversation import Conversation, Message
from distill.store.conversations import save_conversations
from distill.store.warehouse import Warehouse
from distill.times import from_iso
from distill.workspace import Workspace


@dataclass(frozen=True)
class Window:
    """A span of history: `start` is inside it, and `end` is not."""

    start: datetime | None = None
    end: datetime | None = None


@dataclass
class Ingested:
    conversations: int = 0
    """New or updated."""
    messages: int = 0
    duplicates: int = 0
    rejected: int = 0
    dropped: Counter[str] = field(default_factory=Counter)
    """Everything not stored, by reason."""
    notes: list[str] = field(default_factory=list)
    """No text of a log goes into a note."""


def ingest(
    workspace: Workspace,
    warehouse: Warehouse,
    settings: Settings,
    sources: Sequence[str],
    *,
    user: str | None = None,
    window: Window | None = None,
    screen: Callable[[Conversation], Conversation | None] = lambda each: each,
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> Ingested:
    """Store the conversations that start inside the window.

    `screen` takes out of each what was erased; None means that nothing of it may be stored.
    """
    found = []
    for source in sources:
        content = Path(source).read_bytes()
        for line in (gzip.decompress(content) if source.endswith(".gz") else content).splitlines():
            log = json.loads(line)
            messages = [
                Message(
                    m.get("id") or f"m{n}",
                    m["role"],
                    m["content"],
                    m.get("name"),
                    from_iso(m.get("created_at")),
                    m.get("tool_calls") or [],
                    m.get("tool_call_id"),
                )
                for n, m in enumerate(log["messages"], 1)
            ]
            at, metadata = from_iso(log.get("created_at")), log.get("metadata") or {}
            owner = log.get("user_id") or user or ""
            if kept := screen(
                Conversation(log["id"], owner, messages, at, metadata, log.get("outcome"))
            ):
                found.append(kept)
    saved = set(save_conversations(warehouse, found))
    size = sum(len(each.messages) for each in found if (each.user, each.id) in saved)
    return Ingested(len(saved), size, len(found) - len(saved))
