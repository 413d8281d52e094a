"""The jobs of reflection: drawing inferences, and checking each against the messages."""

from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from pydantic import BaseModel

from distill.analysts.jobs.job import Job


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


@dataclass(frozen=True)
class Reflect(Job[Inferences]):
    name = "reflect"
    reply_type = Inferences

    premises: tuple[Premise, ...]

    def payload(self) -> dict[str, Any]:
        return {"memories": [[number, *each] for number, each in enumerate(self.premises)]}

    def reply_tokens(self) -> int:
        return 250


@dataclass(frozen=True)
class CheckInsight(Job[Support]):
    name = "check_insight"
    reply_type = Support

    claim: str
    messages: tuple[tuple[str | None, str, str], ...]
    """The date, speaker and text of each."""

    def payload(self) -> dict[str, Any]:
        return {"claim": self.claim, "messages": [list(each) for each in self.messages]}

    def reply_tokens(self) -> int:
        return 10
