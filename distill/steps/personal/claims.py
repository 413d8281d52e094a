"""What an analyst reports of one conversation, before any of it is checked."""

from typing import Literal, NamedTuple

from pydantic import BaseModel, Field
from pydantic.json_schema import SkipJsonSchema

from distill.steps.personal.subjects import SUBJECTS

Kind = Literal["fact", "like", "dislike", "choice", "retraction"]
Change = Literal["update", "correction", "addition", "past"]
SELF = "self"
UNKNOWN = "unknown"
"""The relationship of somebody who is only named. Another conversation may tell who they are."""


class Turn(NamedTuple):
    number: int
    role: str
    name: str | None
    text: str


class Claim(BaseModel):
    message: int
    quote: str
    kind: Kind
    text: str
    subject: str = Field(json_schema_extra={"enum": [*SUBJECTS]})
    key: str
    value: str
    person: str | None = None
    relationship: str = SELF
    scope: str | None = None
    change: Change | None = None
    when: str | None = None
    lasting: bool = False


class Reading(BaseModel):
    occasion: str
    claims: list[Claim]
    legible: SkipJsonSchema[bool] = True
    """False where the local analyst cannot read the language. A chat model is not asked."""
