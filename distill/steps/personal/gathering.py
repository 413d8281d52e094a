"""The job of gathering cards into events."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from distill.memory import Memory
from distill.models.job import Job
from distill.steps.personal.claims import SELF
from distill.steps.personal.episodes import Episodes, Part
from distill.steps.personal.local.grouping import group_parts
from distill.steps.personal.observations import THE_USER
from distill.steps.personal.subjects import subject_of

WINDOW = 120
OVERLAP = 40
"""A long history is read in overlapping windows, and events that share a card are joined."""


@dataclass(frozen=True)
class GatherEvents(Job[Episodes]):
    name = "gather_events"
    reply_type = Episodes
    local_version = 3

    parts: tuple[Part, ...]

    def payload(self) -> dict[str, Any]:
        return {"cards": [[number, *part] for number, part in enumerate(self.parts)]}

    def answer_locally(self) -> Episodes:
        return group_parts(self.parts)

    def reply_tokens(self) -> int:
        return 40 + 15 * len(self.parts)


def gathering_jobs(
    user: str, cards: Sequence[Memory]
) -> list[tuple[GatherEvents, Sequence[Memory]]]:
    """Each job with the cards that it numbers."""
    starts = range(0, max(1, len(cards) - OVERLAP), WINDOW - OVERLAP) if cards else ()
    windows = [cards[start : start + WINDOW] for start in starts]
    return [(GatherEvents(user, _parts(window)), window) for window in windows]


def _parts(cards: Sequence[Memory]) -> tuple[Part, ...]:
    numbers: dict[str, int] = {}
    return tuple(
        Part(
            conversation=numbers.setdefault(card.sources[0].conversation_id, len(numbers)),
            day=card.valid_from.date().isoformat() if card.valid_from else None,
            subject=subject_of(card),
            text=card.text,
            person=_speaker(card),
        )
        for card in cards
    )


def _speaker(card: Memory) -> str | None:
    is_named = card.data["relationship"] == SELF and card.data["person"] != THE_USER
    return card.data["person"] if is_named else None
