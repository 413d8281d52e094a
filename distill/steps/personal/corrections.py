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


def decisions_on(
    cards: Sequence[Card], journal: Sequence[Entry], result: StepResult
) -> dict[str, Entry]:
    """The latest entry about each card, by the card's id."""
    decisions = {}
    for entry in filter(_is_usable, journal):
        for card in _meant(cards, entry.target):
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


def corrected(memory: Memory, entry: Entry) -> tuple[Memory, Values]:
    text = " ".join(entry.value["text"].split())
    dated, values = read_values(text, entry.at.date())
    data = memory.data | {
        "asserted_by": "correction",
        "correction": {"at": to_iso(entry.at), "was": memory.text},
        "dates": values.dates,
        "keys": [],
    }
    if "value" in data:
        data["value"] = str(entry.value.get("value") or text)[:MAX_TEXT_CHARACTERS]
    if "polarity" in data and entry.value.get("polarity") in ("like", "dislike"):
        data["polarity"] = entry.value["polarity"]
        data["boundary"] = data["polarity"] == "dislike"
    return replace(memory, text=dated, data=data), values


def obeying(
    memories: Sequence[Memory], journal: Sequence[Entry], result: StepResult
) -> list[Memory]:
    """Events or insights, less the retracted ones and with the corrected ones reworded."""
    kept = {each.id: each for each in memories}
    latest = {}
    for entry in filter(_is_usable, journal):
        if (id_ := str(entry.target.get("memory"))) in kept:
            latest[id_] = entry
            result.records.append({"obeyed": entry.id})
    for id_, entry in latest.items():
        if entry.action == "retract":
            del kept[id_]
            result.dropped["retracted"] += 1
        else:
            kept[id_], _ = corrected(kept[id_], entry)
    return list(kept.values())


def report_unmatched(
    journal: Sequence[Entry], results: Sequence[StepResult], result: StepResult
) -> None:
    obeyed = {record.get("obeyed") for each in results for record in each.records}
    for entry in journal:
        if entry.id not in obeyed:
            fault = (
                "matches no memory"
                if _is_usable(entry)
                else f'needs a "text" of 1 to {MAX_TEXT_CHARACTERS} characters in its "value"'
            )
            result.dropped["correction_unmatched"] += 1
            result.notes.append(f"Journal entry {entry.id} of user {entry.user!r} {fault}.")


def _is_usable(entry: Entry) -> bool:
    text = entry.value.get("text")
    return entry.action == "retract" or (
        isinstance(text, str) and 0 < len(text.strip()) <= MAX_TEXT_CHARACTERS
    )


def _meant(cards: Sequence[Card], target: dict[str, Any]) -> list[Card]:
    """By id, or failing that by the quoted span: another analyst quotes other words."""
    id_ = str(target.get("memory") or "")
    by_id = [card for card in cards if any(each.id == id_ for each in card.evidence)]
    return by_id or [
        card
        for card in cards
        if card.id.startswith(id_.partition("-")[0])
        and any(_overlaps(each, target) for each in card.evidence)
    ]


def _overlaps(claim: CheckedClaim, target: dict[str, Any]) -> bool:
    source, (start, end) = claim.sources[0], claim.span
    if (target.get("conversation"), target.get("message")) != (
        source.conversation_id,
        source.message_id,
    ):
        return False
    first, last = target.get("start", start), target.get("end", end)
    if not (isinstance(first, int) and isinstance(last, int)):
        return False
    return 2 * (min(end, last) - max(start, first)) > min(end - start, last - first)
