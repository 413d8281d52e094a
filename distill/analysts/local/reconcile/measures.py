"""The figures in a sentence, each with its unit and the words that say what it measures."""

import re
from typing import NamedTuple

from distill.text.english.grammar import is_noun
from distill.text.english.words import ISO_DATE, codes, is_content, stem, words

MONEY = "$€£"
_SEGMENT = re.compile(r"[,;] | (?:and|but|so|with|plus) ")
_NUMBER = re.compile(
    rf"(?<![\w.,:/-])([{MONEY}])?(\d(?:[\d,]*\d)?(?:\.\d+)?)(?![\d:/]|[.,]\d|(?(1)(?!)|-)|st\b"
    rf"|nd\b|rd\b|th\b|K\b)"
    r"(%| ?[A-Za-z]+)?"
)
_CLOCK = re.compile(r"\b\d\d?(?::\d\d| ?[ap]m\b)", re.I)
_SPELT_DATE = re.compile(
    r"\b(?:\d\d?(?:st|nd|rd|th)? )?[A-Z]\w+(?: \d\d?\w*)?(?:,? \d{4})? (?=\(\d{4}-)"
)
_NEUTRAL = frozenset(
    map(stem, "bring put go take make come current estimate change move offer show".split())  # noqa: SIM905
)


class Measure(NamedTuple):
    unit: str
    """A currency sign, a word such as "mg", or "code", "date" or "clock". Empty if it has none."""
    value: str
    label: frozenset[str]
    segment: str


def measures(text: str) -> list[Measure]:
    heading, colon, body = text.partition(": ")
    found = []
    for segment in _SEGMENT.split(body if colon and not re.search(r"\d", heading) else text):
        values, rest = _values(segment)
        label = label_of(rest) - {unit for unit, _ in values}
        label = label or (label_of(heading) if colon else label)
        found += [Measure(unit, value, label, segment) for unit, value in values]
    return found


def _values(segment: str) -> tuple[list[tuple[str, str]], str]:
    """Each (unit, value), and the text without them."""
    rest = _SPELT_DATE.sub("", segment)
    values = []
    for unit, find in (("code", codes), ("date", ISO_DATE.findall), ("clock", _CLOCK.findall)):
        for value in find(rest):
            values.append((unit, value))
            rest = rest.replace(value, " ")
    for currency, number, after in _NUMBER.findall(rest):
        word = after.strip()
        values.append((currency or (stem(word) if is_content(word) or word == "%" else ""), number))
    return values, rest


def label_of(text: str) -> frozenset[str]:
    """The stems of the nouns that say what a text is about."""
    said = (word.removesuffix("'s") for word in words(text))
    return frozenset(stem(word) for word in said if is_content(word) and is_noun(word)) - _NEUTRAL
