"""Fields and values that would tell who somebody is."""

from collections import Counter
from collections.abc import Callable
from string import ascii_lowercase, digits

from distill.conditions import Value
from distill.config.studies import StudyField
from distill.text.amounts import CURRENCIES, parse_digits
from distill.text.english import field_names, lexicon
from distill.text.english.privacy import identifiers
from distill.text.keys import words_of

SAMPLE = 200
MIN_ROWS = 20
"""From here on, a column in which nearly every text differs is an id, a name or a remark."""


def identifies_people(
    name: str, field: StudyField, cells: Counter[Value], *, is_implied: bool
) -> bool:
    """Whether a whole field does. `is_implied`: nobody asked for it, it is only a column."""
    texts = [str(cell) for cell in cells if cell not in (None, "")]
    if field.values or not texts:
        return False
    sample = sorted(texts)[:: max(1, len(texts) // SAMPLE)]
    all_differ = len(texts) > 0.9 * cells.total()
    if field_names.holds_ids_of_people(name) or (field_names.holds_ids(name) and all_differ):
        return True
    if _most(sample, _is_figure):
        return _most(sample, _may_be_a_code if field_names.holds_codes(name) else _is_a_code)
    if field_names.holds_people(name, field.question or ""):
        return 3 * sum(map(_may_be_a_name, sample)) > len(sample)
    if _most(sample, is_identifier):
        return True
    return is_implied and all_differ and cells.total() >= MIN_ROWS


def is_identifier(value: str) -> bool:
    return bool(identifiers(value))


def _most(texts: list[str], test: Callable[[str], bool]) -> bool:
    return 2 * sum(map(test, texts)) > len(texts)


def _is_figure(cell: str) -> bool:
    """Digits and their marks, with any sign before them and any unit after."""
    figure = cell.lstrip("-+−" + "".join(CURRENCIES)).rstrip(" %€" + ascii_lowercase)
    return bool(figure) and (not figure.strip(digits + ".,'’ ") or parse_digits(figure) is not None)


def _may_be_a_code(cell: str) -> bool:
    number = cell.removeprefix("+")
    return len(number) >= 4 and number.replace(" ", "").isdecimal()


def _is_a_code(cell: str) -> bool:
    """Too long for an amount, or led by a zero."""
    number = cell.removeprefix("+")
    return number.isdecimal() and len(number) >= (6 if cell.startswith("0") else 9)


def _may_be_a_name(value: str) -> bool:
    words = [word for word in words_of(value.lower()) if len(word) > 1]
    is_full_name = len(words) > 1 and value.istitle() and lexicon.is_proper_noun(words[0])
    return is_full_name or not all(map(lexicon.is_ordinary, words))
