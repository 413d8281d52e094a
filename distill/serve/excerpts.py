"""Cutting a passage into the sentences that a context can quote, and naming their details."""

import re

from distill.memory import Memory
from distill.serve.words import terms
from distill.text import sentences

MIN_WORDS = 2
"""A sentence with fewer, figures and stop words aside, is not understood alone."""

_FILLER = re.compile(
    r"^(?:(?:okay|ok|oh|well|great|good|perfect|excellent|wonderful|awesome|cool|nice|alright"
    r"|all right|um+|uh+|hmm+|wow|hi|hey|hello|i see|got it|sounds good|let me see|let's see|now"
    r"|also|plus|thanks|thank you)(?:[,.!]+ +|[.!]*$)|(?:so|and),? +)+",
    re.IGNORECASE,
)
_PADDING = re.compile(
    r"(?<![\w'’-])(?:[Tt]he|actually|also|please|basically|that(?= (?:I|you|we|they|the)\b)"
    r"|an?(?= [a-z\d$])(?! (?:few|little|lot|year|month|week|day|night|hour|head|piece)\b)) "
)
_ENGLISH = re.compile(r"\b(?:the|is|are|and|you|your|of|for|with|have|I)\b")
_TOKEN = re.compile(r"[$€£¥]?\w*\d(?:[\w,.:/-]*\w)?%?|[^\W\d_]+", re.ASCII)
_CODE = re.compile(r"\d{5}|[A-Z]-?\d")
_MINOR_FIGURE = re.compile(r"\d|(?:19|20)\d\d|.*\d{3}-\d{4}")
"""Single digits, years and phone numbers: frequent, and seldom what an answer turns on."""

DETAIL_WEIGHTS = {"money": 7.0, "code": 4.0, "figure": 4.0, "name": 4.0, "minor": 1.5, "word": 1.0}


def excerpts(passage: Memory) -> list[str]:
    """Its sentences that say something, each with what it needs to be understood."""
    found: list[str] = []
    question = _FILLER.sub("", passage.data.get("question", ""))
    for sentence in sentences(passage.text):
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
    return _PADDING.sub("", text) if _ENGLISH.search(text) else text


def details(text: str) -> dict[str, float]:
    """What a text tells, by a plain form of each word or figure, and how much each is worth."""
    found = dict.fromkeys(() if text.isascii() else terms(text), DETAIL_WEIGHTS["word"])
    for match in _TOKEN.finditer(text):
        token = match[0]
        if not token.isalpha():
            key = re.sub(r"^[$€£¥]|,|(?<=\d)(?:st|nd|rd|th)$", "", token.lower())
            found[key] = DETAIL_WEIGHTS[_sort_of_figure(token)]
        elif stems := terms(token):
            opens = not text[: match.start()].rstrip(" (\"'")[-1:].strip(".!?:)")
            is_name = token[0].isupper() and (not opens or token[1:] != token[1:].lower())
            weight = DETAIL_WEIGHTS["name" if is_name else "word"]
            found[stems[0]] = max(weight, found.get(stems[0], 0))
    return found


def _sort_of_figure(token: str) -> str:
    if token[0] in "$€£¥":
        return "money"
    if _MINOR_FIGURE.fullmatch(token):
        return "minor"
    return "code" if _CODE.search(token) else "figure"
