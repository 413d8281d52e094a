"""How much a memory matters, whether it ever fades, and when trivia expire."""

from datetime import datetime

from distill.analysts.jobs.subjects import SUBJECTS
from distill.memory import Memory
from distill.steps.personal.consolidation import Card
from distill.steps.step import History
from distill.text.english.traits import Trait

TRIVIAL = 0.4


def is_lasting(card: Card) -> bool:
    """Whether it never fades. A problem is there to be solved, whatever was said of it."""
    claim = card.wording.claim
    if claim.change == "past" or SUBJECTS[claim.subject].episode == "problem":
        return False
    is_name = claim.subject == "identity.name" and card.wording.is_own
    is_ordered = any(each.claim.lasting and each.asserted_by == "user" for each in card.evidence)
    return is_name or is_ordered or is_allergy(card)


def is_boundary(card: Card) -> bool:
    """The speaker's own allergy, or what they have forbidden for good."""
    is_against = card.wording.claim.kind == "dislike" or is_allergy(card)
    return card.wording.is_own and is_against and is_lasting(card)


def is_allergy(card: Card) -> bool:
    is_denied = Trait.NO_ALLERGY in card.wording.values.traits
    is_told = any(each.claim.subject == "health.allergy" for each in card.evidence)
    return is_told and not is_denied


def importance_of(card: Card) -> float:
    wording = card.wording
    weight = 0.6 if wording.is_preference else SUBJECTS[wording.claim.subject].importance
    if wording.values.codes:
        weight = max(weight, 0.7)
    elif wording.asserted_by == "assistant" and not wording.values.periods:
        weight = min(weight, 0.5)
    if wording.claim.change == "past":
        weight = min(weight, TRIVIAL)
    if card.filed:
        weight = max(weight, 0.8)
    if is_lasting(card):
        weight = max(weight, 0.9)
    weight += 0.05 * min(len(card.conversations) - 1, 3) - 0.15 * len(card.contrary)
    return round(min(1.0, max(0.1, weight)), 2)


def latest_message_at(history: History) -> datetime | None:
    """The user's own present. The clock is never read, so a rebuild gives the same ages."""
    return max((each.ended_at for each in history.conversations if each.ended_at), default=None)


def age_days(card: Card, now: datetime | None) -> int | None:
    said_at = card.evidence[-1].said_at
    return (now - said_at).days if now and said_at else None


def has_expired(memory: Memory, limit_days: int | None) -> bool:
    data = memory.data
    is_trivia = data["importance"] <= TRIVIAL and not data["lasting"] and "correction" not in data
    return is_trivia and limit_days is not None and (data["age_days"] or 0) > limit_days
