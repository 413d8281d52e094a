"""Which way a sentence looks from the day on which it is said."""

import re
from enum import Enum, auto

from distill.text.english.grammar import is_adverb, is_past_verb
from distill.text.english.words import words
from distill.text.stretch import Span

CLAUSE_CHARACTERS = 300


class Tense(Enum):
    PAST = auto()
    PERFECT = auto()
    """ "I have paid" takes no past date, so one beside it belongs to something else."""
    PRESENT = auto()
    FUTURE = auto()


_CLAUSE_BREAK = re.compile(r"[.;!?] |,? (?:and|but|so|because|then|now) |, (?=(?:I|we|they)\b)")
_FUTURE = re.compile(
    r"\b(?:will|going to|gonna|plan(?:s|ning)? to|expires?|next|upcoming)\b|['’]ll\b", re.I
)
_UNDER_WAY = re.compile(
    r"(?:\b(?:am|is|are)|['’](?:m|re)) "
    r"(?:\w+ing|booked|reserved|(?:re)?scheduled|planned|confirmed)\b(?!.* (?:about|regarding)\b)"
)
"""With a date, "we are moving" and "it is booked" tell of a plan. "I am calling about" does not."""
_ARRANGES = re.compile(
    r"\b(?:planned|due|asked|requested|chose|wanted|booked|reserved|(?:re)?scheduled|arranged"
    r"|confirmed|promised|tickets|(?:have|has|ve) got)\b",
    re.I,
)
"""What was arranged in the past takes place later."""
_LOOKS_AHEAD = ("for", "until", "till", "by", "to", "starting", "leaving")
_PRESENT = ("am", "is", "are", "would", "could", "should", "might")
_HAVE = ("have", "has", "haven't", "hasn't")


def tense_at(text: str, span: Span) -> Tense | None:
    """That of the clause around a date, or of the clauses before it if it has no verb."""
    near = text[max(0, span.start - CLAUSE_CHARACTERS) : span.start]
    before = _CLAUSE_BREAK.split(near.rpartition(': "')[2])  # what is quoted has its own tense
    rest = _CLAUSE_BREAK.split(text[span.end : span.end + CLAUSE_CHARACTERS], maxsplit=1)[0]
    said = text[span.start : span.end]
    leads = {word.lower() for word in (*before[-1].split()[-1:], said.split()[0])}
    if "since" in leads:
        return Tense.PAST
    clauses = (f"{before[-1]}{said}{rest}", *reversed(before[:-1]))
    tense = next(filter(None, map(tense_of, clauses)), None)
    return Tense.PRESENT if tense != Tense.FUTURE and leads.intersection(_LOOKS_AHEAD) else tense


def tense_of(clause: str) -> Tense | None:
    """By its first verb that shows one."""
    if _FUTURE.search(clause) or _UNDER_WAY.search(clause):
        return Tense.FUTURE
    if _ARRANGES.search(clause):
        return Tense.PRESENT
    said = [
        each for each in words(clause.replace("’", "'")) if not is_adverb(each) and each != "not"
    ]
    for before, word in zip(["", *map(str.lower, said)], said, strict=False):
        if word.lower() in _PRESENT or word.endswith(("'m", "'re")):
            return Tense.PRESENT
        if (word.islower() or not before) and is_past_verb(word):
            return Tense.PERFECT if before in _HAVE or before.endswith("'ve") else Tense.PAST
        has_subject = before in ("i", "we", "they", "he", "she", "user")
        if has_subject and word.islower() and word not in _HAVE:
            return Tense.PRESENT
    return None
