"""The job of gathering one person's tastes, choices and pastimes into broader preferences."""

from dataclasses import dataclass
from typing import Any, Literal

from pydantic import BaseModel

from distill.analysts.jobs.job import Job
from distill.analysts.jobs.shown_claim import ShownClaim


class Theme(BaseModel):
    scope: str
    polarity: Literal["like", "dislike"]
    text: str
    premises: list[int]


class Themes(BaseModel):
    themes: list[Theme]


@dataclass(frozen=True)
class GatherThemes(Job[Themes]):
    name = "gather_themes"
    reply_type = Themes

    person: str
    cards: tuple[ShownClaim, ...]

    def payload(self) -> dict[str, Any]:
        rows = [[n, c.conversation, c.kind, c.value, c.text] for n, c in enumerate(self.cards)]
        return {"person": self.person, "memories": rows}

    def reply_tokens(self) -> int:
        return 40 + min(600, 20 * len(self.cards))
