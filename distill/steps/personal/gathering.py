"""Cutting a user's cards into the jobs that gather them into events."""

from collections.abc import Sequence
from dataclasses import replace

from distill.analysts.jobs.gather_events import GatherEvents
from distill.analysts.jobs.read_cards import SELF
from distill.analysts.jobs.shown_claim import ShownClaim
from distill.memory import Memory
from distill.steps.personal.checking import THE_USER
from distill.steps.personal.known import KnownCard, shown_claims

WINDOW = 120
OVERLAP = 40
"""A long history is read in overlapping windows, and events that share a card are joined."""


def gathering_jobs(
    user: str, cards: Sequence[KnownCard]
) -> list[tuple[GatherEvents, Sequence[KnownCard]]]:
    """Each job with the cards that it numbers."""
    starts = range(0, max(1, len(cards) - OVERLAP), WINDOW - OVERLAP) if cards else ()
    windows = [cards[start : start + WINDOW] for start in starts]
    return [(GatherEvents(user, _shown(window)), window) for window in windows]


def _shown(cards: Sequence[KnownCard]) -> tuple[ShownClaim, ...]:
    both = zip(shown_claims(cards), cards, strict=True)
    return tuple(replace(shown, person=_speaker(card.memory)) for shown, card in both)


def _speaker(card: Memory) -> str | None:
    is_named = card.data["relationship"] == SELF and card.data["person"] != THE_USER
    return card.data["person"] if is_named else None
