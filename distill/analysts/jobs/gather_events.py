"""The job of gathering cards into events."""

from dataclasses import dataclass
from typing import Any, Literal

from pydantic import BaseModel

from distill.analysts.jobs.job import Job
from distill.analysts.jobs.shown_claim import ShownClaim

EpisodeKind = Literal[
    "trip", "move", "claim", "order", "treatment", "appointment", "occasion", "problem"
]


class Episode(BaseModel):
    kind: EpisodeKind
    title: str
    parts: list[int]
    closed: bool


class Episodes(BaseModel):
    events: list[Episode]


@dataclass(frozen=True)
class GatherEvents(Job[Episodes]):
    name = "gather_events"
    reply_type = Episodes

    cards: tuple[ShownClaim, ...]

    def payload(self) -> dict[str, Any]:
        numbered = enumerate(self.cards)
        return {
            "cards": [[n, c.conversation, c.day, c.subject, c.text, c.person] for n, c in numbered]
        }

    def reply_tokens(self) -> int:
        return 40 + 15 * len(self.cards)
