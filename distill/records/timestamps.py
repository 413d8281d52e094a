"""Times as logs and tables spell them."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from functools import partial
from typing import Any

from dateutil import parser

from distill.records.rejects import Unreadable

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_SPREADSHEET_EPOCH = datetime(1899, 12, 30)  # noqa: DTZ001 (in the log's own zone)
_NUMBER = re.compile(r"\d+(?:[.,]\d+)?")
_DAY_AND_MONTH = re.compile(r"(?<![\d:./-])(\d\d?)([./-]) ?(\d\d?)\2 ?(\d{4}|\d\d)(?![\d:])")
_UNSEPARATED = re.compile(r"(?:19|20)\d{6}(?:\d{4}|\d{6})?")
_UNSPACED_DATE = re.compile(r"(\d{4}) ?[年년] ?(\d\d?) ?[月월] ?(\d\d?) ?[日일]")
# "GMT+2" means two hours east to everybody but dateutil; JavaScript adds the zone's name.
_ZONE_WORDS = re.compile(r"(?:GMT|UTC)(?=[+-]\d)|\([A-Za-z ]+\)$|\[[\w/]+\]$")
_BLANK = {"", "null", "none", "nan", "nat", "n/a", "na", "-"}
_ZONE_HOURS = {
    **{"UTC": 0, "GMT": 0, "Z": 0, "WET": 0, "BST": 1, "CET": 1, "CEST": 2, "EET": 2, "EEST": 3},
    **{"EST": -5, "EDT": -4, "CST": -6, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7},
    **{"JST": 9, "KST": 9, "SGT": 8, "HKT": 8, "AEST": 10, "AEDT": 11},
}


class AmbiguousDate(Exception):
    """A date whose day and month could be either way round. Its text is the date."""


def read_time(
    value: Any,
    zone: tzinfo = UTC,
    day_first: bool | None = None,
    *,
    naive_is_utc: bool = False,
    is_exact: bool = True,
) -> datetime | None:
    """The moment with the speaker's UTC offset, or None for a blank.

    A time that names no zone is read in `zone`. One in UTC is moved to `zone`: it comes from a
    server's clock, which says nothing of the speaker. Unless it `is_exact`, a month or a year
    stands for its first day, and an unknown name of a zone is ignored.
    """
    if value is None:
        return None
    try:
        is_text = isinstance(value, str)
        moment = _from_text(value.strip(), day_first, is_exact) if is_text else _count(value)
        if moment is None or moment.tzinfo is zone:
            return moment
        if not moment.tzinfo:
            moment = moment.replace(tzinfo=UTC if naive_is_utc else zone)
        return _with_fixed_offset(moment, zone)
    except (ValueError, ArithmeticError):
        raise Unreadable("bad_time") from None


def is_day_first(cells: Iterable[str]) -> bool | None:
    """As the dates of one column show it: by a day past 12, or by dots. None if they do not."""
    dates = [date for cell in cells if (date := _DAY_AND_MONTH.search(cell))]
    day_first = any(int(date[1]) > 12 or date[2] == "." for date in dates)
    month_first = any(int(date[3]) > 12 for date in dates)
    return None if day_first == month_first else day_first


def _with_fixed_offset(moment: datetime, zone: tzinfo) -> datetime:
    """Fixed, because two times in one named zone compare by the clock, which goes back yearly."""
    utc = moment.astimezone(UTC)
    with suppress(OverflowError):  # the year 1, which some loggers write for "never"
        offset = moment.utcoffset() or utc.astimezone(zone).utcoffset()
        return utc.astimezone(timezone(offset)) if offset else utc
    return utc


def _from_text(text: str, day_first: bool | None, is_exact: bool) -> datetime | None:
    if len(text) > 80:
        raise ValueError
    if _NUMBER.fullmatch(text) and (is_exact or len(text) != len("2025")):
        return _count(int(text) if text.isdecimal() else float(text.replace(",", ".")))
    try:
        return datetime.fromisoformat(text)
    except ValueError:
        return None if text.lower() in _BLANK else _spelt_out(text, day_first, is_exact)


def _count(number: Any) -> datetime | None:
    """Told apart by size: spreadsheet days, 20260302, and epoch seconds down to nanoseconds."""
    if isinstance(number, bool) or not isinstance(number, int | float):
        raise ValueError
    if number == 0:
        return None
    if 20_000 <= number < 80_000:
        return _SPREADSHEET_EPOCH + timedelta(seconds=round(number * 86_400))
    if isinstance(number, int) and _UNSEPARATED.fullmatch(digits := str(number)):
        return datetime.fromisoformat(f"{digits[:8]}T{digits[8:] or '00'}")
    for per_second in (1, 10**3, 10**6, 10**9):
        if 10**8 <= number / per_second < 10**10:
            return _EPOCH + timedelta(microseconds=number * 10**6 // per_second)
    raise ValueError


def _spelt_out(text: str, day_first: bool | None, is_exact: bool) -> datetime:
    text = _ZONE_WORDS.sub("", _UNSPACED_DATE.sub(r"\1-\2-\3 ", text))
    text = _DAY_AND_MONTH.sub(lambda date: _year_first(date, day_first), text, count=1)
    offset = partial(_offset, is_exact)
    # dateutil fills in what is missing, so a date is whole only if the filling does not show.
    first, second = (
        parser.parse(text, default=datetime(year, n, n), tzinfos=offset)  # noqa: DTZ001
        for year, n in ((2000, 1), (2004, 3 if is_exact else 1))
    )
    if first != second:
        raise ValueError
    return first


def _year_first(date: re.Match[str], day_first: bool | None) -> str:
    first, second, year = int(date[1]), int(date[3]), int(date[4])
    if day_first is None:
        if first != second and 0 < first <= 12 and 0 < second <= 12:
            raise AmbiguousDate(date[0])
        day_first = first > 12
    day, month = (first, second) if day_first else (second, first)
    year += 0 if year > 99 else 1900 if year >= 70 else 2000
    return f"{datetime(year, month, day, tzinfo=UTC):%Y-%m-%d}"


def _offset(is_exact: bool, name: str | None, seconds: int | None) -> int | None:
    if seconds is not None or name is None:
        return seconds
    if name in _ZONE_HOURS:
        return _ZONE_HOURS[name] * 3600
    if is_exact:
        raise ValueError
    return None
