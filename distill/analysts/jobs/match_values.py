"""The job of finding which of a field's values mean the same."""

from dataclasses import dataclass
from typing import Any

from pydantic import BaseModel

from distill.analysts.jobs.job import Job


class Groups(BaseModel):
    groups: list[list[str]]


@dataclass(frozen=True)
class MatchValues(Job[Groups]):
    name = "match_values"
    reply_type = Groups

    question: str
    values: tuple[str, ...]

    def payload(self) -> dict[str, Any]:
        return {"question": self.question, "values": list(self.values)}
