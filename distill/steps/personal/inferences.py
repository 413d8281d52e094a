"""The question of what some memories imply, and its answer."""

from typing import Literal, NamedTuple

from pydantic import BaseModel


class Premise(NamedTuple):
    conversation: int
    subject: str
    text: str
    is_recent: bool


class Inference(BaseModel):
    kind: Literal["risk", "link", "like", "dislike"]
    text: str
    premises: list[int]
    scope: str | None = None


class Inferences(BaseModel):
    inferences: list[Inference]


class Support(BaseModel):
    supported: bool
