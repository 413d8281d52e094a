"""The step that turns a user's conversations into cards and preferences."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any

from distill.analysts.jobs.read_cards import SELF
from distill.analysts.jobs.subjects import SUBJECTS
from distill.memory import Memory
from distill.steps.personal.checking import checked_claims
from distill.steps.personal.consolidation import Card, consolidate
from distill.steps.personal.corrections import corrected, decisions_on, withdrawn
from distill.steps.personal.habits import habits
from distill.steps.personal.importance import (
    faded,
    importance_of,
    is_boundary,
    is_lasting,
    latest_message_at,
)
from distill.steps.personal.known import values_record
from distill.steps.personal.reconciling import reconcile
from distill.steps.step import History, StepResult, Tools

MAX_SOURCES = 12
TRUST = ("assistant", "user", "tool")
"""Who may assert a fact, from the least to the most reliable."""


def distil_cards(history: History, tools: Tools) -> StepResult:
    result, settings, user = StepResult(), tools.settings.personal, history.user
    found = checked_claims(history, tools.analyst, result)
    relations = reconcile(user, found, tools, result)

    def replay(ignored: set[str]) -> list[Card]:
        cards = consolidate(found, relations, ignored)
        standing = [each for each in cards if not each.retracted]
        choices = [each for each in found if each.id not in ignored]
        return cards + habits(user, choices, standing, settings.habit_conversations)

    cards = replay(set())
    decisions = decisions_on(cards, history.journal, result)
    retracted = {each.id for each in cards if each.retracted}
    retracted |= {id_ for id_, entry in decisions.items() if entry.action == "retract"}
    if ignored := withdrawn(cards, decisions):
        cards = replay(ignored)  # what a retracted card had replaced holds again
    cards = [each for each in cards if not each.retracted and each.id not in retracted]
    merged = sum(len(each.evidence) - 1 for each in cards)
    result.dropped.update(
        {reason: n for reason, n in (("merged", merged), ("retracted", len(retracted))) if n}
    )
    now = latest_message_at(history)
    memories = [_memory(user, card, now) for card in cards]
    values = {card.id: card.wording.values for card in cards}
    for number, memory in enumerate(memories):
        if memory.id in decisions:
            memories[number], values[memory.id] = corrected(memory, decisions[memory.id])
    result.memories = faded(memories, settings, result)
    result.records += [values_record(each, values[each.id]) for each in result.memories]
    return result


def _memory(user: str, card: Card, now: datetime | None) -> Memory:
    wording = card.wording
    kind = "preference" if wording.is_preference else "card"
    cited = (card.evidence[0], wording, *reversed(card.evidence))
    return Memory(
        id=card.id,
        kind=kind,
        user=user,
        text=wording.text,
        status="superseded" if card.ended_by else "active",
        valid_from=card.valid_from,
        valid_to=card.valid_to,
        sources=list(dict.fromkeys(s for each in cited for s in each.sources))[:MAX_SOURCES],
        data=(_preference_data if wording.is_preference else _card_data)(card)
        | _common_data(card, now),
    )


def _card_data(card: Card) -> dict[str, Any]:
    claim = card.wording.claim
    category, subcategory = claim.subject.split(".")
    keys = [claim.key.replace("_", " "), SUBJECTS[claim.subject].gloss, claim.scope]
    keys += [card.wording.relationship] if card.wording.relationship != SELF else []
    return {
        "category": category,
        "subcategory": subcategory,
        "key": claim.key,
        "dates": card.wording.values.dates,
        "keys": [each for each in keys if each],
    }


def _preference_data(card: Card) -> dict[str, Any]:
    claim = card.wording.claim
    return {
        "polarity": claim.kind,
        "scope": claim.scope or None,
        "support": len({each.conversation for each in card.evidence}),
        "against": len(card.contrary),
        "keys": [f"{claim.kind}s {claim.value}", "preference"],
    }


def _common_data(card: Card, now: datetime | None) -> dict[str, Any]:
    wording, first, last = card.wording, card.evidence[0], card.evidence[-1]
    data = {
        "value": wording.claim.value,
        "person": wording.person,
        "relationship": wording.relationship,
        "backstory": wording.backstory,
        "asserted_by": max((each.asserted_by for each in card.evidence), key=TRUST.index),
        "importance": importance_of(card),
        "lasting": is_lasting(card),
        "boundary": is_boundary(card),
        "age_days": (now - last.said_at).days if now and last.said_at else None,
        "anchor": {
            "conversation": first.conversation,
            "message": first.sources[0].message_id,
            "start": first.span[0],
            "end": first.span[1],
        },
    }
    if card.successor:
        data["superseded_by"] = card.successor.id
    if conflicts := _standing(card.conflicts):
        data["conflicts"] = conflicts
    return data


def _standing(cards: Sequence[Card]) -> list[str]:
    return [each.id for each in cards if not each.ended_by and not each.retracted]
