"""The profile: the best few lines about each speaker, which go into every context."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

from distill.analysts.jobs.subjects import SUBJECTS
from distill.analysts.local.passing import are_passing
from distill.config.personal import PersonalSettings
from distill.steps.personal.consolidation import Card
from distill.steps.personal.importance import (
    age_days,
    importance_of,
    is_allergy,
    is_boundary,
    is_lasting,
)
from distill.steps.personal.repeats import grouped, names_a_diet

MIN_STRENGTH = 0.3
HALF_LIVES_OF_A_FACT = 4
"""Where somebody lives stays worth knowing for longer than what they like for lunch."""
CANDIDATES_A_PLACE = 5
SAME_SUBJECT_DISCOUNT = 0.9
"""For each stronger line on the same subject, so that a dozen relatives do not crowd out all."""
MAY_PASS = ("health.condition", "health.medication", "people.status")
"""The subjects that a chat model gives to a cold or a mood. A complaint it calls a dislike."""
HOUSEHOLD = ("people.family", "people.pet")


class Line(NamedTuple):
    """One thing about a speaker, however often and in whatever words it was said."""

    card: Card
    strength: float
    never_fades: bool
    is_boundary: bool


def profile(cards: Sequence[Card], settings: PersonalSettings, now: datetime | None) -> list[Line]:
    hidden = {name for name, field in settings.card_schema.fields.items() if not field.resident}
    strengths = {
        card: _strength(card, settings.half_life_days, now)
        for card in reversed(cards)  # of equals, the latest
        if _may_enter(card) and not (card.filed and card.filed.field in hidden)
    }
    by_speaker = defaultdict(list)
    for card in sorted(strengths, key=lambda each: -strengths[each]):
        by_speaker[card.wording.speaker].append(card)
    return [
        line
        for own in by_speaker.values()
        for line in _best(_lines(own, strengths, settings.max_resident), settings.max_resident)
    ]


def _may_enter(card: Card) -> bool:
    wording, subject = card.wording, SUBJECTS[card.wording.claim.subject]
    is_hearsay = all(each.asserted_by == "assistant" for each in (wording, *card.evidence))
    if card.ended_by or is_hearsay or wording.claim.change == "past":
        return False
    if card.standing_conflicts and not is_allergy(card):
        return False
    if is_lasting(card) or card.filed:
        return True
    if not wording.is_own:
        return wording.claim.subject in HOUSEHOLD
    return subject.profile or (wording.is_preference and subject.episode != "problem")


def _strength(card: Card, half_life_days: float, now: datetime | None) -> float:
    if is_lasting(card):
        return importance_of(card)
    if card.filed or not card.wording.is_preference:
        half_life_days *= HALF_LIVES_OF_A_FACT
    return float(importance_of(card) * 0.5 ** ((age_days(card, now) or 0) / half_life_days))


def _lines(ranked: Sequence[Card], strengths: dict[Card, float], places: int) -> list[Line]:
    fading = [each for each in ranked if not is_lasting(each) and strengths[each] >= MIN_STRENGTH]
    fading = sorted(fading, key=lambda each: not _is_sure([each]))[: CANDIDATES_A_PLACE * places]
    doubtful = [each for each in fading if _may_pass(each)]
    verdicts = are_passing([each.wording.values.said for each in doubtful])
    passing = {card for card, is_passing in zip(doubtful, verdicts, strict=True) if is_passing}
    candidates = [*filter(is_lasting, ranked), *(each for each in fading if each not in passing)]
    return [
        Line(
            max(group, key=_telling),
            max(strengths[each] for each in group),
            any(map(is_lasting, group)),
            any(map(is_boundary, group)),
        )
        for group in grouped(candidates)
        if _is_sure(group)
    ]


def _telling(card: Card) -> tuple[bool, ...]:
    """Which card speaks for a group. "Is vegetarian" says more than "does not want meat"."""
    return _is_sure([card]), is_allergy(card), names_a_diet(card), not card.wording.is_preference


def _may_pass(card: Card) -> bool:
    wording = card.wording
    return not card.filed and (wording.claim.kind == "dislike" or wording.claim.subject in MAY_PASS)


def _is_sure(cards: Sequence[Card]) -> bool:
    claims = (each for card in cards for each in (card.wording, *card.evidence))
    told = [each for each in claims if each.asserted_by != "assistant"]
    return any(each.claim.sure for each in told) or len({each.conversation for each in told}) > 1


def _best(lines: Sequence[Line], places: int) -> list[Line]:
    """A boundary or an allergy is never cut: to overlook one does harm."""
    before, worth = Counter[str](), {}
    for line in sorted(lines, key=lambda each: -each.strength):
        wording = line.card.wording
        subject = line.card.filed.field if line.card.filed else wording.claim.subject
        worth[line] = line.strength * SAME_SUBJECT_DISCOUNT ** before[subject]
        before[subject] += 1
    vital = [each for each in worth if each.is_boundary or is_allergy(each.card)]
    others = sorted(
        (each for each in worth if each not in vital),
        key=lambda each: (not each.never_fades, -worth[each]),
    )
    return vital + others[: max(0, places - len(vital))]
