"""Reading what an assistant or a tool issued: references, bookings, amounts and promises."""

import json
import re
from collections.abc import Iterator
from typing import Any

from distill.steps.personal.claims import Claim, Turn
from distill.steps.personal.grammar import has_verb
from distill.steps.personal.local.classifier import classifier
from distill.steps.personal.local.clauses import own_sentences, trimmed
from distill.steps.personal.local.frames import change_in, key_and_value
from distill.steps.personal.local.voice import THE_USER, as_sentence, retold
from distill.steps.personal.words import CALENDAR_WORDS, codes, figures, names, stems, words

MIN_ODDS = 0.6
MIN_ODDS_AT_A_FIRM = 0.35
"""A firm's agent reads from the user's records, where a general assistant recites what it knows."""
MAX_TOOL_FIELDS = 10
MAX_FIELD_CHARACTERS = 40
_FIRM = re.compile(
    r"(?:(?:I'm|I am|[Tt]his is|[Ii]t's) (?:Dr\. )?[A-Z]\w+(?: [A-Z]\w+)?,? (?:from|at|with)|[Ww]elcome to|for (?:calling|contacting|choosing)"
    r"|[Yy]ou've reached) (?:the )?([A-Z][\w'&-]*(?: (?:& |of )?[A-Z][\w'&-]*){0,4})"
)
_ADDRESSES_USER = re.compile(
    r"\b(?:you|your|I've|I have|booked|confirmed|reserved|scheduled)\b", re.I
)
_TITLED_NAME = re.compile(r",? (?:Mr|Mrs|Ms|Miss)\.? [A-Z]\w+")


def firm_card(turn: Turn) -> Claim | None:
    """The firm that the assistant speaks for, if it says so."""
    firm = _FIRM.search(turn.text)
    if not firm:
        return None
    return Claim(
        message=turn.number,
        quote=firm[0],
        kind="fact",
        text=f"The user has dealt with {firm[1]}.",
        subject="people.contact",
        key=firm[1],
        value=firm[1],
    )


def read_issued(turn: Turn, asked: str | None, firm: str | None) -> Iterator[Claim]:
    """`asked` is what the user has just said."""
    stated = [
        (s, trimmed(s))
        for s in own_sentences(turn.text)
        if not s.endswith("?") and not _FIRM.search(s)
    ]
    stated = [(sentence, quote) for sentence, quote in stated if _is_specific(quote, firm)]
    for (sentence, quote), odds in zip(
        stated, classifier("replies")([s for s, _ in stated]), strict=True
    ):
        is_reference = codes(quote) and odds["advice"] + odds["offer"] + odds["echo"] < MIN_ODDS
        if is_reference or odds["record"] >= (MIN_ODDS_AT_A_FIRM if firm else MIN_ODDS):
            yield _claim(turn, sentence, quote, asked, firm)


def read_tool_result(turn: Turn) -> Iterator[Claim]:
    """A record with an identifier is a fact. A list of search results is not."""
    try:
        record = json.loads(turn.text)
    except (ValueError, RecursionError):
        yield from read_issued(turn, None, None)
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
            subject=classifier("subjects").label(f"my {listed}"),
            key=reference[0],
            value=reference[1],
        )


def _fields(record: dict[str, Any], depth: int) -> Iterator[tuple[str, str]]:
    for name, value in record.items():
        if isinstance(value, dict) and depth > 1:
            yield from _fields(value, depth - 1)
        elif isinstance(value, str | int | float) and 0 < len(str(value)) <= MAX_FIELD_CHARACTERS:
            yield name.replace("_", " "), str(value)


def _is_specific(sentence: str, firm: str | None) -> bool:
    sentence = _TITLED_NAME.sub("", sentence)
    is_dated = CALENDAR_WORDS.intersection(word.lower() for word in words(sentence))
    has_detail = figures(sentence) or names(sentence) or is_dated
    is_theirs = firm or codes(sentence) or _ADDRESSES_USER.search(sentence)
    return bool(has_detail and is_theirs and (stems(sentence) or figures(sentence)))


def _claim(turn: Turn, sentence: str, quote: str, asked: str | None, firm: str | None) -> Claim:
    said = _TITLED_NAME.sub("", quote)
    text = retold(said, firm or "the assistant", THE_USER)
    as_user = re.sub(r"\b[Yy]ou\b", "I", re.sub(r"\b[Yy]our\b", "my", said))
    key, value = key_and_value(as_user)
    leans_on_question = (
        re.match(r"(?:it|that|this|they|those)\b", said, re.I)
        or not has_verb(said)
        or not stems(said)
    )
    topic = re.search(r"\b(?:my|our|the) ((?:[\w'-]+ ){0,3}[\w'-]+)\?$", asked or "")
    if (
        topic
        and (leans_on_question or not stems(topic[1]) & stems(said))
        and turn.text.find(sentence) < 20
    ):
        key = key or topic[1]
        text = f"{topic[1]}: {text}"
    if firm and codes(said) and firm not in text:
        text = f"{text} ({firm})"
    subject = classifier("subjects").label(as_user)
    return Claim(
        message=turn.number,
        quote=quote,
        kind="fact",
        text=as_sentence(text),
        subject=subject,
        key=key or subject.split(".")[1],
        value=value,
        scope=asked if asked and asked.endswith("?") else None,
        change=change_in(said, sentence, sentence),
    )
