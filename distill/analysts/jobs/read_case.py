"""The job of reading one conversation for one study."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self

from pydantic import BaseModel
from pydantic.json_schema import SkipJsonSchema

from distill.analysts.jobs.job import Job
from distill.config.studies import OUTCOME, Study, StudyField
from distill.text.amounts import unit_in


class Line(NamedTuple):
    number: int
    """The message's place in its conversation, from 1."""
    role: str
    text: str


@dataclass(frozen=True)
class Question:
    name: str
    text: str
    values: tuple[str, ...] = ()
    is_number: bool = False
    unit: str | None = None

    @classmethod
    def of(cls, name: str, field: StudyField) -> "Question":
        is_number = field.type == "number"
        unit = unit_of(name, field) if is_number else None
        return cls(name, field.question or "", field.values, is_number, unit)

    @property
    def is_outcome(self) -> bool:
        return self.name == OUTCOME

    def payload(self) -> dict[str, Any]:
        optional = {
            "values": list(self.values),
            "number": self.is_number and (self.unit or True),
            "outcome": self.is_outcome,
        }
        given = {key: value for key, value in optional.items() if value}
        return {"name": self.name, "question": self.text, **given}

    def answered(self, answer: str) -> str:
        """The question with an answer, as a claim that a model can weigh."""
        return f"{self.text} {answer[:1].upper()}{answer[1:]}."

    def answer(self, value: str, line: Line, is_sure: bool = True) -> "Answer":
        return Answer(
            name=self.name, value=value, message=line.number, quote=line.text, sure=is_sure
        )


class Answer(BaseModel):
    name: str
    value: str
    message: int
    quote: str
    sure: SkipJsonSchema[bool] = True
    """False where a local reader has a doubt: good enough to count, not to learn a rule from."""


class Reading(BaseModel):
    is_case: bool
    answers: list[Answer]
    legible: SkipJsonSchema[bool] = True
    """False where the local analyst does not know the language, and has only guessed."""


def questions_of(study: Study) -> tuple[Question, ...]:
    return tuple(Question.of(name, each) for name, each in study.columns.items() if each.question)


def unit_of(name: str, field: StudyField) -> str | None:
    if field.unit:
        return unit_in(field.unit) or field.unit
    return unit_in(name) or unit_in(field.question or "")


@dataclass(frozen=True)
class ReadCase(Job[Reading]):
    name = "read_case"
    reply_type = Reading

    about: str | None
    questions: tuple[Question, ...]
    lines: tuple[Line, ...]

    def payload(self) -> dict[str, Any]:
        return {
            "about": self.about,
            "questions": [each.payload() for each in self.questions],
            "messages": [f"{line.number} {line.role}: {line.text}" for line in self.lines],
        }

    def split(self) -> Sequence[Self]:
        """Both halves keep the opening, which says what the conversation is about."""
        first, *rest = self.lines
        halves = (rest[: len(rest) // 2], rest[len(rest) // 2 :]) if len(rest) > 1 else ()
        return [replace(self, lines=(first, *half)) for half in halves]

    def merge(self, replies: Sequence[Reading]) -> Reading:
        answers = sorted((a for each in replies for a in each.answers), key=lambda a: a.message)
        latest = {answer.name: answer for answer in answers}
        return Reading(is_case=any(r.is_case for r in replies), answers=list(latest.values()))

    def reply_tokens(self) -> int:
        return 20 + 45 * len(self.questions)
