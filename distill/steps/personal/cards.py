"""The step that turns a user's conversations into cards and preferences."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any

from distill.analysts.jobs.read_cards import SELF
from distill.analysts.jobs.subjects import SUBJECTS
from distill.memory import Memory
from distill.steps.personal.consolidation import Belief, consolidate
from distill.steps.personal.corrections import corrected, decisions_on, withdrawn
from distill.steps.personal.habits import habits
from distill.steps.personal.importance import (
    faded,
    importance_of,
    is_boundary,
    is_lasting,
    latest_message_at,
)
from distill.steps.personal.observations import observe
from distill.steps.personal.reconciling import reconcile
from distill.steps.step import History, StepResult, Tools

MAX_SOURCES = 12
TRUST = ("assistant", "user", "tool")
"""Who may assert a fact, from the least to the most reliable."""


def distil_cards(history: History, tools: Tools) -> StepResult:
    result, settings, user = StepResult(), tools.settings.personal, history.user
    found = observe(history, tools.analyst, result)
    relations = reconcile(user, found, tools, result)

    def believe(ignored: set[str]) -> list[Belief]:
        beliefs = consolidate(found, relations, ignored)
        standing = [each for each in beliefs if not each.retracted]
        choices = [each for each in found if each.id not in ignored]
        return beliefs + habits(user, choices, standing, settings.habit_conversations)

    beliefs = believe(set())
    decisions = decisions_on(beliefs, history.journal, result)
    retracted = {each.id for each in beliefs if each.retracted}
    retracted |= {id_ for id_, entry in decisions.items() if entry.action == "retract"}
    if ignored := withdrawn(beliefs, decisions):
        beliefs = believe(ignored)  # what a retracted card had replaced holds again
    beliefs = [each for each in beliefs if not each.retracted and each.id not in retracted]
    merged = sum(len(each.evidence) - 1 for each in beliefs)
    result.dropped.update(
        {reason: n for reason, n in (("merged", merged), ("retracted", len(retracted))) if n}
    )
    now = latest_message_at(history)
    memories = [_memory(user, belief, now) for belief in beliefs]
    memories = [corrected(m, decisions[m.id]) if m.id in decisions else m for m in memories]
    result.memories = faded(memories, settings, result)
    return result


def _memory(user: str, belief: Belief, now: datetime | None) -> Memory:
    wording = belief.wording
    kind = "preference" if wording.is_preference else "card"
    cited = (belief.evidence[0], wording, *reversed(belief.evidence))
    return Memory(
        id=belief.id,
        kind=kind,
        user=user,
        text=wording.text,
        status="superseded" if belief.ended_by else "active",
        valid_from=belief.valid_from,
        valid_to=belief.valid_to,
        sources=list(dict.fromkeys(s for each in cited for s in each.sources))[:MAX_SOURCES],
        data=(_preference_data if wording.is_preference else _card_data)(belief)
        | _common_data(belief, now),
    )


def _card_data(belief: Belief) -> dict[str, Any]:
    claim = belief.wording.claim
    category, subcategory = claim.subject.split(".")
    keys = [claim.key.replace("_", " "), SUBJECTS[claim.subject].gloss, claim.scope]
    keys += [belief.wording.relationship] if belief.wording.relationship != SELF else []
    return {
        "category": category,
        "subcategory": subcategory,
        "key": claim.key,
        "dates": belief.wording.dates,
        "keys": [each for each in keys if each],
    }


def _preference_data(belief: Belief) -> dict[str, Any]:
    claim = belief.wording.claim
    return {
        "polarity": claim.kind,
        "scope": claim.scope or None,
        "support": len({each.conversation for each in belief.evidence}),
        "against": len(belief.contrary),
        "keys": [f"{claim.kind}s {claim.value}", "preference"],
    }


def _common_data(belief: Belief, now: datetime | None) -> dict[str, Any]:
    wording, first, last = belief.wording, belief.evidence[0], belief.evidence[-1]
    data = {
        "value": wording.claim.value,
        "person": wording.person,
        "relationship": wording.relationship,
        "backstory": wording.backstory,
        "asserted_by": max((each.asserted_by for each in belief.evidence), key=TRUST.index),
        "importance": importance_of(belief),
        "lasting": is_lasting(belief),
        "boundary": is_boundary(belief),
        "age_days": (now - last.said_at).days if now and last.said_at else None,
        "anchor": {
            "conversation": first.conversation,
            "message": first.sources[0].message_id,
            "start": first.span[0],
            "end": first.span[1],
        },
    }
    if belief.successor:
        data["superseded_by"] = belief.successor.id
    if conflicts := _standing(belief.conflicts):
        data["conflicts"] = conflicts
    return data


def _standing(beliefs: Sequence[Belief]) -> list[str]:
    return [each.id for each in beliefs if not each.ended_by and not each.retracted]
