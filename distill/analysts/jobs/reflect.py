"""The jobs of reflection: drawing inferences, and checking each against the messages."""

from dataclasses import dataclass
from typing import Any, Literal

from pydantic import BaseModel

from distill.analysts.jobs.job import Job
from distill.analysts.jobs.shown_claim import ShownClaim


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

    cards: tuple[ShownClaim, ...]

    def payload(self) -> dict[str, Any]:
        numbered = enumerate(self.cards)
        return {"memories": [[n, c.conversation, c.subject, c.text, c.is_new] for n, c in numbered]}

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
