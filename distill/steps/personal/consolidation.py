"""Replaying a user's observations in time order, into beliefs with a history."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from datetime import datetime

from distill.analysts.jobs.reconcile import Relation
from distill.steps.personal.observations import Observation
from distill.steps.personal.reconciling import Relations
from distill.text.english.words import codes, figures, names

CONTRARY_CHOICES_TO_SUPERSEDE = 3


@dataclass(eq=False)
class Belief:
    """One card or preference in the making."""

    evidence: list[Observation]
    wording: Observation
    """The observation whose sentence it shows."""
    ended_by: Observation | None = None
    successor: "Belief | None" = None
    conflicts: list["Belief"] = field(default_factory=list)
    contrary: list[Observation] = field(default_factory=list)
    """Choices that went against it."""
    retracted: bool = False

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

    def current(self) -> "Belief":
        """The end of the chain of beliefs that replaced this one."""
        chain = [self]
        while chain[-1].successor:
            chain.append(chain[-1].successor)
        return chain[-1]


def consolidate(
    found: Sequence[Observation], relations: Relations, ignored: Collection[str] = ()
) -> list[Belief]:
    """The beliefs, oldest first, as if the observations with `ignored` ids had not been made."""
    belief_of: dict[int, Belief] = {}
    beliefs = []
    for position, new in enumerate(found):
        if new.id in ignored:
            continue
        bears_on = [
            (belief_of[old], relation)
            for old, relation in relations.get(position, ())
            if old in belief_of and not belief_of[old].retracted
        ]
        if new.claim.kind == "retraction":
            for old, relation in bears_on:
                old.retracted = relation == "retracts" or old.retracted
        elif new.claim.kind == "choice":
            _weigh_choice(new, bears_on)
        else:
            belief = _merged(new, bears_on)
            if belief is None:
                beliefs.append(belief := Belief([new], new))
            belief_of[position] = belief
            _settle(belief, new, bears_on)
    return beliefs


def _merged(new: Observation, bears_on: Sequence[tuple[Belief, Relation]]) -> Belief | None:
    """The belief that the observation repeats, now with one more piece of evidence."""
    same = [
        old
        for old, relation in bears_on
        if relation == "same"
        and old.wording.is_preference == new.is_preference
        # It may repeat one part of a merged belief, and still overturn another.
        and (old, "replaces") not in bears_on
        and not _are_distinct(new, old.wording)
    ]
    # Neither a reminiscence nor the assistant's echo brings back what has been replaced.
    looks_back = new.claim.change == "past" or new.asserted_by == "assistant"
    belief = next(
        (old for old in same if not old.ended_by), same[0] if same and looks_back else None
    )
    if belief:
        belief.evidence.append(new)
        if _details(new) > _details(belief.wording) and new.claim.change != "past":
            belief.wording = new
    return belief


def _settle(belief: Belief, new: Observation, bears_on: Sequence[tuple[Belief, Relation]]) -> None:
    if belief.ended_by or new.claim.change == "past":
        return
    for old, relation in bears_on:
        returns = relation == "same" and old.ended_by is not None and belief.evidence == [new]
        target = old.current() if returns else old
        if target is belief or target.ended_by or (relation == "same" and not returns):
            continue
        if relation != "conflicts" and _is_later(new, target):
            target.ended_by, target.successor = new, belief
        elif belief not in target.conflicts:
            target.conflicts.append(belief)
            belief.conflicts.append(target)


def _is_later(new: Observation, old: Belief) -> bool:
    """Whether time can settle which of the two holds."""
    last = old.evidence[-1]
    if new.conversation == last.conversation:
        return True
    return new.said_at is not None and (last.said_at is None or new.said_at > last.said_at)


def _weigh_choice(choice: Observation, bears_on: Sequence[tuple[Belief, Relation]]) -> None:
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


def _are_distinct(one: Observation, other: Observation) -> bool:
    """Two codes or two dates mean two things, even if a vaguer statement resembles both."""
    pairs = (codes(one.text), codes(other.text)), (one.dates, other.dates)
    return any(set(ours) - set(theirs) and set(theirs) - set(ours) for ours, theirs in pairs)


def _details(observation: Observation) -> frozenset[str]:
    return figures(observation.text) | names(observation.text)
