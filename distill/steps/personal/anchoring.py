"""Finding the claims that journal entries are about, when the reader has changed since.

A card's id hashes where its quote starts, and another reader quotes other words. So an entry whose
id no longer exists is matched by its place in the messages.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from distill.analysts.jobs.read_cards import Claim
from distill.analysts.jobs.subjects import GENERAL, TASTE
from distill.conversation import Conversation, Message
from distill.journal import Entry
from distill.memory import memory_id
from distill.steps.personal.checking import CheckedClaim, claim_at, overlap, several_speak
from distill.steps.personal.consolidation import Card
from distill.steps.personal.corrections import is_usable, memory_named, reworded
from distill.steps.step import History
from distill.text.english.words import stems
from distill.text.stretch import Span
from distill.text.voices import read_message

KINDS = ("card", "preference")
MAX_LEAD_IN_WORDS = 2


class Place(NamedTuple):
    conversation: Conversation
    message: Message
    span: Span
    is_exact: bool
    """Otherwise only its start is known, and it runs to the end of that sentence."""


class Anchored(NamedTuple):
    moved: dict[str, CheckedClaim]
    """By its present id, each claim that an entry means under another, marked with that entry."""
    orphans: list[CheckedClaim]
    """A claim for each corrected card that the reader no longer makes."""


def anchored(read: Sequence[CheckedClaim], habits: Sequence[Card], history: History) -> Anchored:
    """Of the choices, only the first of a habit can be meant: the habit has its place."""
    firsts = {(habit.wording.message, habit.wording.span) for habit in habits}
    claims = [each for each in read if each.founds_a_card or (each.message, each.span) in firsts]
    present = {each.id: each for each in [*claims, *(habit.wording for habit in habits)]}
    entries = [
        each
        for each in filter(is_usable, history.journal)
        if memory_named(each).partition("-")[0] in (*KINDS, "")
    ]
    named = {memory_named(each) for each in entries}
    places = {e.id: place for e in entries if (place := _anchor(e, history))}
    lost = {memory_named(each) for each in entries if each.id not in places} - {"", *present}
    recovered = _recovered(lost, history)
    found = Anchored({}, [])
    orphans: dict[str, CheckedClaim] = {}
    for entry in entries:
        id_ = memory_named(entry)
        place = places.get(entry.id) or recovered.get(id_)
        if place is None or _is_unmoved(present.get(id_), entry, place):
            continue
        meant = _meant(claims, entry, place)
        for claim in meant:
            marked = found.moved.get(claim.id, claim)
            # A corrected card keeps the id that the app knows, and that an erasure looks for.
            may_rename = entry.action == "correct" and id_ and marked.id not in named
            renamed = id_ if may_rename and claim.founds_a_card else marked.id
            found.moved[claim.id] = replace(marked, id=renamed, entries=(*marked.entries, entry.id))
        if not meant and entry.action == "correct":
            orphan = _orphan(entry, place, history)
            orphans[orphan.id] = orphan
    found.orphans.extend(orphans.values())
    return found


def _is_unmoved(same_id: CheckedClaim | None, entry: Entry, place: Place) -> bool:
    """A retracted quote may have become two claims, of which the first has kept the id."""
    return same_id is not None and (entry.action == "correct" or same_id.span == place.span)


def _anchor(entry: Entry, history: History) -> Place | None:
    target = entry.target
    cited = target.get("conversation"), target.get("message")
    for conversation in (each for each in history.conversations if each.id == cited[0]):
        for message in (each for each in conversation.messages if each.id == cited[1]):
            start, end = target.get("start", 0), target.get("end", len(message.content))
            is_span = isinstance(start, int) and isinstance(end, int) and 0 <= start < end
            if is_span and message.content[start:end].strip():
                return Place(conversation, message, Span(start, end), is_exact=True)
    return None


def _recovered(ids: set[str], history: History) -> dict[str, Place]:
    """Where the quote behind each id starts, found by hashing every start that it can have had."""
    wanted = {id_.partition("-")[2] for id_ in ids}
    places: dict[str, Place] = {}
    for conversation, message in _users_messages_first(history):
        if not wanted:
            break
        for start in _word_starts(message.content):
            digest = memory_id("", history.user, conversation.id, message.id, start)[1:]
            if digest in wanted:
                wanted.remove(digest)
                ends = (each.span.end for each in read_message(message).sentences)
                end = next((each for each in ends if each > start), len(message.content))
                place = Place(conversation, message, Span(start, end), is_exact=False)
                places |= {f"{kind}-{digest}": place for kind in KINDS}
    return places


def _users_messages_first(history: History) -> list[tuple[Conversation, Message]]:
    said = ((c, m) for c in history.conversations for m in c.messages if m.role != "system")
    return sorted(said, key=lambda each: each[1].role != "user")


def _word_starts(text: str) -> Iterator[int]:
    """In a script without spaces, a word may start anywhere."""
    for at, (before, character) in enumerate(zip(f" {text}", text, strict=False)):
        if not character.isspace() and not (before.isascii() and before.isalnum()):
            yield at


def _meant(claims: Sequence[CheckedClaim], entry: Entry, place: Place) -> list[CheckedClaim]:
    """A retraction takes all that quote the place, and a correction the one that fits best."""
    cited = place.conversation.id, place.message.id
    told = stems(entry.value["text"]) if entry.action == "correct" else frozenset()
    there = [each for each in claims if each.message == cited and _fits(each, place, told)]
    was_preference = memory_named(entry).startswith("preference")

    def fit(claim: CheckedClaim) -> tuple[bool, int, int]:
        is_alike = (claim.claim.kind != "fact") == was_preference
        return is_alike, len(told & claim.values.stems), -abs(claim.span.start - place.span.start)

    best = sorted(there, key=fit, reverse=True)
    return best if entry.action == "retract" and place.is_exact else best[:1]


def _fits(claim: CheckedClaim, place: Place, told: frozenset[str]) -> bool:
    (start, end), (first, last) = claim.span, place.span
    shared = overlap(claim.span, place.span)
    if place.is_exact:
        return 2 * shared > min(end - start, last - first)
    # A later clause of the sentence is another fact, unless only a lead-in comes before it.
    skipped = place.message.content[first:start]
    is_lead_in = not stems(skipped) or len(skipped.split()) <= MAX_LEAD_IN_WORDS
    is_the_topic = bool(told & (claim.values.stems - stems(claim.person)))
    return shared > 0 and (is_lead_in or is_the_topic)


def _orphan(entry: Entry, place: Place, history: History) -> CheckedClaim:
    conversation, message, span, _ = place
    polarity = entry.value.get("polarity")
    is_taste = polarity in ("like", "dislike")
    claim = Claim(
        message=0,
        quote=message.content[slice(*span)],
        kind=polarity if polarity in ("like", "dislike") else "fact",
        text=entry.value["text"],
        subject=TASTE if is_taste else GENERAL,
        key="",
        value="",
    )
    made = reworded(claim_at(claim, conversation, message, span, several_speak(history)), entry)
    return replace(made, id=memory_named(entry) or made.id, entries=(entry.id,))
