"""The job of saying what kind of case one conversation is, and what could be counted in it."""

from dataclasses import dataclass
from typing import Any, Literal

from pydantic import BaseModel
from pydantic.json_schema import SkipJsonSchema

from distill.analysts.jobs.job import Job
from distill.analysts.jobs.read_case import Line

VERDICTS = ("granted", "refused")


class Detail(BaseModel):
    name: str
    question: str
    is_number: bool
    value: str
    asked: SkipJsonSchema[bool] = False
    """Whether the agent asked for it. Other users may have told it without being asked."""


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
