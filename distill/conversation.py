"""Conversations as distill holds them, whatever log they came from."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Any, Literal

from distill.times import EARLIEST, to_iso

Role = Literal["user", "assistant", "system", "tool"]


@dataclass(frozen=True, slots=True, weakref_slot=True)
class Message:
    id: str
    role: Role
    content: str
    name: str | None = None
    created_at: datetime | None = None
    """With the speaker's UTC offset, so that its date is their day."""
    tool_calls: list[dict[str, Any]] = field(default_factory=list)
    """In OpenAI's shape: {"id", "type", "function": {"name", "arguments"}}."""
    tool_call_id: str | None = None
    metadata: dict[str, Any] = field(default_factory=dict)

    @property
    def is_dialogue(self) -> bool:
        return self.role in ("user", "assistant") and bool(self.content.strip())

    @property
    def speaker(self) -> str:
        return self.name or self.role

    def with_time(self, times: Mapping[datetime, datetime]) -> "Message":
        """With its time exchanged for the one that `times` gives for it, if any."""
        at = self.created_at and times.get(self.created_at)
        return replace(self, created_at=at) if at else self

    def to_native(self) -> dict[str, Any]:
        optional = {
            "name": self.name,
            "created_at": to_iso(self.created_at),
            "tool_calls": self.tool_calls,
            "tool_call_id": self.tool_call_id,
            "metadata": self.metadata,
        }
        given = {key: value for key, value in optional.items() if value}
        return {"id": self.id, "role": self.role, "content": self.content, **given}


@dataclass(frozen=True, slots=True)
class Conversation:
    """Its key is (user, id): two users may use the same conversation id."""

    id: str
    user: str
    messages: list[Message]
    created_at: datetime | None = None
    metadata: dict[str, Any] = field(default_factory=dict)
    outcome: str | None = None

    @property
    def dialogue(self) -> list[Message]:
        """What the user and the assistant said to each other."""
        return [message for message in self.messages if message.is_dialogue]

    @property
    def started_at(self) -> datetime | None:
        times = (message.created_at for message in self.messages if message.created_at)
        return self.created_at or min(times, default=None)

    @property
    def ended_at(self) -> datetime | None:
        times = (message.created_at for message in self.messages if message.created_at)
        return max(times, default=self.created_at)

    @property
    def order(self) -> tuple[datetime, str]:
        """Sorts a user's conversations in time, the undated ones first."""
        return self.started_at or EARLIEST, self.id

    @property
    def times(self) -> list[datetime | None]:
        """Its own and each message's."""
        return [self.created_at, *(message.created_at for message in self.messages)]

    def with_times(self, times: Mapping[datetime, datetime]) -> "Conversation":
        """With each time exchanged for the one that `times` gives for it, if any."""
        at = self.created_at and times.get(self.created_at, self.created_at)
        return replace(self, created_at=at, messages=[m.with_time(times) for m in self.messages])

    def time_of(self, message: Message) -> datetime | None:
        return message.created_at or self.started_at

    def to_native(self) -> dict[str, Any]:
        """One line of the native log."""
        optional = {
            "created_at": to_iso(self.created_at),
            "metadata": self.metadata,
            "outcome": self.outcome,
        }
        given = {key: value for key, value in optional.items() if value}
        messages = [message.to_native() for message in self.messages]
        return {"id": self.id, "user_id": self.user, **given, "messages": messages}
