"""The job of saying what kind of thing each name and description stands for."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal, NamedTuple, Self

from pydantic import BaseModel

from distill.analysts.jobs.job import Job

Type = Literal["person", "animal", "place", "organisation", "thing"]


class Term(NamedTuple):
    text: str
    """A name, or "my" and a noun."""
    before: str = ""
    after: str = ""


class Synonym(BaseModel):
    term: int
    same_as: int


class Types(BaseModel):
    """The numbers of the terms of each type. Those that are left out stand for no entity."""

    person: list[int]
    animal: list[int]
    place: list[int]
    organisation: list[int]
    thing: list[int]
    synonyms: list[Synonym]


TYPES: tuple[Type, ...] = ("person", "animal", "place", "organisation", "thing")


@dataclass(frozen=True)
class IdentifyEntities(Job[Types]):
    name = "identify_entities"
    reply_type = Types

    terms: tuple[Term, ...]
    first: int = 1

    def payload(self) -> dict[str, Any]:
        numbered = enumerate(self.terms, start=self.first)
        return {"terms": [f"{n} {t.before}[{t.text}]{t.after}" for n, t in numbered]}

    def split(self) -> Sequence[Self]:
        half = len(self.terms) // 2
        later = replace(self, terms=self.terms[half:], first=self.first + half)
        return [replace(self, terms=self.terms[:half]), later] if half else []

    def merge(self, replies: Sequence[Types]) -> Types:
        parts = [dict(reply) for reply in replies]
        return Types(**{key: [each for part in parts for each in part[key]] for key in parts[0]})

    def reply_tokens(self) -> int:
        return 30 + 2 * len(self.terms)
