"""The question of which cards make up one event, and its answer."""

from typing import Literal, NamedTuple

from pydantic import BaseModel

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
