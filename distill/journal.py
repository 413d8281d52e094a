"""People's decisions: corrections, pins, blocks and erasures. They outlast every rebuild."""

from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any

from distill.hashing import fingerprint
from distill.times import from_iso, in_utc, to_iso


@dataclass(frozen=True, slots=True)
class Entry:
    """One decision. Of two about the same target, the later one holds."""

    action: str
    user: str | None
    """Whose memory it concerns; None for shared memory."""
    target: dict[str, Any] = field(default_factory=dict)
    """Conversation, message and span, or study and field: never generated text."""
    value: dict[str, Any] = field(default_factory=dict)
    at: datetime = field(default_factory=lambda: datetime.now(UTC))

    @property
    def id(self) -> str:
        return fingerprint(self.to_dict())[:16]

    def to_dict(self) -> dict[str, Any]:
        return {
            "action": self.action,
            "user": self.user,
            "target": self.target,
            "value": self.value,
            "at": to_iso(in_utc(self.at)),
        }

    @classmethod
    def from_dict(cls, record: dict[str, Any]) -> "Entry":
        return cls(
            action=record["action"],
            user=record.get("user"),
            target=record.get("target") or {},
            value=record.get("value") or {},
            at=from_iso(record.get("at")) or datetime.now(UTC),
        )
