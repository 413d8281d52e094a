"""The job of gathering cards into events."""

from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from pydantic import BaseModel

from distill.analysts.jobs.job import Job

EpisodeKind = Literal[
    "trip", "move", "claim", "order", "treatment", "appointment", "occasion", "problem"
]


class Part(NamedTuple):
    conversation: int
    day: str | None
    """When it was said."""
    subject: str
    text: str
    person: str | None
    """The speaker that it is about, if they have a name."""


class Episode(BaseModel):
    kind: EpisodeKind
    title: str
    parts: list[int]
    closed: bool


class Episodes(BaseModel):
    events: list[Episode]


@dataclass(frozen=True)
class GatherEvents(Job[Episodes]):
    name = "gather_events"
    reply_type = Episodes

    parts: tuple[Part, ...]

    def payload(self) -> dict[str, Any]:
        return {"cards": [[number, *part] for number, part in enumerate(self.parts)]}

    def reply_tokens(self) -> int:
        return 40 + 15 * len(self.parts)
