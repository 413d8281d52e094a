"""Cards that say one thing in other words. They stay apart, and share a place in the profile."""

from collections.abc import Sequence

from distill.analysts.jobs.subjects import SUBJECTS
from distill.analysts.local.passing import is_readable
from distill.models.similarity import embed
from distill.steps.personal.checking import CheckedClaim, overlap
from distill.steps.personal.consolidation import Card
from distill.steps.personal.importance import is_allergy, is_lasting
from distill.text.english.words import is_negated, stems

MIN_LIKENESS = 0.7
"""Of two sentences about the same value."""
MIN_LIKENESS_OF_A_DIET = 0.6
"""A diet is told by its name or by what it leaves out, with no word in common."""
DIET = "health.diet"


def grouped(cards: Sequence[Card]) -> list[list[Card]]:
    """Each card joins the first group that it repeats a card of. The order is kept."""
    if len(cards) < 2:
        return [[each] for each in cards]
    vectors = embed([each.wording.text for each in cards])
    likeness = (vectors @ vectors.T).tolist()
    groups: list[list[int]] = []
    for new, card in enumerate(cards):
        for group in groups:
            is_apart = any(_are_rivals(card, cards[old]) for old in group)
            if not is_apart and any(_repeats(card, cards[n], likeness[new][n]) for n in group):
                group.append(new)
                break
        else:
            groups.append([new])
    return [[cards[each] for each in group] for group in groups]


def _repeats(card: Card, other: Card, likeness: float) -> bool:
    one, two = card.wording, other.wording
    if one.person != two.person or (card.filed and other.filed):
        return False
    if any(is_it(card) and is_it(other) for is_it in (is_allergy, names_a_diet)):
        return not _are_rivals(card, other)
    if _restates(card, other, likeness) or _restates(other, card, likeness):
        return True
    if one.claim.kind != two.claim.kind or stems(_scope(one)) != stems(_scope(two)):
        return False
    if not one.is_preference:
        subject = one.claim.subject
        if subject != two.claim.subject or is_negated(one.text) != is_negated(two.text):
            return False
        if SUBJECTS[subject].holds in ("one", "fixed") and _value(one) == _value(two) != set():
            return True
    # The broader of two orders must not be lost to the narrower.
    is_exact = is_lasting(card) or is_lasting(other)
    is_same_value = _value(one) == _value(two) if is_exact else _nest(_value(one), _value(two))
    is_same_detail = _nest(one.values.details, two.values.details)
    return bool(_value(one) and _value(two)) and (
        is_same_value and is_same_detail and likeness >= MIN_LIKENESS
    )


def names_a_diet(card: Card) -> bool:
    claim = card.wording.claim
    return (claim.subject, claim.kind) == (DIET, "fact") and not is_negated(card.wording.text)


def _are_rivals(card: Card, other: Card) -> bool:
    """Vectors cannot tell peanuts from tree nuts, or vegan from vegetarian: only words count."""
    one, two = _value(card.wording), _value(other.wording)
    if is_allergy(card) and is_allergy(other):
        return not one or one != two
    return names_a_diet(card) and names_a_diet(other) and not (one and two and _nest(one, two))


def _restates(card: Card, fact: Card, likeness: float) -> bool:
    """Whether a card only tells a diet or an allergy again, by what it leaves out."""
    new, told = card.wording, fact.wording
    is_dislike = new.claim.kind == "dislike"
    if is_allergy(fact):
        return is_dislike and _value(told) >= _value(new) != set()
    is_rule = new.claim.subject == DIET and is_negated(new.text)
    if (told.claim.subject, told.claim.kind) != (DIET, "fact") or not (is_dislike or is_rule):
        return False
    if _value(told) >= _value(new) != set():
        return True
    if is_dislike and new.message == told.message and overlap(new.span, told.span) > 0:
        return True
    least = MIN_LIKENESS if is_lasting(card) else MIN_LIKENESS_OF_A_DIET
    is_close = likeness >= least and is_readable(new.text) and is_readable(told.text)
    return names_a_diet(fact) and is_close


def _value(claim: CheckedClaim) -> frozenset[str]:
    """As far as its sentence has those words: a value such as "severe" names nothing."""
    return stems(claim.claim.value) & claim.values.stems


def _scope(claim: CheckedClaim) -> str:
    return claim.claim.scope or "" if claim.is_preference else ""


def _nest(one: frozenset[str], other: frozenset[str]) -> bool:
    return one <= other or other <= one
