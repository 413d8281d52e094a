"""Reading what an assistant or a tool issued: references, bookings, amounts and promises."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

from distill.analysts.jobs.read_cards import Claim, Turn
from distill.analysts.local.read_cards.answers import last_question, topic_of
from distill.analysts.local.read_cards.classifier import Odds, classifier
from distill.analysts.local.read_cards.clauses import own_sentences, trimmed
from distill.analysts.local.read_cards.filing import subject_for
from distill.analysts.local.read_cards.firms import is_greeting
from distill.analysts.local.read_cards.frames import announces_update, change_in, key_and_value
from distill.analysts.local.read_cards.people import ONESELF, Cast
from distill.analysts.local.read_cards.third_person import THE_USER, as_sentence, retold
from distill.text.dates import mentions_date
from distill.text.english.grammar import has_finite_verb, is_imperative
from distill.text.english.words import stems
from distill.text.figures import codes, figures
from distill.text.names import name_stems

MIN_ODDS = 0.6
MIN_ODDS_AT_A_FIRM = 0.4
MIN_ODDS_OF_AN_ANSWER = 0.12
"""What a firm's agent answers to a question about the user's affairs is seldom general advice."""
MAX_FRAGMENT_WORDS = 7
MAX_TOOL_FIELDS = 10
MAX_FIELD_CHARACTERS = 40
_ADDRESSES_USER = re.compile(r"\b(?:you|your)\b", re.I)
_DONE = re.compile(
    r"\b(?:(?:I|we)(?:'ve| have)|is|are|been|^) ?(?:now |all )?(?:booked|confirmed|reserved"
    r"|scheduled"
    r"|ordered|cancell?ed|filed|opened|issued|refunded|arranged)\b",
    re.I,
)
_REFERENCE = re.compile(r"\b(?:reference|booking|ticket|case|order)\b[\w ]{0,12} [A-Z]+-?\d{3}")
_HEDGED = re.compile(r"\b(?:suspects?|might|maybe|perhaps|probably|typically|usually)\b", re.I)
_CONDITIONAL = re.compile(r"\b(?:if|would|could|can|should)\b", re.I)
_TITLED_NAME = re.compile(r", (?:Mr|Mrs|Ms|Miss)\.? [A-Z]\w+(?=[,.!]|$)")
_AGREES = re.compile(
    r"(?:yes|yeah|yep|correct|right|exactly|that's (?:right|correct|him|her))\b", re.I
)
_TAG = re.compile(r",? (?:is that )?(?:correct|right)$", re.I)
_OPENS_A_QUESTION = re.compile(
    r"(?:wh|how|any|is |are |do|did|can|could|would|will|shall|should|ha[sv]|may|w(?:as|ere) )",
    re.I,
)


@dataclass(frozen=True)
class Desk:
    """Who is answering the user."""

    cast: Cast
    is_service: bool = False
    firm: str | None = None
    errand: str | None = None
    """What the user last asked to have done, which a bare "the reference is …" is for."""


def read_issued(turn: Turn, before: str, after: str, desk: Desk) -> Iterator[Claim]:
    """`before` and `after` are the user's messages on either side."""
    asked = last_question(before)
    if any(map(_DONE.search, own_sentences(turn.text))) or _REFERENCE.search(turn.text):
        desk = replace(desk, is_service=True)  # whoever books something speaks from the booking
    stated = [
        (number, quote)
        for number, sentence in enumerate(own_sentences(turn.text))
        if (quote := _asserted(sentence, after)) and _is_specific(quote, desk)
    ]
    readings = classifier("replies")([f"{quote}." for _, quote in stated])
    for (number, quote), odds in zip(stated, readings, strict=True):
        answers = asked if number == 0 or len(stated) == 1 else None
        is_anchored = (
            name_stems(quote) or codes(quote) or topic_of(answers or "") or announces_update(quote)
        )
        if (is_anchored or len(stems(quote)) >= 2) and _is_record(quote, odds, desk, answers):
            yield _claim(turn, quote, answers, desk)


def _asserted(sentence: str, reply: str) -> str | None:
    """A statement, or a detail that was read back and that the user then agreed to."""
    quote = trimmed(sentence)
    if is_greeting(sentence):
        return None
    if not sentence.endswith("?"):
        return quote
    is_read_back = _AGREES.match(reply) and not _OPENS_A_QUESTION.match(quote)
    return _TAG.sub("", quote) if is_read_back else None


def _is_record(quote: str, odds: Odds, desk: Desk, answers: str | None) -> bool:
    if odds["echo"] + odds["guess"] >= 0.5 or _HEDGED.search(quote):
        return False
    if _DONE.search(quote) or (codes(quote) and odds["advice"] < MIN_ODDS):
        return True
    if not desk.is_service:
        return odds["record"] >= MIN_ODDS
    if " or " in quote and odds["offer"] > odds["record"]:
        return False
    if figures(quote) and announces_update(quote) and not _CONDITIONAL.search(quote):
        return True
    if answers and (figures(quote) or not has_finite_verb(quote)) and not is_imperative(quote):
        is_fragment = len(quote.split()) <= MAX_FRAGMENT_WORDS and figures(quote)
        return bool(is_fragment) or odds["record"] >= MIN_ODDS_OF_AN_ANSWER
    return odds["record"] >= MIN_ODDS_AT_A_FIRM


def read_tool_result(turn: Turn) -> Iterator[Claim]:
    """A record with an identifier is a fact. A list of search results is not."""
    try:
        record = json.loads(turn.text)
    except (ValueError, RecursionError):
        yield from read_issued(turn, "", "", Desk(Cast(()), is_service=True))
        return
    fields = (
        dict(_fields(record, depth=2))
        if isinstance(record, dict) and not record.get("error")
        else {}
    )
    reference = next(
        ((name, value) for name, value in fields.items() if codes(value) and value in turn.text),
        None,
    )
    if reference:
        shown = dict([reference, *list(fields.items())[:MAX_TOOL_FIELDS]])
        listed = ", ".join(f"{name} {value}" for name, value in shown.items())
        yield Claim(
            message=turn.number,
            quote=reference[1],
            kind="fact",
            text=as_sentence(f"on record for the user: {listed}"[:500]),
            subject=subject_for(f"my {listed}"),
            key=reference[0],
            value=reference[1],
        )


def _fields(record: dict[str, Any], depth: int) -> Iterator[tuple[str, str]]:
    for name, value in record.items():
        if isinstance(value, dict) and depth > 1:
            yield from _fields(value, depth - 1)
        elif isinstance(value, str | int | float) and 0 < len(str(value)) <= MAX_FIELD_CHARACTERS:
            yield name.replace("_", " "), str(value)


def _is_specific(sentence: str, desk: Desk) -> bool:
    sentence = _TITLED_NAME.sub("", sentence)
    has_detail = figures(sentence) or name_stems(sentence) or mentions_date(sentence)
    is_theirs = codes(sentence) or _ADDRESSES_USER.search(sentence) or _DONE.search(sentence)
    is_promise = " will " in sentence and mentions_date(sentence)
    return bool(has_detail and (desk.is_service or is_theirs or is_promise))


def _claim(turn: Turn, quote: str, asked: str | None, desk: Desk) -> Claim:
    said = re.sub(r"^I see (?:that |here )?", "", _TITLED_NAME.sub("", quote.replace("’", "'")))
    is_to_user = _ADDRESSES_USER.search(said)
    person = ONESELF if is_to_user else desk.cast.owner_of(f"{said} {asked or ''}")
    text = retold(said, desk.firm or "the assistant", THE_USER)
    as_user = re.sub(r"\b[Yy]ou\b", "I", re.sub(r"\b[Yy]our\b", "my", said))
    key, value = key_and_value(as_user)
    topic = topic_of(asked or "")
    if topic and not stems(topic) <= stems(said):
        key, text, as_user = key or topic, f"{topic}: {text}", f"{topic}: {as_user}"
    is_bare = codes(said) and not (name_stems(said) or topic or desk.firm) and len(stems(said)) <= 3
    if is_bare and desk.errand:
        text, as_user = f'{text}, for "{desk.errand}"', f"{as_user}, for {desk.errand}"
    elif person != ONESELF and (person.name or person.relationship).split()[0] not in text:
        text = _naming(person.name or person.called(THE_USER), text)
    elif desk.firm and codes(said) and desk.firm not in text:
        text = f"{text} ({desk.firm})"
    subject = subject_for(as_user)
    return Claim(
        message=turn.number,
        quote=quote,
        kind="fact",
        text=as_sentence(text),
        subject=subject,
        key=key or subject.split(".")[1],
        value=value,
        person=person.name,
        relationship=person.relationship,
        scope=" ".join(filter(None, (asked, desk.firm))) or None,
        change=change_in(said, f"{asked or ''} {said}", said),
    )


def _naming(who: str, text: str) -> str:
    """The text with its first "he" or "her" spelt out, or else with the name after it."""
    owner = re.compile(r"\b(?:(?P<owner>his|her(?= [a-z]{4}))|she|he|him|her)\b(?!')", re.I)
    named, count = owner.subn(lambda m: f"{who}'s" if m["owner"] else who, text, count=1)
    return named if count else f"{text} ({who})"
