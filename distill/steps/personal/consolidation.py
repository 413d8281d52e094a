"""Replaying a user's claims in time order, into cards with a history."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from datetime import datetime

from distill.analysts.jobs.reconcile import Relation
from distill.steps.personal.checking import CheckedClaim, Filed
from distill.steps.personal.reconciling import Relations

CONTRARY_CHOICES_TO_SUPERSEDE = 3


@dataclass(eq=False)
class Card:
    """One card or preference in the making."""

    evidence: list[CheckedClaim]
    wording: CheckedClaim
    """The claim whose sentence it shows."""
    ended_by: CheckedClaim | None = None
    successor: "Card | None" = None
    conflicts: list["Card"] = field(default_factory=list)
    contrary: list[CheckedClaim] = field(default_factory=list)
    """Choices that went against it."""
    retracted: bool = False
    filed: Filed | None = None

    @property
    def id(self) -> str:
        return self.evidence[0].id

    @property
    def valid_from(self) -> datetime | None:
        return self.evidence[0].said_at

    @property
    def valid_to(self) -> datetime | None:
        if self.ended_by is None:
            return None
        # What was corrected was never true.
        was_wrong = self.ended_by.claim.change == "correction"
        return self.valid_from if was_wrong else self.ended_by.said_at

    @property
    def conversations(self) -> set[str]:
        return {each.conversation for each in self.evidence}

    @property
    def standing_conflicts(self) -> list["Card"]:
        return [each for each in self.conflicts if not each.ended_by and not each.retracted]

    def current(self) -> "Card":
        """The end of the chain of cards that replaced this one."""
        chain = [self]
        while chain[-1].successor:
            chain.append(chain[-1].successor)
        return chain[-1]


def with_repeated_complaints(found: Sequence[CheckedClaim], judged: Relations) -> Relations:
    """The same words about a problem tell of one problem, though their "today" moves on."""
    relations, latest = dict(judged), dict[tuple[str, str], int]()
    for position, new in enumerate(found):
        if not new.complaint:
            continue
        if (last := latest.get(new.complaint)) is not None:
            links = judged.get(position, ())
            others = [link for link in links if found[link[0]].complaint != new.complaint]
            relations[position] = [*others, (last, "same")]
        latest[new.complaint] = position
    return relations


def consolidate(
    found: Sequence[CheckedClaim], relations: Relations, ignored: Collection[str] = ()
) -> list[Card]:
    """The cards, oldest first, as if the claims with `ignored` ids had not been made."""
    card_of: dict[int, Card] = {}
    cards = []
    for position, new in enumerate(found):
        if new.id in ignored:
            continue
        bears_on = [
            (card_of[old], relation)
            for old, relation in relations.get(position, ())
            if old in card_of and not card_of[old].retracted
        ]
        if new.claim.kind == "retraction":
            for old, relation in bears_on:
                old.retracted = relation == "retracts" or old.retracted
        elif new.claim.kind == "choice":
            _weigh_choice(new, bears_on)
        else:
            card = _merged(new, bears_on)
            if card is None:
                cards.append(card := Card([new], new))
            card_of[position], card.filed = card, card.filed or new.filed
            _settle(card, new, bears_on)
    return cards


def _merged(new: CheckedClaim, bears_on: Sequence[tuple[Card, Relation]]) -> Card | None:
    """The card that the claim repeats, now with one more piece of evidence."""
    same = [
        old
        for old, relation in bears_on
        if relation == "same"
        # It may repeat one part of a merged card, and still overturn another.
        and (old, "replaces") not in bears_on
        and _may_join(new, old)
    ]
    # Neither a reminiscence nor the assistant's echo brings back what has been replaced.
    looks_back = new.claim.change == "past" or new.asserted_by == "assistant"
    card = next((old for old in same if not old.ended_by), same[0] if same and looks_back else None)
    if card:
        card.evidence.append(new)
        if new.values.details > card.wording.values.details and new.claim.change != "past":
            card.wording = new
    return card


def _settle(card: Card, new: CheckedClaim, bears_on: Sequence[tuple[Card, Relation]]) -> None:
    if card.ended_by or new.claim.change == "past":
        return
    for old, relation in bears_on:
        returns = relation == "same" and old.ended_by is not None and card.evidence == [new]
        target = old.current() if returns else old
        if target is card or target.ended_by or (relation == "same" and not returns):
            continue
        if relation != "conflicts" and _is_later(new, target):
            target.ended_by, target.successor = new, card
        elif card not in target.conflicts:
            target.conflicts.append(card)
            card.conflicts.append(target)


def _is_later(new: CheckedClaim, old: Card) -> bool:
    """Whether time can settle which of the two holds."""
    last = old.evidence[-1]
    if new.conversation == last.conversation:
        return True
    return new.said_at is not None and (last.said_at is None or new.said_at > last.said_at)


def _weigh_choice(choice: CheckedClaim, bears_on: Sequence[tuple[Card, Relation]]) -> None:
    for preference, relation in bears_on:
        if preference.ended_by or not preference.wording.is_preference:
            continue
        if relation == "same":
            preference.evidence.append(choice)
        elif choice.conversation not in {each.conversation for each in preference.contrary}:
            preference.contrary.append(choice)
            outweighed = len(preference.contrary) >= CONTRARY_CHOICES_TO_SUPERSEDE
            # Only the user's word lifts a boundary.
            if outweighed and not preference.wording.claim.lasting:
                preference.ended_by = choice


def _may_join(new: CheckedClaim, old: Card) -> bool:
    if new.filed and old.filed:
        return new.filed.identity == old.filed.identity
    if new.complaint and new.complaint == old.wording.complaint:
        return True
    return old.wording.is_preference == new.is_preference and not _are_distinct(new, old.wording)


def _are_distinct(one: CheckedClaim, other: CheckedClaim) -> bool:
    """Two codes or two dates mean two things, even if a vaguer claim resembles both."""
    pairs = (one.values.codes, other.values.codes), (one.values.dates, other.values.dates)
    return any(set(ours) - set(theirs) and set(theirs) - set(ours) for ours, theirs in pairs)
