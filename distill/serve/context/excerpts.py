"""Cutting a passage into the sentences that a context can quote, and naming their details."""

import math
import re
from dataclasses import dataclass
from functools import lru_cache

from distill.serve.fence import as_data, cost
from distill.snapshot.terms import terms
from distill.text.english.lexicon import INTERJECTIONS, SMALL_TALK
from distill.text.sentences import sentences

TEXTS_KEPT = 16_384
"""The turns of a conversation draw on much the same memories, which are then read only once."""
MIN_WORDS = 2
"""A sentence with fewer, figures and stop words aside, is not understood alone."""

_FILLER = re.compile(
    r"^(?:(?:okay|ok|oh|well|great|good|perfect|excellent|wonderful|awesome|cool|nice|alright"
    r"|all right|um+|uh+|hmm+|wow|hi|hey|hello|i see|got it|sounds good|let me see|let's see|now"
    r"|also|plus|thanks|thank you|actually|absolutely|of course)(?:[,.!]+ +|[.!]*$)"
    r"|(?:hi|hey|hello|thanks|thank you),? (?-i:(?:M[rs]+\. )?[A-Z]\w+)[,!] +"
    r"|(?:and,?|so,|so(?= (?:I|you|we|that|the|your|my)\b)) +)+",
    re.IGNORECASE,
)
_PADDING = re.compile(
    r"^(?:Yes|Yeah|Sure|Right|Correct)(?:,| -) (?=\S+ \S)|^(?:I (?:can )?see|I show|It looks like) "
    r"|(?<![\w'’-])(?:[Tt]he|actually|also|please|basically|really|currently|definitely"
    r"|that(?= (?:I|you|we|they|the)\b)"
    r"|[Aa]n?(?= [a-z\d$])(?! (?:few|little|lot|year|month|week|day|night|hour|head|piece)\b)) "
)
_COURTESY = re.compile(
    r"(?:hi|hello|hey|thanks?|good (?:morning|afternoon|evening|luck)|congratulations)\b"
    r"|(?:this is|I['’]m|my name is) (?-i:(?:[A-Z][\w.]+ )*[A-Z]\w+)(?: from| with| at|[.,])",
    re.IGNORECASE,
)
_CONSTRAINT = re.compile(
    r"\b(?:not|never|no longer|must|need to|until|unless|expires?|deadline|required?|only|stop)\b"
    r"|n['’]t\b",
    re.IGNORECASE,
)
_SMALL_TALK = frozenset(terms(" ".join(SMALL_TALK | INTERJECTIONS)))
_ENGLISH = re.compile(r"\b(?:the|is|are|and|you|your|of|for|with|have|I)\b")
_TOKEN = re.compile(r"""([.!?:)][ ("']*)?([A-Za-z]+\b|[$€£¥]?\w*\d(?:[\w,.:/-]*\w)?%?)""", re.ASCII)
"""A word or a figure, after the punctuation that makes it the first of a sentence."""
_MINOR_FIGURE = re.compile(r"\d|(?:19|20)\d\d(?:-\d\d){0,2}|.*\d{3}-\d{4}")
"""Single digits, years, phone numbers, and ISO dates, which repeat a date that stands in words."""

DETAIL_WEIGHTS = {"money": 8, "figure": 4, "name": 3, "minor": 1.5, "word": 1, "small talk": 0.1}
FORM_WEIGHTS = {"question": 0.3, "courtesy": 0.2, "constraint": 1.3}


@dataclass(frozen=True, slots=True)
class Wording:
    """A line's text, and all that choosing lines needs to know of it. Shared: never change it."""

    text: str
    details: dict[str, float]
    tokens: int
    form: float
    """How much its form says for it: a greeting or a question tells little."""


@lru_cache(maxsize=TEXTS_KEPT)
def worded(text: str, condense: bool) -> Wording:
    shown = as_data(condensed(text) if condense else text)
    return Wording(shown, details(text), cost(shown), _form_weight(text))


@lru_cache(maxsize=TEXTS_KEPT // 2)
def excerpts(text: str, question: str) -> list[str]:
    """A passage's sentences that say something, each with what it needs to be understood."""
    found: list[str] = []
    question = _FILLER.sub("", question)
    for sentence in sentences(text):
        if not (sentence := _FILLER.sub("", sentence)):
            continue
        sentence += "." if sentence[-1].isalnum() or sentence[-1] == "%" else ""
        words = terms(sentence)
        if sum(word.isalpha() for word in words) >= MIN_WORDS:
            found.append(sentence)
        elif not found:
            found.append(f"({question}) {sentence}" if question else sentence)
        elif not all(word.isalpha() for word in words):
            found[-1] += f" {sentence}"
        else:
            found.append(sentence)
    return found


def condensed(text: str) -> str:
    """English without its articles and padding, which a model reads as well in fewer tokens."""
    short = _PADDING.sub("", text) if _ENGLISH.search(text) else text
    return short[:1].upper() + short[1:] if short.partition(" ")[0].islower() else short


def details(text: str) -> dict[str, float]:
    """What a text tells, by a plain form of each word or figure, and how much each is worth."""
    found = dict.fromkeys(() if text.isascii() else terms(text), DETAIL_WEIGHTS["word"])
    for opening, token in _TOKEN.findall(f". {text}"):
        key, weight = _detail(token, bool(opening))
        if weight > found.get(key, 0):
            found[key] = weight
    return found


@lru_cache(maxsize=1 << 15)
def _detail(token: str, opens_sentence: bool) -> tuple[str, float]:
    if not token.isalpha():
        key = re.sub(r"^[$€£¥]|,|(?<=\d)(?:st|nd|rd|th)$", "", token.lower())
        return key, DETAIL_WEIGHTS[_sort_of_figure(token)]
    if not (stems := terms(token)):
        return "", 0
    is_name = token[0].isupper() and (not opens_sentence or token[1:] != token[1:].lower())
    sort = "small talk" if stems[0] in _SMALL_TALK else "name" if is_name else "word"
    return stems[0], DETAIL_WEIGHTS[sort]


def _form_weight(text: str) -> float:
    forms = {
        "question": text.endswith(("?", "？")),
        "courtesy": _COURTESY.match(text),
        "constraint": _CONSTRAINT.search(text),
    }
    return math.prod(FORM_WEIGHTS[form] for form, holds in forms.items() if holds)


def _sort_of_figure(token: str) -> str:
    if token[0] in "$€£¥":
        return "money"
    return "minor" if _MINOR_FIGURE.fullmatch(token) else "figure"
