"""Cutting a user's cards into the jobs that gather them into events."""

from collections.abc import Sequence

from distill.analysts.jobs.gather_events import GatherEvents, Part
from distill.analysts.jobs.read_cards import SELF
from distill.analysts.jobs.subjects import subject_of
from distill.memory import Memory
from distill.steps.personal.observations import THE_USER

WINDOW = 120
OVERLAP = 40
"""A long history is read in overlapping windows, and events that share a card are joined."""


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
