"""The job of saying which claims give a value to the fields that an app has declared."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

from pydantic import BaseModel

from distill.analysts.jobs.job import Job
from distill.config.card_schema import CardField
from distill.text.values import Values


class Filing(BaseModel):
    statement: int
    field: str
    value: str


class Filings(BaseModel):
    filings: list[Filing]


@dataclass(frozen=True)
class Statement:
    text: str
    values: Values
    value: str
    """What the reader took for its value."""
    speaker: str | None


@dataclass(frozen=True)
class FileClaims(Job[Filings]):
    name = "file_claims"
    reply_type = Filings

    fields: dict[str, CardField]
    statements: dict[int, Statement]

    def payload(self) -> dict[str, Any]:
        return {
            "fields": {
                name: field.model_dump(mode="json", exclude={"resident"}, exclude_defaults=True)
                for name, field in self.fields.items()
            },
            "statements": [[n, s.speaker, s.text, s.value] for n, s in self.statements.items()],
        }

    def split(self) -> Sequence[Self]:
        numbered = list(self.statements.items())
        middle = len(numbered) // 2
        halves = (numbered[:middle], numbered[middle:]) if middle else ()
        return [replace(self, statements=dict(half)) for half in halves]

    def merge(self, replies: Sequence[Filings]) -> Filings:
        return Filings(filings=[each for reply in replies for each in reply.filings])

    def reply_tokens(self) -> int:
        return 20 + 10 * len(self.statements)
