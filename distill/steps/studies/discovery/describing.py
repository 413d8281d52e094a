"""The job of saying what kind of case one conversation is, and what could be counted in it."""

from dataclasses import dataclass
from typing import Any, Literal

from pydantic import BaseModel

from distill.models.job import Job
from distill.steps.studies.discovery.attributes import attributes_in
from distill.steps.studies.reading.excerpt import in_sentences
from distill.steps.studies.reading.questions import Line, Question
from distill.steps.studies.reading.verdicts import may_refuse, read_outcome

VERDICTS = ("granted", "refused")
REQUEST_GRANTED = "Was the request granted?"


class Detail(BaseModel):
    name: str
    question: str
    is_number: bool
    value: str


class Decision(BaseModel):
    question: str
    value: Literal["granted", "refused"]


class Description(BaseModel):
    name: str | None
    about: str | None
    """The local analyst leaves both out: it names a group by the words that its members share."""
    details: list[Detail]
    decision: Decision | None


@dataclass(frozen=True)
class DescribeCase(Job[Description]):
    name = "describe_case"
    reply_type = Description

    lines: tuple[Line, ...]

    def payload(self) -> dict[str, Any]:
        return {"messages": [f"{line.role}: {line.text}" for line in self.lines]}

    def answer_locally(self) -> Description:
        sentences = in_sentences(self.lines)
        found = attributes_in([each.text for each in sentences if each.role == "user"])
        details = [
            Detail(name=each.name, question=each.question, is_number=each.is_number, value=value)
            for each, value in found.items()
        ]
        # A group gets an outcome only if somebody was refused, so grants need not be read here.
        question, decision = Question("outcome", REQUEST_GRANTED, VERDICTS), None
        if may_refuse(sentences):
            answer = read_outcome(question, sentences, "A user makes a request")
            if answer and answer.value == "refused":
                decision = Decision(question=REQUEST_GRANTED, value="refused")
        return Description(name=None, about=None, details=details, decision=decision)
