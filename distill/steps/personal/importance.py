"""How much a memory matters, how that fades, and which memories are always present."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime

from distill.analysts.jobs.read_cards import SELF
from distill.analysts.jobs.subjects import SUBJECTS
from distill.config.personal import PersonalSettings
from distill.memory import Memory
from distill.steps.personal.checking import CheckedClaim
from distill.steps.personal.consolidation import Card
from distill.steps.step import History, StepResult
from distill.text.english.traits import Trait

TRIVIAL = 0.4
MIN_RESIDENT_STRENGTH = 0.3
HALF_LIVES_OF_A_PROFILE = 4
"""Where somebody lives stays worth knowing for longer than what they like for lunch."""


def is_lasting(card: Card) -> bool:
    return any(
        each.claim.lasting or each.claim.subject == "identity.name" or _is_allergy(each)
        for each in card.evidence
    )


def is_boundary(card: Card) -> bool:
    claim = card.wording.claim
    is_own = card.wording.relationship == SELF
    return is_own and (claim.kind == "dislike" or _is_allergy(card.wording))


def _is_allergy(checked: CheckedClaim) -> bool:
    is_denied = Trait.NO_ALLERGY in checked.values.traits
    return checked.claim.subject == "health.allergy" and not is_denied


def importance_of(card: Card) -> float:
    wording = card.wording
    weight = 0.6 if wording.is_preference else SUBJECTS[wording.claim.subject].importance
    if wording.values.codes:
        weight = max(weight, 0.7)
    elif wording.asserted_by == "assistant" and not wording.values.periods:
        weight = min(weight, 0.5)
    if wording.claim.change == "past":
        weight = min(weight, TRIVIAL)
    if is_boundary(card):
        weight = max(weight, 0.8)
    if is_lasting(card):
        weight = max(weight, 0.9)
    repeats = len({each.conversation for each in card.evidence}) - 1
    weight += 0.05 * min(repeats, 3) - 0.15 * len(card.contrary)
    return round(min(1.0, max(0.1, weight)), 2)


def latest_message_at(history: History) -> datetime | None:
    """The user's own present. The clock is never read, so a rebuild gives the same ages."""
    return max((each.ended_at for each in history.conversations if each.ended_at), default=None)


def faded(
    memories: Sequence[Memory], settings: PersonalSettings, result: StepResult
) -> list[Memory]:
    """The cards and preferences that have not expired, with the strongest marked as resident."""
    kept = [each for each in memories if not _has_expired(each, settings.expire_trivia_days)]
    if expired := len(memories) - len(kept):
        result.dropped["trivia_expired"] += expired
    active = [each for each in kept if each.status == "active"]
    strengths = {each.id: _strength(each, settings.half_life_days) for each in active}
    fading = [each.id for each in active if not _never_fades(each)]
    strongest = sorted(fading, key=lambda id_: -strengths[id_])[: settings.max_resident]
    resident = {id_ for id_ in strongest if strengths[id_] >= MIN_RESIDENT_STRENGTH}
    resident |= {each.id for each in active if _never_fades(each)}
    return [replace(each, data=each.data | {"resident": each.id in resident}) for each in kept]


def _never_fades(memory: Memory) -> bool:
    return bool(memory.data["lasting"] or memory.data["boundary"])


def _has_expired(memory: Memory, limit_days: int | None) -> bool:
    is_trivia = memory.data["importance"] <= TRIVIAL and not _never_fades(memory)
    return is_trivia and limit_days is not None and (memory.data["age_days"] or 0) > limit_days


def _strength(memory: Memory, half_life_days: float) -> float:
    data = memory.data
    if memory.kind == "card":
        subject = SUBJECTS[f"{data['category']}.{data['subcategory']}"]
        if not subject.profile or data["asserted_by"] == "assistant":
            return 0.0
        half_life_days *= HALF_LIVES_OF_A_PROFILE
    return float(data["importance"] * 0.5 ** ((data["age_days"] or 0) / half_life_days))
