"""The one record that everything distilled is stored as."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, Literal

from distill.hashing import fingerprint
from distill.times import from_iso, to_iso

KINDS = (
    "passage",
    "conversation",
    "topic",
    "entity",
    "community",
    "card",
    "event",
    "preference",
    "insight",
    "statistic",
    "rule",
    "strategy",
)
CORRECTABLE = ("card", "preference", "event", "insight")
TIERS = ("health", "finance", "identity", "legal", "religion", "politics", "sexuality", "ethnicity")
"""The sensitive subjects that `data["sensitivity"]` can name, and that a reader can exclude."""
Status = Literal["active", "superseded"]


@dataclass(frozen=True, slots=True)
class Source:
    """A message that a memory rests on. The quote is an exact substring of it."""

    conversation_id: str
    message_id: str | None = None
    quote: str | None = None


@dataclass(frozen=True, slots=True)
class Memory:
    """A sentence in natural language, with the same knowledge in plain JSON as `data`."""

    id: str
    kind: str
    user: str | None
    """None for a memory that all users share."""
    text: str
    status: Status = "active"
    valid_from: datetime | None = None
    valid_to: datetime | None = None
    sources: list[Source] = field(default_factory=list)
    data: dict[str, Any] = field(default_factory=dict)
    score: float | None = None
    """How well it answered a search; None outside one."""

    def to_dict(self) -> dict[str, Any]:
        """The memory as plain JSON values."""
        record = {
            "id": self.id,
            "kind": self.kind,
            "user": self.user,
            "text": self.text,
            "status": self.status,
            "valid_from": to_iso(self.valid_from),
            "valid_to": to_iso(self.valid_to),
            "sources": [
                {"conversation_id": s.conversation_id, "message_id": s.message_id, "quote": s.quote}
                for s in self.sources
            ],
            "data": self.data,
        }
        return record if self.score is None else record | {"score": self.score}

    @classmethod
    def from_dict(cls, record: dict[str, Any]) -> "Memory":
        return cls(
            id=record["id"],
            kind=record["kind"],
            user=record["user"],
            text=record["text"],
            status=record["status"],
            valid_from=from_iso(record["valid_from"]),
            valid_to=from_iso(record["valid_to"]),
            sources=[Source(**each) for each in record["sources"]],
            data=record["data"],
            score=record.get("score"),
        )


def memory_id(kind: str, user: str | None, *anchor: object) -> str:
    """An id that outlasts rebuilds.

    Anchor it to conversation, message and span, or to study and field, never to generated text.
    """
    return f"{kind}-{fingerprint(user, anchor)[:16]}"
