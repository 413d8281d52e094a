"""Asking what each person's tastes, choices and pastimes add up to."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from distill.analysts.analyst import Analyst
from distill.analysts.jobs.gather_themes import GatherThemes, Theme
from distill.analysts.jobs.read_cards import SELF
from distill.analysts.jobs.shown_claim import ShownClaim
from distill.memory import Memory
from distill.steps.personal.checking import THE_USER
from distill.steps.personal.known import KnownCard, shown_claims

MAX_SHOWN = 150
"""The latest so many of a person's."""
PASTIMES = {"life.activity": "activity", "life.experience": "experience"}


def proposed_themes(
    user: str, cards: Sequence[KnownCard], analyst: Analyst
) -> Iterator[tuple[Theme, list[Memory]]]:
    """Each with the memories that its premises number."""
    by_person = defaultdict(list)
    for card in cards:
        memory = card.memory
        is_taste = memory.kind == "preference" or card.subject in PASTIMES
        if is_taste and memory.status == "active" and memory.data["relationship"] == SELF:
            by_person[memory.data["person"]].append(card)
    work = {
        person: own[-MAX_SHOWN:]
        for person, own in by_person.items()
        if len({each.conversation for each in own}) > 1
    }
    jobs = [
        GatherThemes(user, "the user" if person == THE_USER else person, _shown(own))
        for person, own in work.items()
    ]
    for own, reply in zip(work.values(), analyst.ask(jobs), strict=True):
        for theme in reply.themes if reply else ():
            yield theme, [each.memory for each in own]


def _shown(cards: Sequence[KnownCard]) -> tuple[ShownClaim, ...]:
    return tuple(
        replace(
            shown,
            kind=card.memory.data.get("polarity") or PASTIMES[card.subject],
            value=str(card.memory.data["value"]),
            scope=card.memory.data.get("scope") or "",
        )
        for shown, card in zip(shown_claims(cards), cards, strict=True)
    )
