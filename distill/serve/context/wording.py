"""What a line of a context would tell, and what it would cost."""

import math
import re
from dataclasses import dataclass
from functools import lru_cache

from distill.serve.fence import as_data, cost
from distill.snapshot.terms import identifier_terms, terms
from distill.text.english.lexicon import INTERJECTIONS, SMALL_TALK
from distill.text.english.stance import speaks_of_self

TEXTS_KEPT = 16_384
"""The turns of a conversation draw on much the same memories, which are then read only once."""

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
_TOKEN = re.compile(r"""([.!?:)][ ("']*)?([A-Za-z]+\b|[$€£¥]?\w*\d(?:[\w,.:/-]*\w)?%?)""", re.ASCII)
"""A word or a figure, after the punctuation that makes it the first of a sentence."""
_CODE = re.compile(r"[A-Z]|\d{6}")
_MINOR_FIGURE = re.compile(r"\d|(?:19|20)\d\d(?:-\d\d){0,2}|.*\d{3}-\d{4}")
"""Single digits, years, phone numbers, and ISO dates, which repeat a date that stands in words."""

DETAIL_WEIGHTS = {
    "money": 8,
    "code": 8,
    "figure": 4,
    "name": 3,
    "minor": 1.5,
    "word": 0.6,
    "small talk": 0.1,
}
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
def worded(text: str) -> Wording:
    shown = as_data(text)
    return Wording(shown, details(text), cost(shown), _form_weight(text))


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
        "question": text.endswith(("?", "？")) and not _tells_first(text),
        "courtesy": _COURTESY.match(text),
        "constraint": _CONSTRAINT.search(text),
    }
    return math.prod(FORM_WEIGHTS[form] for form, holds in forms.items() if holds)


def _tells_first(question: str) -> bool:
    """As in "I turn 40 in May, so what should I plan?"."""
    told, comma, _ = question.rpartition(",")
    return bool(comma) and speaks_of_self(told)


def _sort_of_figure(token: str) -> str:
    if token[0] in "$€£¥":
        return "money"
    if identifier_terms(token) and _CODE.search(token):
        return "code"
    return "minor" if _MINOR_FIGURE.fullmatch(token) else "figure"
