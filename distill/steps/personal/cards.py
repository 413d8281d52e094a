"""The step that turns a user's conversations into cards and preferences."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import datetime
from typing import Any

from distill.analysts.jobs.subjects import SUBJECTS
from distill.config.card_schema import CardField
from distill.journal import Entry
from distill.memory import Memory
from distill.steps.personal import fields
from distill.steps.personal.anchoring import anchored
from distill.steps.personal.checking import CheckedClaim, checked_claims, in_time_order
from distill.steps.personal.consolidation import Card, consolidate, with_repeated_complaints
from distill.steps.personal.corrections import (
    CORRECTION,
    correction_data,
    decisions_on,
    reworded,
    withdrawn,
)
from distill.steps.personal.habits import habits
from distill.steps.personal.importance import (
    age_days,
    has_expired,
    importance_of,
    is_lasting,
    latest_message_at,
)
from distill.steps.personal.known import values_record
from distill.steps.personal.profile import profile
from distill.steps.personal.reconciling import reconcile
from distill.steps.personal.screening import screened
from distill.steps.step import History, StepResult, Tools
from distill.wording import label

MAX_SOURCES = 12
TRUST = ("assistant", "user", "tool", CORRECTION)
"""Who may assert a fact, from the least to the most reliable."""


def distil_cards(history: History, tools: Tools) -> StepResult:
    result, settings = StepResult(), tools.settings.personal
    if settings.guidance and not tools.settings.chat:
        result.notes.append(
            "`guidance` under [personal] has no effect without [chat]: the local analyst obeys "
            "only `fields` and `never_keep`."
        )
    cards, decisions = _cards(history, _claims(history, tools, result), tools, result)
    corrections = {
        card.id: _correct(card, decisions[card.id], settings.card_schema.fields, result)
        for card in cards
        if card.id in decisions
    }
    now = latest_message_at(history)
    lines = {line.card.id: line for line in profile(cards, settings, now)}
    for card in cards:
        memory, line = _memory(history.user, card, now), lines.get(card.id)
        standing = {"resident": bool(line), "boundary": bool(line and line.is_boundary)}
        memory = replace(memory, data=memory.data | standing | corrections.get(card.id, {}))
        if has_expired(memory, settings.expire_trivia_days):
            result.dropped["trivia_expired"] += 1
        else:
            result.memories.append(memory)
            result.records.append(values_record(memory, card.wording.values))
    return result


def _claims(history: History, tools: Tools, result: StepResult) -> list[CheckedClaim]:
    """What was said and may be kept, filed under the app's fields and tied to the journal."""
    user, settings = history.user, tools.settings.personal
    # The local reader takes no hints, and would only read everything again.
    hints = settings.card_schema if tools.settings.chat else None
    read = checked_claims(history, tools.analyst, result, hints)
    allowed = screened(user, read, tools, result)
    found = fields.filed(user, allowed, tools, result)
    if not history.journal:
        return found
    kept = {each.id for each in allowed}
    barred = [each for each in read if each.id not in kept]  # a correction must not bring one back
    usual = habits(user, found, [], settings.habit_conversations)
    moved, orphans = anchored([*found, *barred], usual, history)
    orphans = fields.filed(user, screened(user, orphans, tools, result), tools, result)
    return in_time_order([*(moved.get(each.id, each) for each in found), *orphans])


def _cards(
    history: History, found: Sequence[CheckedClaim], tools: Tools, result: StepResult
) -> tuple[list[Card], dict[str, Entry]]:
    """Those that nobody has retracted, and the latest journal entry about each."""
    settings, user = tools.settings.personal, history.user
    judged = with_repeated_complaints(found, reconcile(user, found, tools, result))
    relations = fields.with_field_relations(found, judged, settings.card_schema.fields)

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
    return cards, decisions


def _correct(
    card: Card, entry: Entry, declared: Mapping[str, CardField], result: StepResult
) -> dict[str, Any]:
    """Reword the card. Returns what its memory says of the correction."""
    wording = card.wording
    was = wording.claim.quote if wording.asserted_by == CORRECTION else wording.text
    card.wording = reworded(wording, entry)
    if card.filed:
        name, value = card.filed.field, entry.value.get("value")
        given = None if value in (None, "") else str(value)
        card.filed = fields.refiled(name, declared[name], given, card.wording.values)
        if not card.filed:
            result.notes.append(
                f"Journal entry {entry.id} of user {entry.user!r} gives no value that fits the "
                f"field {name!r}, so its card has left that field."
            )
    return correction_data(entry, was)


def _memory(user: str, card: Card, now: datetime | None) -> Memory:
    wording = card.wording
    is_preference = wording.is_preference and not card.filed
    cited = (card.evidence[0], wording, *reversed(card.evidence))
    return Memory(
        id=card.id,
        kind="preference" if is_preference else "card",
        user=user,
        text=wording.text,
        status="superseded" if card.ended_by else "active",
        valid_from=card.valid_from,
        valid_to=card.valid_to,
        sources=list(dict.fromkeys(s for each in cited for s in each.sources))[:MAX_SOURCES],
        data=_common_data(card, now) | (_preference_data if is_preference else _card_data)(card),
    )


def _card_data(card: Card) -> dict[str, Any]:
    claim = card.wording.claim
    category, subcategory = claim.subject.split(".")
    keys = [claim.key.replace("_", " "), SUBJECTS[claim.subject].gloss, claim.scope]
    keys += [card.wording.relationship] if not card.wording.is_own else []
    data: dict[str, Any] = {
        "category": category,
        "subcategory": subcategory,
        "key": claim.key,
        "dates": card.wording.values.dates,
        "keys": [each for each in keys if each],
    }
    if card.filed:
        name, value = card.filed
        data |= {"category": fields.CATEGORY, "subcategory": name, "key": name, "value": value}
        data |= {"subject": claim.subject, "keys": [*data["keys"], label(name)]}
    return data


def _preference_data(card: Card) -> dict[str, Any]:
    claim = card.wording.claim
    return {
        "polarity": claim.kind,
        "scope": claim.scope or None,
        "support": len(card.conversations),
        "against": len(card.contrary),
        "keys": [f"{claim.kind}s {claim.value}", "preference"],
    }


def _common_data(card: Card, now: datetime | None) -> dict[str, Any]:
    wording, first = card.wording, card.evidence[0]
    data = {
        "value": wording.claim.value,
        "person": wording.person,
        "relationship": wording.relationship,
        "backstory": wording.backstory,
        "asserted_by": max((each.asserted_by for each in card.evidence), key=TRUST.index),
        "importance": importance_of(card),
        "lasting": is_lasting(card),
        "age_days": age_days(card, now),
        "anchor": {
            "conversation": first.conversation,
            "message": first.sources[0].message_id,
            "start": first.span[0],
            "end": first.span[1],
        },
    }
    if card.successor:
        data["superseded_by"] = card.successor.id
    if conflicts := card.standing_conflicts:
        data["conflicts"] = [each.id for each in conflicts]
    return data
