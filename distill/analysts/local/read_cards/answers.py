"""Bare answers, which mean nothing without the question before them."""

import re
from itertools import dropwhile, takewhile

from distill.analysts.local.read_cards.clauses import own_sentences, trimmed
from distill.text.english.grammar import AUXILIARIES, has_finite_verb, is_noun
from distill.text.english.words import is_content, words

MAX_LABEL_WORDS = 7
_LEAD_IN = re.compile(
    r"^(?:(?:first|now|next|finally|lastly|then|just|and|also|please|how about|what about)\b,? )+",
    re.I,
)
_ASKS_FOR = re.compile(
    r"(?:\b(?:what|who|when|where)(?:'s| is| are| was| were| would be)|\b(?:have|get|take|provide"
    r"|confirm|verify|need|with"
    r"|give me|tell me(?: about)?|share|spell|read me))(?: please)? (?:(?:your|their|the|an?) "
    r"|(?=his |her |[A-Z]\w+'s ))(.+)",
    re.I,
)
_WHICH = re.compile(r"\b(?:which|what)(?: kind of| type of| sort of)? (.+)", re.I)
_LEANS_ON_QUESTION = re.compile(
    r"^(?:it'?s|it is|it was|that'?s|that is|that would be|that'll be|they're|this is|it says) ",
    re.I,
)


def last_question(message: str) -> str | None:
    """What the assistant asked, or asked to be given."""
    asked = [
        s
        for s in own_sentences(message)
        if s.endswith("?")
        or re.search(r"\b(?:need|provide|enter|confirm|get|about) (?:your|their)\b", s)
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
        and not has_finite_verb(question)
        and said[0] not in ("how", "why", "where", "when", "who", "want", "in")
    ):
        label = re.sub(r"^(?:your|the|any|an?) ", "", question, flags=re.I)
    else:
        return None
    label = re.split(r"[,;:(]| - | (?:so|to|that|you|we|i) ", label, flags=re.I)[0].strip()
    label = re.sub(r"(?: (?:on|for|of|in|at|to|with|now|exactly))+$", "", label)
    if (
        not any(is_content(word) and is_noun(word) for word in words(label))
        or re.search(r"\b(?:you|it|i|no|oh|else|what|when)\b", label, re.I)
        or len(label.split()) > MAX_LABEL_WORDS
        or " or " in label
    ):
        return None
    return (
        label if label[:2].isupper() or "'s" in label.split()[0] else label[0].lower() + label[1:]
    )


def topic_of(question: str) -> str | None:
    """What a user's question is about: "How much is the deposit?" is about the deposit."""
    if owned := re.search(r"\b(?:my|our|the|his|her) ((?:[\w'-]+ ){0,2}[\w'-]+)$", question):
        said = owned[1].split()
        label = " ".join(takewhile(is_content, dropwhile(lambda w: not is_content(w), said)))
        return label or None
    return label_asked_for(question)


def bare_answer(clause: str) -> str:
    return _LEANS_ON_QUESTION.sub("", clause)
