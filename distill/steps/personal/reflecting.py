"""The jobs of reflection: drawing inferences, and checking each against the original messages."""

from dataclasses import dataclass
from typing import Any

from distill.models.job import Job
from distill.steps.personal.inferences import Inferences, Premise, Support
from distill.steps.personal.local.inferring import infer, is_grounded


@dataclass(frozen=True)
class Reflect(Job[Inferences]):
    name = "reflect"
    reply_type = Inferences

    premises: tuple[Premise, ...]

    def payload(self) -> dict[str, Any]:
        return {"memories": [[number, *each] for number, each in enumerate(self.premises)]}

    def answer_locally(self) -> Inferences:
        return infer(self.premises)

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

    def answer_locally(self) -> Support:
        return Support(
            supported=is_grounded(self.claim, [" ".join(each[1:]) for each in self.messages])
        )

    def reply_tokens(self) -> int:
        return 10
