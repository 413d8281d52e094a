"""The job of reading one conversation for claims about people."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal, NamedTuple, Self

from pydantic import BaseModel, Field
from pydantic.json_schema import SkipJsonSchema

from distill.analysts.jobs.job import Job
from distill.analysts.jobs.subjects import GENERAL, SUBJECTS

Kind = Literal["fact", "like", "dislike", "choice", "retraction"]
Change = Literal["update", "ended", "correction", "addition", "past"]
OUTDATING = ("update", "ended", "correction")
"""The changes that take the place of something earlier."""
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
    subject: str = Field(json_schema_extra={"enum": [each for each in SUBJECTS if each != GENERAL]})
    key: str
    value: str
    person: str | None = None
    relationship: str = SELF
    scope: str | None = None
    change: Change | None = None
    when: str | None = None
    lasting: bool = False
    sure: SkipJsonSchema[bool] = True
    """False where the local analyst has a doubt: good enough to search, not for every prompt."""


class Reading(BaseModel):
    occasion: str
    claims: list[Claim]
    left_out: SkipJsonSchema[dict[str, int]] = {}
    """How many spans the local analyst saw and made no claim of, by reason."""
    legible: SkipJsonSchema[bool] = True
    """False where the local analyst cannot read the language. A chat model is not asked."""


CONTEXT_TURNS = 2
"""Each part of a long conversation repeats this many turns, for the question before an answer."""


@dataclass(frozen=True)
class ReadCards(Job[Reading]):
    name = "read_cards"
    reply_type = Reading

    turns: tuple[Turn, ...]
    guidance: str | None = None
    wanted: tuple[str, ...] = ()
    """The descriptions of the app's own fields."""

    def payload(self) -> dict[str, Any]:
        """The app's keys explain themselves: naming them in the prompt would outdate the answers
        that apps without a schema have paid for."""
        app = {"about_this_app": self.guidance, "also_worth_remembering": list(self.wanted)}
        messages = [[turn.number, _speaker(turn), turn.text] for turn in self.turns]
        return {key: told for key, told in app.items() if told} | {"messages": messages}

    def split(self) -> Sequence[Self]:
        middle = len(self.turns) // 2
        if not middle:
            return ()
        overlap = CONTEXT_TURNS if middle > CONTEXT_TURNS else 0
        halves = self.turns[:middle], self.turns[middle - overlap :]
        return [replace(self, turns=half) for half in halves]

    def merge(self, replies: Sequence[Reading]) -> Reading:
        claims = [claim for reply in replies for claim in reply.claims]
        return Reading(occasion=replies[0].occasion, claims=claims)

    def reply_tokens(self) -> int:
        return 60 + sum(len(turn.text) for turn in self.turns) // 3


def _speaker(turn: Turn) -> str:
    return f"{turn.role} {turn.name}" if turn.name else turn.role
