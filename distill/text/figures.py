"""Figures as they are written: numbers, and the codes that identify something."""

import re
from functools import lru_cache

from distill.text.stretch import Span

ISO_DATE = re.compile(r"(?<![\w-])\d{4}-(?:0[1-9]|1[0-2])(?:-[0-3]\d)?(?![\w-])")
CLOCK_TIME = re.compile(r"\b\d\d?(?::\d\d| ?[ap]m\b)", re.I)

_FIGURE = re.compile(r"[$€£]?(?<![\w-])(?:[A-Za-z]++-?){0,3}+\d(?:\w|[.,:/-](?=\w))*+%?")
_CODE = re.compile(
    r"(?<![\w.+-])[\w.+-]{1,64}@[\w-]{1,63}\.[\w.-]{0,200}\w"
    r"|(?<![\w$€£.,-])(?:(?=[\w-]{0,30}\d)(?=[\w-]{0,30}[A-Z])[A-Z\d][\w-]{4,40}"
    r"|\d{2,5}(?:[ -]\d{2,6}){2,4}|\d{3,}+-\d{3,}+|\d{5,40})(?![\w-]|[.,]\d)"
)
_MEASURE = re.compile(r"\d{1,4}-?[A-Za-z]{1,8}")
_NUMERAL = re.compile(r"(?<![A-Za-z])[A-Za-z]*+\d(?:[A-Za-z\d]|[.,](?=\d))*+")
_GROUPED = re.compile(r"\d{1,3}(,\d{3})+(\.\d+)?")


@lru_cache(maxsize=4096)
def figures(text: str) -> frozenset[str]:
    """Numbers, amounts, dates and codes, in lower case."""
    return frozenset(each.lower() for each in _FIGURE.findall(without_codes(text)) + codes(text))


def codes(text: str) -> list[str]:
    """E-mail addresses, and account, booking and phone numbers."""
    return [text[start:end] for start, end in code_spans(text)]


def code_spans(text: str) -> list[Span]:
    found = _CODE.finditer(ISO_DATE.sub(lambda day: " " * len(day[0]), text))
    return [Span(*each.span()) for each in found if not _MEASURE.fullmatch(each[0])]


def without_codes(text: str) -> str:
    return _CODE.sub(" ", text)


def numerals(text: str) -> list[str]:
    """Each run of digits with its letters. "10:30" and "AB-12" are cut at their marks."""
    return _NUMERAL.findall(text)


def spellings(numeral: str) -> set[str]:
    """The plain forms that a numeral is evidence for: itself, and the numbers inside it."""
    listed = [] if _GROUPED.fullmatch(numeral) else numeral.split(",")
    return set(map(plain_numeral, [numeral, *re.findall(r"\d[\d.,]*", numeral), *listed]))


def plain_numeral(numeral: str) -> str:
    """One spelling for "1,200.00" and "1200", and for "03" and "3rd"."""
    numeral = numeral.rstrip(".,").lower()
    numeral = numeral.replace(",", "") if _GROUPED.fullmatch(numeral) else numeral
    return re.sub(r"^0(?=\d$)|(?<=\d)(?:\.0+|st|nd|rd|th)$", "", numeral)
