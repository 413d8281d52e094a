"""People's corrections and retractions. They are in the journal, so every rebuild obeys them."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from distill.journal import Entry
from distill.memory import Memory
from distill.steps.personal.checking import MAX_TEXT_CHARACTERS, CheckedClaim
from distill.steps.personal.consolidation import Card
from distill.steps.step import StepResult
from distill.text.values import Values, read_values
from distill.times import to_iso

ACTIONS = ("correct", "retract")
POLARITIES = ("like", "dislike")
CORRECTION = "correction"


def decisions_on(
    cards: Sequence[Card], journal: Sequence[Entry], result: StepResult
) -> dict[str, Entry]:
    """The latest entry about each card, by the card's id."""
    decisions = {}
    for entry in filter(is_usable, journal):
        named = memory_named(entry)
        for card in cards:
            if any(each.id == named or entry.id in each.entries for each in card.evidence):
                decisions[card.id] = entry
                result.records.append({"obeyed": entry.id})
    return decisions


def withdrawn(cards: Sequence[Card], decisions: dict[str, Entry]) -> set[str]:
    """The claims behind retracted cards, by id. What is said again afterwards counts."""
    return {
        each.id
        for card in cards
        if (entry := decisions.get(card.id)) and entry.action == "retract"
        for each in card.evidence
        if each.said_at is None or each.said_at <= entry.at or each is card.evidence[0]
    }


def reworded(claim: CheckedClaim, entry: Entry) -> CheckedClaim:
    text, values = _told(entry)
    value = str(entry.value.get("value") or values.said)[:MAX_TEXT_CHARACTERS]
    changes: dict[str, Any] = {"value": value, "sure": True}
    if claim.is_preference and entry.value.get("polarity") in POLARITIES:
        changes["kind"] = entry.value["polarity"]
    said = claim.claim.model_copy(update=changes)
    return replace(claim, claim=said, text=text, values=values, asserted_by=CORRECTION)


def correction_data(entry: Entry, was: str) -> dict[str, Any]:
    return {
        "asserted_by": CORRECTION,
        "correction": {"at": to_iso(entry.at), "was": was},
        "dates": _told(entry)[1].dates,
        "keys": [],
    }


def _corrected(memory: Memory, entry: Entry) -> Memory:
    data = memory.data | correction_data(entry, memory.text)
    if "polarity" in data and entry.value.get("polarity") in POLARITIES:
        data["polarity"] = entry.value["polarity"]
    return replace(memory, text=_told(entry)[0], data=data)


def _told(entry: Entry) -> tuple[str, Values]:
    return read_values(" ".join(entry.value["text"].split()), entry.at.date())


def obeying(
    memories: Sequence[Memory], journal: Sequence[Entry], result: StepResult
) -> list[Memory]:
    """Events or insights, less the retracted ones and with the corrected ones reworded."""
    kept = {each.id: each for each in memories}
    latest = {}
    for entry in filter(is_usable, journal):
        if (id_ := memory_named(entry)) in kept:
            latest[id_] = entry
            result.records.append({"obeyed": entry.id})
    for id_, entry in latest.items():
        if entry.action == "retract":
            del kept[id_]
            result.dropped["retracted"] += 1
        else:
            kept[id_] = _corrected(kept[id_], entry)
    return list(kept.values())


def report_unmatched(
    journal: Sequence[Entry], results: Sequence[StepResult], result: StepResult
) -> None:
    obeyed = {record.get("obeyed") for each in results for record in each.records}
    for entry in journal:
        if entry.id not in obeyed:
            fault = (
                "matches no memory"
                if is_usable(entry)
                else f'needs a "text" of 1 to {MAX_TEXT_CHARACTERS} characters in its "value"'
            )
            result.dropped["correction_unmatched"] += 1
            result.notes.append(f"Journal entry {entry.id} of user {entry.user!r} {fault}.")


def is_usable(entry: Entry) -> bool:
    text = entry.value.get("text")
    return entry.action == "retract" or (
        isinstance(text, str) and 0 < len(text.strip()) <= MAX_TEXT_CHARACTERS
    )


def memory_named(entry: Entry) -> str:
    return str(entry.target.get("memory") or "")
