"""Bare answers, which mean nothing without the question before them."""

import re

from distill.steps.personal.grammar import AUXILIARIES
from distill.steps.personal.local.clauses import own_sentences, trimmed
from distill.steps.personal.words import is_content, words

MAX_LABEL_WORDS = 7
_LEAD_IN = re.compile(
    r"^(?:(?:first|now|next|finally|lastly|then|just|and|also|please|how about|what about)\b,? )+",
    re.I,
)
_ASKS_FOR = re.compile(
    r"(?:\b(?:what|who|when|where)(?:'s| is| are| was| were| would be)|\b(?:have|get|take|provide|confirm|verify|need|with"
    r"|give me|tell me|share|spell|read me))(?: please)? (?:your|the|an?|(?=his |her |[A-Z]\w+'s )) ?(.+)",
    re.I,
)
_WHICH = re.compile(r"\b(?:which|what)(?: kind of| type of| sort of)? (.+)", re.I)
_LEANS_ON_QUESTION = re.compile(
    r"^(?:it'?s|it is|it was|that'?s|that is|that would be|that'll be|they're|this is) ", re.I
)


def last_question(message: str) -> str | None:
    """What the assistant asked, or asked to be given."""
    asked = [
        s
        for s in own_sentences(message)
        if s.endswith("?") or re.search(r"\b(?:need|provide|enter|confirm) your\b", s)
    ]
    return _LEAD_IN.sub("", trimmed(asked[-1].replace("’", "'"))) or None if asked else None


def label_asked_for(question: str) -> str | None:
    """ "Could I have your date of birth?" asks for a date of birth."""
    question = re.sub(r",? (?:please|for me|for you|again)$", "", question)
    said = [word.lower() for word in words(question)]
    if asked := _ASKS_FOR.search(question):
        label = asked[1]
    elif which := _WHICH.search(question):
        label = re.split(rf"\b(?:{'|'.join(sorted(AUXILIARIES))})\b", which[1])[0]
    elif (
        said
        and not AUXILIARIES.intersection(said)
        and said[0] not in ("how", "why", "where", "when", "who", "want", "in")
    ):
        label = re.sub(r"^(?:your|the|any|an?) ", "", question, flags=re.I)
    else:
        return None
    label = re.split(r"[,;:(]| - | (?:so|to|that|you|we|i) ", label, flags=re.I)[0].strip()
    if (
        not any(map(is_content, words(label)))
        or len(label.split()) > MAX_LABEL_WORDS
        or " or " in label
    ):
        return None
    return (
        label if label[:2].isupper() or "'s" in label.split()[0] else label[0].lower() + label[1:]
    )


def bare_answer(clause: str) -> str:
    return _LEANS_ON_QUESTION.sub("", clause)
