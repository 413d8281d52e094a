"""The figures in a sentence, each with its unit and the words that say what it measures."""

import re
from collections.abc import Iterator, Mapping
from itertools import pairwise
from typing import NamedTuple

from distill.text.amounts import find_quantities, unit_in
from distill.text.english.grammar import is_noun
from distill.text.english.words import is_content, stem, words
from distill.text.figures import CLOCK_TIME, code_spans
from distill.text.stretch import Span, blanked
from distill.wording import spell_number

_SEGMENT = re.compile(r"[,;] | (?:and|but|so|with|plus) ")
_REJECTS = (", not ", "instead of ", "rather than ", "up from ", "down from ", "ed from ")
_NEUTRAL = frozenset(
    map(stem, "bring put go take make come current estimate change move offer show".split())  # noqa: SIM905
)


class Measure(NamedTuple):
    unit: str
    """A unit's name, the stem of what is counted, or "code", "date" or "clock". It may be empty."""
    value: str
    label: tuple[str, ...]
    segment: str
    is_rejected: bool
    """As 7,500 is in "10,000 options, not 7,500"."""


def measures(text: str, dates: Mapping[Span, str]) -> list[Measure]:
    """`dates` are the text's, in ISO form."""
    heading, colon, _ = text.partition(": ")
    has_heading = colon and not any(map(str.isdigit, heading))
    values = dict(_values(text, dates))
    rest, start = blanked(text, values), len(heading + colon) if has_heading else 0
    cuts = [each.span() for each in _SEGMENT.finditer(blanked(text, values, "#"), start)]
    found = []
    for (_, first), (last, _) in pairwise([(start, start), *cuts, (len(text), len(text))]):
        own = {span: value for span, value in values.items() if first <= span.start < last}
        label = label_of(rest[first:last]) - {unit for unit, _ in own.values()}
        named = tuple(sorted(label or label_of(heading if colon else "")))
        found += [
            Measure(unit, value, named, text[first:last], text.endswith(_REJECTS, 0, span.start))
            for span, (unit, value) in own.items()
        ]
    return found


def label_of(text: str) -> frozenset[str]:
    """The stems of the nouns that say what a text is about."""
    said = (word.removesuffix("'s") for word in words(text))
    return (
        frozenset(
            stem(word) for word in said if is_content(word) and is_noun(word) and not unit_in(word)
        )
        - _NEUTRAL
    )


def _values(text: str, dates: Mapping[Span, str]) -> Iterator[tuple[Span, tuple[str, str]]]:
    yield from ((span, ("date", day)) for span, day in dates.items())
    text = blanked(text, dates)
    codes = code_spans(text)
    yield from ((span, ("code", text[slice(*span)])) for span in codes)
    text = blanked(text, codes)
    clocks = [Span(*each.span()) for each in CLOCK_TIME.finditer(text)]
    yield from ((span, ("clock", text[slice(*span)])) for span in clocks)
    text = blanked(text, clocks)
    for amount, unit, start, end in find_quantities(text):
        if any(map(str.isdigit, text[start:end])):  # "twice a day" measures no days
            following = text[end:].split(" ", 2)[1:2] if text[end : end + 1] == " " else []
            counted = [stem(w) for w in words("".join(following))[:1] if is_content(w)]
            yield Span(start, end), (unit or "".join(counted), spell_number(amount))
