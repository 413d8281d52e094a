"""Dates in a sentence, resolved against the day on which it was said. No model does this sum."""

import re
from collections.abc import Callable
from datetime import date, datetime, time, timedelta
from typing import NamedTuple

from dateutil.parser import parserinfo
from dateutil.relativedelta import relativedelta

from distill.text.periods import MONTH

_NAMES = parserinfo()
_COUNTS = "one two three four five six seven eight nine ten eleven twelve".split()  # noqa: SIM905
_WEEKDAY = r"(?:mon|tues|wednes|thurs|fri|satur|sun)day"
_DAY = r"[0-3]?\d(?:st|nd|rd|th)?"
_NO_CLOCK = r"(?![:.,]?\d|\s?[ap]\.?m\b)"
_YEAR = r"(?:,? (?P<year>(?:19|20)\d\d)| (?P<shift>this|next|last) year)?"
_THROUGH = r" ?(?:to|until|till|through|-|–) ?(?:the )?"
_COUNT = rf"(?P<count>\d{{1,3}}|an?|(?:a )?couple(?: of)?|{'|'.join(_COUNTS)})"
_SPAN = rf"{_COUNT} (?P<unit>day|week|fortnight|month|year)s?"
_NAMED_DAY = rf"(?:(?:{_WEEKDAY}|today|tomorrow|yesterday),? )?(?:the )?"
_NEAR_DAYS = {
    "the day before yesterday": -2,
    "the day after tomorrow": 2,
    "day before yesterday": -2,
    "day after tomorrow": 2,
    "yesterday": -1,
    "last night": -1,
    "tomorrow": 1,
    "tmrw": 1,
    "today": 0,
    "tonight": 0,
    "this morning": 0,
    "this afternoon": 0,
    "this evening": 0,
}
_SHIFTS = {"last": -1, "this past": -1, "this": 0, "next": 1}
_PREPOSITION = re.compile(
    r"\b(?:on|in|by|for|from|to|until|till|since|of|before|after|through) $", re.I
)
_LOOKS_AHEAD = re.compile(r"\b(?:for|until|till|by|to|starting|leaving) $", re.I)
_RECURS = re.compile(r"\b(?:every|each|most|birthday is|anniversary is)(?: other| on)? $", re.I)


class Period(NamedTuple):
    start: date
    end: date
    label: str
    """How it is written in a memory."""
    preposition: str = "on"


class Dated(NamedTuple):
    text: str
    dates: list[str]
    """The first and last day of each period, in ISO form."""


Parts = dict[str, str]
Resolver = Callable[[Parts, date, bool], Period]


def resolve_dates(text: str, today: date | None, past: bool = False) -> Dated:
    """Put ISO dates in place of relative ones, and after spelt ones.

    `past` says which way to look for a date that names no year or week. Without `today`, only
    dates with a year are resolved.
    """
    found: list[tuple[int, int, str, Period]] = []
    taken = bytearray(len(text))
    for pattern, resolver, relative in _GRAMMAR:
        for match in pattern.finditer(text):
            start, end = match.span()
            if any(taken[start:end]):
                continue
            taken[start:end] = b"\1" * (end - start)
            before = text[max(0, start - 24) : start]
            parts = {name: part.lower() for name, part in match.groupdict().items() if part}
            if _RECURS.search(before) or not (today or "year" in parts):
                continue
            try:
                backwards = past and not _LOOKS_AHEAD.search(before)
                period = resolver(parts, today or date.min, backwards)
            except (ValueError, OverflowError):
                continue  # such as 31 February
            written = _written(match[0], period, relative, before, text[end : end + 13])
            found.append((start, end, written, period))
    for start, end, written, _ in sorted(found, reverse=True):
        if not start and text[0].isupper():
            written = written[0].upper() + written[1:]
        text = text[:start] + written + text[end:]
    days = {day.isoformat() for *_, period in found for day in (period.start, period.end)}
    return Dated(text, sorted(days))


def mentions_date(text: str) -> bool:
    return any(pattern.search(text) for pattern, *_ in _GRAMMAR)


def resolve_phrase(phrase: str, today: date, past: bool) -> str | None:
    """The ISO date of a phrase that the grammar above does not know, in any language."""
    import dateparser

    settings = {
        "RELATIVE_BASE": datetime.combine(today, time(12)),
        "PREFER_DATES_FROM": "past" if past else "future",
        "PARSERS": ["relative-time", "absolute-time"],
        "REQUIRE_PARTS": ["day"],
    }
    moment = (
        None
        if re.search(r"\d[/.:]\d", phrase)
        else dateparser.parse(phrase[:60], settings=settings)
    )
    return moment.date().isoformat() if moment else None


def _written(said: str, period: Period, relative: bool, before: str, after: str) -> str:
    if said == period.label or after.startswith(f" ({period.label}"):
        return said
    if not relative or after.startswith(("'s", "’s")):
        return f"{said} ({period.label})"
    return period.label if _PREPOSITION.search(before) else f"{period.preposition} {period.label}"


def _day(day: date) -> Period:
    return Period(day, day, day.isoformat())


def _month(day: date) -> Period:
    first = day.replace(day=1)
    return Period(first, first + relativedelta(day=31), first.isoformat()[:7], "in")


def _year(year: int) -> Period:
    return Period(date(year, 1, 1), date(year, 12, 31), str(year), "in")


def _number(ordinal: str) -> int:
    return int(ordinal.rstrip("stndrh"))


def _in_likely_year(parts: Parts, day: int, today: date, past: bool) -> date:
    month = _NAMES.month(parts["month"]) or 0
    if "year" in parts or "shift" in parts:
        return date(int(parts.get("year") or today.year + _SHIFTS[parts["shift"]]), month, day)
    # A tense can mislead ("I booked 3 May"), so a date just the other side of today wins.
    earliest = today - timedelta(days=320 if past else 31)
    this_year = date(earliest.year, month, day)
    return this_year if this_year >= earliest else date(earliest.year + 1, month, day)


def _calendar_days(parts: Parts, today: date, past: bool) -> Period:
    start = _in_likely_year(parts, _number(parts["day"]), today, past)
    if "until" not in parts or _number(parts["until"]) <= start.day:
        return _day(start)
    end = start.replace(day=_number(parts["until"]))
    return Period(start, end, f"{start} to {end}")


def _calendar_month(parts: Parts, today: date, past: bool) -> Period:
    return _month(_in_likely_year(parts, 28, today, past or parts.get("way") == "last"))


def _numeric(parts: Parts, today: date, past: bool) -> Period:
    if "day" in parts:
        return _day(date(int(parts["year"]), int(parts["month"]), int(parts["day"])))
    low, high = sorted((int(parts["a"]), int(parts["b"])))
    if high <= 12 and low != high:
        raise ValueError("either number could be the month")
    return _day(date(int(parts["year"]), low, high))


def _day_of_month(parts: Parts, today: date, past: bool) -> Period:
    number = _number(parts["day"])
    if "shift" in parts:
        months = _SHIFTS[parts["shift"]]
    else:
        months = -(number > today.day) if past else number < today.day
    return _day((today + relativedelta(months=int(months))).replace(day=number))


def _end_of_month(parts: Parts, today: date, past: bool) -> Period:
    return _day(today + relativedelta(months=_SHIFTS[parts["shift"]], day=31))


def _weekday(parts: Parts, today: date, past: bool) -> Period:
    target, way = _NAMES.weekday(parts["weekday"]) or 0, parts.get("way")
    if week := parts.get("week"):
        return _day(today + timedelta(days=target - today.weekday(), weeks=_SHIFTS[week]))
    if way in ("last", "this past") or (past and way in (None, "this")):
        return _day(today - timedelta(days=(today.weekday() - target) % 7 or 7))
    ahead = (target - today.weekday()) % 7
    return _day(today + timedelta(days=ahead if way == "this" else ahead or 7))


def _near_day(parts: Parts, today: date, past: bool) -> Period:
    return _day(today + timedelta(days=_NEAR_DAYS[parts["near"]]))


def _offset(parts: Parts, today: date, past: bool) -> Period:
    word, unit = parts["count"], parts["unit"]
    count = int(word) if word.isdigit() else _COUNTS.index(word) + 1 if word in _COUNTS else 1
    count *= (2 if "couple" in word else 1) * (-1 if "ago" in parts else 1)
    if "near" in parts or "weekday" in parts:
        today = (_near_day if "near" in parts else _weekday)(parts, today, False).start
    elif past and "ago" not in parts:
        raise ValueError("a duration, as in 'I finished it in two days'")
    if unit == "year":
        return _year(today.year + count)
    if unit == "month":
        return _month(today + relativedelta(months=count))
    return _day(today + timedelta(days=count * {"day": 1, "week": 7, "fortnight": 14}[unit]))


def _neighbouring(parts: Parts, today: date, past: bool) -> Period:
    shift, unit = _SHIFTS[parts["shift"]], parts["unit"]
    if unit == "year":
        return _year(today.year + shift)
    if unit == "month":
        return _month(today + relativedelta(months=shift))
    if unit == "weekend" and past and not shift and today.weekday() < 5:
        shift = -1
    monday = today + timedelta(days=-today.weekday(), weeks=shift)
    start = monday + timedelta(days=5 if unit == "weekend" else 0)
    preposition = "on" if unit == "weekend" else "in"
    return Period(start, monday + timedelta(days=6), f"the {unit} of {start}", preposition)


_NEAR = rf"(?P<near>{'|'.join(_NEAR_DAYS)})"
_SHIFT = r"(?P<shift>last|this past|this|next)"
_WAY = r"(?P<way>last|next|this past|this coming|this)"
_RULES: list[tuple[str, Resolver, bool]] = [
    (r"(?<!-)(?P<year>\d{4})-(?P<month>\d\d)-(?P<day>\d\d)(?:T[\d:]+Z?)?", _numeric, False),
    (r"(?P<a>\d\d?)[/.](?P<b>\d\d?)[/.](?P<year>\d{4})", _numeric, False),
    (
        rf"{_NAMED_DAY}(?<![:$.,])(?P<day>{_DAY})(?:{_THROUGH}(?P<until>{_DAY}))? (?:of )?"
        rf"(?P<month>{MONTH})(?! (?:be|have|not)\b){_YEAR}",
        _calendar_days,
        False,
    ),
    (
        rf"{_NAMED_DAY}(?P<month>{MONTH})\.? (?:the )?(?P<day>{_DAY})\b{_NO_CLOCK}"
        rf"(?:{_THROUGH}(?P<until>{_DAY})\b{_NO_CLOCK}(?! {MONTH}))?{_YEAR}",
        _calendar_days,
        False,
    ),
    (rf"the (?P<day>{_DAY}) of {_SHIFT} month", _day_of_month, True),
    (
        rf"(?:{_WEEKDAY},? |(?<=on )|(?<=by )|(?<=to )|(?<=for )|(?<=until ))the "
        r"(?P<day>[0-3]?\d(?:st|nd|rd|th))(?= *(?:$|[^\w ]|(?:at|and|so|for|in|to|instead)\b))",
        _day_of_month,
        False,
    ),
    (rf"(?P<month>{MONTH})(?: of)? (?P<year>(?:19|20)\d\d)", _calendar_month, False),
    (
        rf"(?P<way>in|of|until|during|this|next|last) (?P<month>{MONTH}){_YEAR}",
        _calendar_month,
        False,
    ),
    (rf"(?:at )?the end of {_SHIFT} month", _end_of_month, True),
    (rf"{_SPAN} (?:from|on(?= {_WEEKDAY})) (?:now|{_NEAR}|(?P<weekday>{_WEEKDAY}))", _offset, True),
    (rf"{_SPAN} (?P<ago>ago)", _offset, True),
    (rf"in {_SPAN}(?:['’]? time)?", _offset, True),
    (rf"(?P<weekday>{_WEEKDAY}) (?:of )?(?P<week>last|this|next) week", _weekday, True),
    (rf"(?P<week>last|this|next) week,? (?:on )?(?P<weekday>{_WEEKDAY})", _weekday, True),
    (rf"{_WAY} (?P<weekday>{_WEEKDAY}|(?-i:Mon|Tue|Wed|Thu|Fri|Sat|Sun))", _weekday, True),
    (rf"{_WAY} (?P<weekday>tue|thu)(?:s|rs?)", _weekday, True),
    (rf"(?<!the )(?<!a )(?P<weekday>{_WEEKDAY})(?! [a-z]+(?:ing|ght|oon)s\b)", _weekday, True),
    (_NEAR, _near_day, True),
    (rf"(?<!the ){_SHIFT} (?P<unit>weekend|week|month|year)", _neighbouring, True),
]
_GRAMMAR = [(re.compile(rf"\b{rule}\b", re.I), how, relative) for rule, how, relative in _RULES]
