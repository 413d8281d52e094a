"""Asking how each claim bears on the few earlier ones that are most like it."""

from collections import defaultdict
from collections.abc import Sequence

from distill.analysts.jobs.read_cards import OUTDATING, SELF
from distill.analysts.jobs.reconcile import Reconcile, Relation
from distill.analysts.jobs.shown_claim import ShownClaim
from distill.analysts.jobs.subjects import SUBJECTS
from distill.models.encoders import Vectors
from distill.steps.personal.checking import CheckedClaim
from distill.steps.personal.neighbours import Neighbours, terms_of
from distill.steps.step import StepResult, Tools
from distill.text.english.words import stems

CANDIDATES = 3
CANDIDATES_OF_A_CHANGE = 8
MIN_LIKENESS = 0.62
MIN_LIKENESS_OF_A_CHANGE = 0.35
Relations = dict[int, list[tuple[int, Relation]]]
"""For a claim's position, the positions of the earlier ones that it bears on, and how."""


def reconcile(
    user: str, found: Sequence[CheckedClaim], tools: Tools, result: StepResult
) -> Relations:
    """One round of jobs, at most one for each conversation."""
    relations: Relations = defaultdict(list)
    asked = defaultdict[str, dict[int, list[int]]](dict)
    vectors = tools.embed([each.text for each in found], user)
    for new, olds in candidate_pairs(found, vectors).items():
        repeats = [old for old in olds if _is_repeat(found[new], found[old])]
        relations[new] += [(old, "same") for old in repeats]
        if others := [old for old in olds if old not in repeats]:
            asked[found[new].conversation][new] = others
    work = [_job(user, found, pairs) for pairs in asked.values()]
    for (job, positions), reply in zip(work, tools.analyst.ask([j for j, _ in work]), strict=True):
        for link in reply.links if reply else ():
            if link.new in job.pairs and link.old in job.claims and link.old < link.new:
                relations[positions[link.new]].append((positions[link.old], link.relation))
            else:
                result.dropped["link_not_asked_for"] += 1
    return relations


def candidate_pairs(found: Sequence[CheckedClaim], vectors: Vectors) -> dict[int, list[int]]:
    index, pairs = Neighbours(), {}
    for position, new in enumerate(found):
        claim = new.claim
        terms = terms_of(new.values, claim.subject, claim.key, f"in {new.conversation}")
        near = [old for old in index.near(terms) if _comparable(new, found[old])]
        cosines = (vectors[near] @ vectors[position]).tolist()
        ranked = sorted(
            (
                (cosine + _affinity(new, found[old]), old)
                for old, cosine in zip(near, cosines, strict=True)
            ),
            reverse=True,
        )
        is_change = claim.change in OUTDATING or claim.kind == "retraction"
        floor = MIN_LIKENESS_OF_A_CHANGE if is_change else MIN_LIKENESS
        best = ranked[: CANDIDATES_OF_A_CHANGE if is_change else CANDIDATES]
        if chosen := sorted(old for likeness, old in best if likeness >= floor):
            pairs[position] = chosen
        if claim.kind not in ("choice", "retraction"):
            index.add(position, terms)
    return pairs


def _comparable(new: CheckedClaim, old: CheckedClaim) -> bool:
    if new.claim.kind == "retraction":
        return True
    if new.claim.kind == "choice" and not old.is_preference:
        return False
    if new.person == old.person:  # a brother and a manager may share a name
        return new.relationship == old.relationship or not all(map(_is_introduced, (new, old)))
    # "Her son" may be the Teo of another day, but Teo is not Ines, and neither is the user.
    one_is_unnamed = any(each.person.endswith(f"'s {each.relationship}") for each in (new, old))
    return new.relationship == old.relationship != SELF and one_is_unnamed


def _is_introduced(claim: CheckedClaim) -> bool:
    return f"{claim.relationship} {claim.person}".casefold() in claim.text.casefold()


def _affinity(new: CheckedClaim, old: CheckedClaim) -> float:
    """What vectors miss: two addresses have little in common but being addresses."""
    same_subject = new.claim.subject == old.claim.subject
    ours, theirs = (each.values.content for each in (new, old))
    return (
        0.4 * (same_subject and SUBJECTS[new.claim.subject].holds != "many")
        + 0.25 * (same_subject and new.claim.key == old.claim.key)
        + 0.2 * bool(set(new.values.codes) & set(old.values.codes))
        + 0.3 * len(ours & theirs) / max(1, min(len(ours), len(theirs))) * bool(new.claim.change)
        + 0.1 * bool(new.values.names & old.values.names)
        + 0.2 * (old.is_preference and bool(stems(new.claim.value) & stems(old.claim.value)))
    )


def _is_repeat(new: CheckedClaim, old: CheckedClaim) -> bool:
    return new.claim.kind == old.claim.kind and new.text.casefold() == old.text.casefold()


def _job(
    user: str, found: Sequence[CheckedClaim], pairs: dict[int, list[int]]
) -> tuple[Reconcile, list[int]]:
    """The job numbers its claims from 0, so that it stays the same when older logs arrive."""
    positions = sorted(set(pairs).union(*pairs.values()))
    number = {position: n for n, position in enumerate(positions)}
    conversation = found[positions[-1]].conversation
    claims = {number[each]: _shown(found[each], conversation) for each in positions}
    numbered = {number[new]: [number[old] for old in olds] for new, olds in pairs.items()}
    return Reconcile(user, claims, numbered), positions


def _shown(each: CheckedClaim, conversation: str) -> ShownClaim:
    claim = each.claim
    return ShownClaim(
        text=each.text,
        values=each.values,
        kind=claim.kind,
        subject=claim.subject,
        key=claim.key,
        value=claim.value,
        scope=claim.scope or "",
        change=claim.change,
        asserted_by=each.asserted_by,
        day=each.said_at.date().isoformat() if each.said_at else None,
        is_new=each.conversation == conversation,
    )
