"""The stretches of time that a query names, such as "in May 2023" or "last week"."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import date, timedelta
from typing import NamedTuple

MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec".split()  # noqa: SIM905
MONTH = (
    r"(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)"
)
YEARS_BACK = 10
"""How far back a date that names no year is looked for."""

_DAY, _YEAR = r"(\d{1,2})(?:st|nd|rd|th)?\b", r"((?:19|20)\d\d)\b"
_WORDED = re.compile(rf"\b(?:{_DAY} (?:of )?)?({MONTH})\b\.?(?: {_DAY})?(?:,? ?(?:of )?{_YEAR})?")
_NUMERIC = re.compile(r"(?<!\d)((?:19|20)\d\d)[-/年](\d{1,2})(?!\d)(?:[-/月](\d{1,2}))?")
_YEAR_ALONE = re.compile(rf"\b(?:in|during|of|from) {_YEAR}")
_RELATIVE = re.compile(r"\b(last|this|next|\d{1,3}|an?|two|three) (day|week|month|year)s?\b( ago)?")
_BEFORE_MONTH = re.compile(r"\b(?:in|of|during|since|last|this|next|early|late|mid|from|by)[ -]$")
_STEPS = {"last": -1, "this": 0, "next": 1}
_COUNTS = {"a": 1, "an": 1, "two": 2, "three": 3}
_DAYS = {"yesterday": -1, "today": 0, "tomorrow": 1}


class Period(NamedTuple):
    first: date
    last: date


def periods_in(text: str, today: date | None) -> list[Period]:
    """Relative dates, and dates without a year, are found only if `today` is known."""
    text = " ".join(text.lower().split())
    found: list[Period] = []
    for year, month, day in _calendar_dates(text, today):
        with suppress(ValueError):  # 31 February names nothing
            found.append(Period(*[date(year, month, day)] * 2) if day else _month(year, month))
    if not found:
        found += [_year(int(year)) for year in _YEAR_ALONE.findall(text)]
    if today and not found:
        with suppress(ValueError, OverflowError):
            found += _relative(text, today)
    return found


def _calendar_dates(text: str, today: date | None) -> Iterator[tuple[int, int, int]]:
    for year, month, day in _NUMERIC.findall(text):
        yield int(year), int(month), int(day or 0)
    for match in _WORDED.finditer(text):
        before, name, after, year = match.groups()
        month, day = MONTHS.index(name[:3]) + 1, int(before or after or 0)
        if year:
            yield int(year), month, day
        elif today and (day or _BEFORE_MONTH.search(text[: match.start()][-8:])):  # not "I may"
            for each in range(today.year - YEARS_BACK, today.year + 2):
                yield each, month, day


def _relative(text: str, today: date) -> Iterator[Period]:
    for word in re.findall(rf"\b(?:{'|'.join(_DAYS)})\b", text):
        yield Period(*[today + timedelta(_DAYS[word])] * 2)
    for count, unit, ago in _RELATIVE.findall(text):
        if count not in _STEPS and not ago:
            continue
        steps = _STEPS[count] if count in _STEPS else -(_COUNTS.get(count) or int(count))
        if unit == "week":
            monday = today + timedelta(7 * steps - today.weekday())
            yield Period(monday, monday + timedelta(6))
        elif unit == "month":
            year, month = divmod(12 * today.year + today.month - 1 + steps, 12)
            yield _month(year, month + 1)
        elif unit == "year":
            yield _year(today.year + steps)
        elif ago:
            yield Period(*[today + timedelta(steps)] * 2)


def _month(year: int, month: int) -> Period:
    first = date(year, month, 1)
    return Period(first, (first + timedelta(31)).replace(day=1) - timedelta(1))


def _year(year: int) -> Period:
    return Period(date(year, 1, 1), date(year, 12, 31))
