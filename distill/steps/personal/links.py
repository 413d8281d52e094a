"""The question of how a new statement bears on earlier ones, and its answer."""

from typing import Literal, NamedTuple

from pydantic import BaseModel

Relation = Literal["same", "replaces", "conflicts", "retracts"]


class Statement(NamedTuple):
    text: str
    kind: str
    subject: str
    key: str
    change: str | None
    asserted_by: str
    day: str | None
    is_earlier: bool
    """Whether it is from another conversation than the new statements."""


class Link(BaseModel):
    new: int
    old: int
    relation: Relation


class Links(BaseModel):
    links: list[Link]
