"""The ways in which English names a day or a period, and what each can mean on a given day.

The reader of snapshots uses this for queries, so it needs nothing but the standard library.
"""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import date, timedelta
from functools import partial
from typing import NamedTuple

from distill.text.amounts import find_quantities
from distill.text.english import lexicon
from distill.text.periods import (
    Period,
    day_period,
    days_period,
    month_period,
    months_on,
    week_period,
    weekend_period,
    year_period,
)
from distill.text.stretch import Span

CONTEXT_CHARACTERS = 32
YEARS_BACK = 10

_MONTH = rf"(?:{'|'.join(lexicon.MONTHS)}|sept|{'|'.join(each[:3] for each in lexicon.MONTHS)})"
_WEEKDAY = rf"(?:{'|'.join(lexicon.WEEKDAYS)})"
_ANY_WEEKDAY = rf"(?:{_WEEKDAY}s?|mon|tues?|wed|thu(?:rs?)?|fri|sat|sun)"
_DAY = r"[0-3]?\d(?:st|nd|rd|th)?"
_NO_CLOCK = r"(?![:.,]?\d|\s?[ap]\.?m\b)"
_YEAR = r"(?:,? ?(?:of )?(?P<year>(?:19|20)\d\d)|(?: of)? (?P<shift>this|next|last) year)?"
_THROUGH = r" ?(?:to|until|till|through|-|–) ?(?:the )?"
_NAMED_DAY = rf"(?:(?:{_WEEKDAY}|today|tomorrow|yesterday),? )?(?:the )?"
_NEAR_DAYS = {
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
_NEAR = rf"(?P<near>{'|'.join(_NEAR_DAYS)})"
_SHIFT = r"(?P<shift>last|this past|this|next)"
_WAY = r"(?P<way>last|next|this past|this coming|this)"
_DAYS_IN = {"days": 1, "weeks": 7, "fortnights": 14}
_MONTHS_IN = {"months": 1, "years": 12}

_RECURS_BEFORE = re.compile(
    r"\b(?:every|each|most|(?:birthday|anniversary) is)(?: other| on| in)? $"
    r"|\b(?:times|twice|once|hours|days|nights) $",
    re.I,
)
_RECURS_AFTER = re.compile(r"(?: \w+)?,? (?:(?:of )?(?:every|each) |annually|weekly|monthly)", re.I)
_DETERMINER = re.compile(r"\b(?:the|a|that|my|our|your|his|her|their|\w+['’]s|very) $", re.I)
_LISTED_BEFORE = re.compile(rf"\b{_ANY_WEEKDAY}(?:,? (?:and|or|&) |, |/|{_THROUGH})$", re.I)
_LISTED_AFTER = re.compile(rf"(?:,? (?:and|or|&) |, |/|{_THROUGH}){_ANY_WEEKDAY}\b", re.I)
_QUALIFIED = re.compile(r"\b(?:on|during|until|before|after|since|for|by) (\w+) $", re.I)
_VAGUE_COUNT = re.compile(r"\b(?:or|to|over|under|than) $", re.I)
_COUNTED_FROM = re.compile(
    rf" (?P<ago>ago)\b|(?P<from> from| on(?= {_WEEKDAY}))? (?:(?<=from )now|{_NEAR}"
    rf"|(?P<weekday>{_WEEKDAY}))\b|(?:['’]?s?['’]? time\b)?",
    re.I,
)
_ANY_SIGN = re.compile(rf"\d|day|week|month|year|night|morrow|tmrw|this |last |next |\b{_MONTH}\b")
"""Most sentences have none of these, and are spared the whole grammar."""
_YEAR_ALONE = re.compile(r"\b(?:in|during|of|from) ((?:19|20)\d\d)\b", re.I)

Parts = dict[str, str]


class Readings(NamedTuple):
    """What a phrase means if it looks back, and if it looks ahead. Often both are the same."""

    behind: Period | None = None
    ahead: Period | None = None
    earlier: tuple[Period, ...] = ()
    """If it names no year: the same in the years before."""

    @classmethod
    def certain(cls, period: Period) -> "Readings":
        return cls(period, period)


class DatePhrase(NamedTuple):
    span: Span
    readings: Readings
    """Empty if it names no one period, as "every Friday" and "03/04/1980" do not."""
    lacks_year: bool = False


class _Around(NamedTuple):
    before: str
    said: str
    after: str


def date_phrases(text: str, today: date | None) -> list[DatePhrase]:
    """In order. Without `today`, only those with a year have readings."""
    if not _ANY_SIGN.search(text.lower()):
        return []
    found, taken = [], bytearray(len(text))
    for (start, end), parts, resolve in _candidates(text):
        if any(taken[start:end]):
            continue
        taken[start:end] = b"\1" * (end - start)
        before = text[max(0, start - CONTEXT_CHARACTERS) : start]
        around = _Around(before, text[start:end], text[end : end + CONTEXT_CHARACTERS])
        if _is_in_a_name(around, resolve):
            continue
        readings = Readings()
        if (today or "year" in parts) and _names_one_period(around, parts, resolve):
            with suppress(ValueError, OverflowError):  # such as 31 February
                readings = resolve(parts, today or date.min)
        found.append(DatePhrase(Span(start, end), readings, bool(readings.earlier)))
    return sorted(found, key=lambda each: each.span)


def years_alone(text: str) -> list[Period]:
    return [year_period(int(year)) for year in _YEAR_ALONE.findall(text)]


Resolver = Callable[[Parts, date], Readings]


def _candidates(text: str) -> Iterator[tuple[Span, Parts, Resolver]]:
    """The more specific first."""
    yield from _matches(_CALENDAR_RULES, text)
    yield from _counted(text)
    yield from _matches(_RELATIVE_RULES, text)


def _matches(
    rules: list[tuple[re.Pattern[str], Resolver]], text: str
) -> Iterator[tuple[Span, Parts, Resolver]]:
    for pattern, resolve in rules:
        for match in pattern.finditer(text):
            yield Span(*match.span()), _parts(match), resolve


def _parts(match: re.Match[str]) -> Parts:
    return {name: part.lower() for name, part in match.groupdict().items() if part}


def _counted(text: str) -> Iterator[tuple[Span, Parts, Resolver]]:
    """ "Four weeks ago", "in two days", "a fortnight today", "a week from Monday"."""
    for amount, unit, start, end in find_quantities(text):
        following = _COUNTED_FROM.match(text, end)
        if not following or amount <= 0 or not (unit in _DAYS_IN or unit in _MONTHS_IN):
            continue
        parts, is_in = _parts(following), text[max(0, start - 4) : start].lower().lstrip() == "in "
        is_bare = parts.keys() & {"near", "weekday"} and "from" not in parts
        if is_bare and unit not in ("weeks", "fortnights"):  # not "I lost two days yesterday"
            continue
        if parts or is_in:
            span = Span(start - len("in ") if is_in and not parts else start, following.end())
            yield span, parts | {"counted": unit}, partial(_offset, amount)


def _is_in_a_name(around: _Around, resolve: Resolver) -> bool:
    """As in "USA Today", "Black Friday", "the Sunday Times" and "in April Smith's class"."""
    previous, following = around.before.rsplit(" ", 2)[-2:], around.after.split(" ", 2)[:2]
    is_inside = len(previous) == 2 and not previous[1] and previous[0][-1:].isalnum()
    if resolve is _near_day and is_inside and around.said.split()[-1].istitle():
        return True
    if resolve is _weekday and " " not in around.said and is_inside and _is_titled(previous[0]):
        return True
    is_followed = len(following) == 2 and not following[0] and _is_titled(following[1])
    is_bare = resolve is _named_month or (resolve is _weekday and " " not in around.said)
    # Not "On Friday Noa flies", where the name is the subject.
    return is_followed and is_bare and is_inside and previous[0].lower() != "on"


def _is_titled(word: str) -> bool:
    word = word.strip('.,;:!?()"“”').removesuffix("'s")
    return (
        word.istitle() and not lexicon.is_small_word(word) and word.lower() not in lexicon.CALENDAR
    )


def _names_one_period(around: _Around, parts: Parts, resolve: Resolver) -> bool:
    if "year" in parts:
        return True
    if _RECURS_BEFORE.search(around.before) or _RECURS_AFTER.match(around.after):
        return False
    if "counted" in parts:
        return not _VAGUE_COUNT.search(around.before)
    if resolve not in (_weekday, _near_day, _neighbouring):
        return True
    if around.after.startswith(("'s", "’s")):  # "today's world"
        return False
    if _DETERMINER.search(around.before) and parts.get("way", parts.get("shift")) != "this":
        return False  # "my last week there", "on a Monday"
    return resolve is not _weekday or parts.keys() != {"weekday"} or _is_one_weekday(around)


def _is_one_weekday(around: _Around) -> bool:
    """Not "Monday to Friday", "Friday nights" or "on pancake tuesday"."""
    if _LISTED_BEFORE.search(around.before) or _LISTED_AFTER.match(around.after):
        return False
    following = around.after.split(" ")[1].rstrip(".,;!?") if around.after[:1] == " " else ""
    is_plural = following.endswith("s") and following[-2:] != "ss" and following.isalpha()
    qualified = _QUALIFIED.search(around.before)
    words = [following] * is_plural + ([qualified[1]] if qualified else [])
    return all(word.isdigit() or lexicon.is_small_word(word) for word in words)


def _number(ordinal: str) -> int:
    return int(ordinal.rstrip("stndrh"))


def _month_number(name: str) -> int:
    return [each[:3] for each in lexicon.MONTHS].index(name[:3]) + 1


def _either_side(periods: list[Period], today: date) -> Readings:
    behind = [each for each in periods if each.first <= today]
    ahead = next((each for each in periods if each.last >= today), None)
    return Readings(behind[-1] if behind else None, ahead, tuple(behind[:-1]))


def _in_year(in_year: Callable[[int], Period], parts: Parts, today: date) -> Readings:
    if "year" in parts or "shift" in parts:
        year = int(parts["year"]) if "year" in parts else today.year + _SHIFTS[parts["shift"]]
        return Readings.certain(in_year(year))
    periods = []
    for year in range(today.year - YEARS_BACK, today.year + 2):
        with suppress(ValueError):  # 29 February
            periods.append(in_year(year))
    return _either_side(periods, today)


def _named_days(parts: Parts, today: date) -> Readings:
    month, day = _month_number(parts["month"]), _number(parts["day"])
    until = max(day, _number(parts.get("until", "0")))
    return _in_year(lambda y: days_period(date(y, month, day), date(y, month, until)), parts, today)


def _named_month(parts: Parts, today: date) -> Readings:
    month, way = _month_number(parts["month"]), parts.get("way", "")
    if "year" in parts or way in ("", "this"):
        return _in_year(lambda year: month_period(year, month), parts, today)
    if way in ("last", "this past"):
        return Readings.certain(month_period(today.year - (month >= today.month), month))
    return Readings.certain(month_period(today.year + (month <= today.month), month))


def _numeric(parts: Parts, today: date) -> Readings:
    year = int(parts["year"])
    if "month" not in parts:
        month, day = sorted((int(parts["a"]), int(parts["b"])))
        is_clear = day > 12 or day == month
        return Readings.certain(day_period(date(year, month, day))) if is_clear else Readings()
    if "day" not in parts:
        return Readings.certain(month_period(year, int(parts["month"])))
    return Readings.certain(day_period(date(year, int(parts["month"]), int(parts["day"]))))


def _day_of_month(parts: Parts, today: date) -> Readings:
    def in_month(months: int) -> Period:
        return day_period(months_on(today, months).first.replace(day=_number(parts["day"])))

    if "shift" in parts:
        return Readings.certain(in_month(_SHIFTS[parts["shift"]]))
    days = []
    for months in (-1, 0, 1):
        with suppress(ValueError):
            days.append(in_month(months))
    if "weekday" in parts:
        days = [each for each in days if lexicon.WEEKDAYS[each.first.weekday()] == parts["weekday"]]
    return Readings.certain(days[0]) if len(days) == 1 else Readings(*_either_side(days, today)[:2])


def _end_of_month(parts: Parts, today: date) -> Readings:
    return Readings.certain(day_period(months_on(today, _SHIFTS[parts["shift"]]).last))


def _weekday(parts: Parts, today: date) -> Readings:
    target = [each[:3] for each in lexicon.WEEKDAYS].index(parts["weekday"][:3])
    gap, way = target - today.weekday(), parts.get("way")
    if "shift" in parts:
        return Readings.certain(day_period(today + timedelta(gap + 7 * _SHIFTS[parts["shift"]])))
    behind = day_period(today - timedelta(-gap % 7 or 7))
    ahead = day_period(today + timedelta(gap % 7 or (0 if way == "this" else 7)))
    if way in (None, "this"):
        return Readings(behind, ahead)
    return Readings.certain(behind if way in ("last", "this past") else ahead)


def _near_day(parts: Parts, today: date) -> Readings:
    return Readings.certain(day_period(today + timedelta(_NEAR_DAYS[parts["near"]])))


def _offset(amount: float, parts: Parts, today: date) -> Readings:
    unit, amount = parts["counted"], -amount if "ago" in parts else amount
    if start := _near_day if "near" in parts else _weekday if "weekday" in parts else None:
        today = (start(parts, today).ahead or day_period(today)).first
    if unit in _DAYS_IN:
        slack = 0 if start or unit == "days" else 3
        period = day_period(today + timedelta(round(amount * _DAYS_IN[unit])), slack)
    elif unit == "years" and amount == int(amount):
        period = year_period(today.year + int(amount))
    else:
        period = months_on(today, round(amount * _MONTHS_IN[unit]))
    # Looking back, "in two days" is how long something took.
    return Readings(period if parts.keys() != {"counted"} else None, period)


def _neighbouring(parts: Parts, today: date) -> Readings:
    shift, unit = _SHIFTS[parts["shift"]], parts["unit"]
    if unit == "year":
        return Readings.certain(year_period(today.year + shift))
    if unit == "month":
        return Readings.certain(months_on(today, shift))
    day = today + timedelta(weeks=shift)
    if unit == "week":
        return Readings.certain(week_period(day))
    is_between = not shift and today.weekday() < 5
    return Readings(weekend_period(day - timedelta(weeks=is_between)), weekend_period(day))


def _compiled(*rules: tuple[str, Resolver]) -> list[tuple[re.Pattern[str], Resolver]]:
    edged = r"(?<![A-Za-z\d_]){}(?![A-Za-z\d_])"
    return [(re.compile(edged.format(rule), re.I), resolve) for rule, resolve in rules]


_CALENDAR_RULES = _compiled(
    (
        r"(?<![-/])(?P<year>(?:19|2\d)\d\d)[-/年](?P<month>\d\d|(?<!-)\d)"
        r"(?:[-/月](?P<day>\d\d?)(?:日|T[\d:]+Z?)?|月)?(?![-/]\d)",
        _numeric,
    ),
    (r"(?P<a>\d\d?)[/.](?P<b>\d\d?)[/.](?P<year>\d{4})", _numeric),
    (
        rf"{_NAMED_DAY}(?<![:$.,])(?P<day>{_DAY})(?:{_THROUGH}(?P<until>{_DAY}))? (?:of )?"
        rf"(?P<month>{_MONTH})(?! (?:be|have|not)\b){_YEAR}",
        _named_days,
    ),
    (
        rf"{_NAMED_DAY}(?P<month>{_MONTH})\.? (?:the )?(?P<day>{_DAY})\b{_NO_CLOCK}"
        rf"(?:{_THROUGH}(?P<until>{_DAY})\b{_NO_CLOCK}(?! {_MONTH}))?{_YEAR}",
        _named_days,
    ),
    (rf"the (?P<day>{_DAY}) of {_SHIFT} month", _day_of_month),
    (
        rf"(?:(?P<weekday>{_WEEKDAY}),? |(?<=on )|(?<=by )|(?<=to )|(?<=for )|(?<=until ))the "
        r"(?P<day>[0-3]?\d(?:st|nd|rd|th))(?= *(?:$|[^\w ]|(?:at|and|so|for|in|to|instead)\b))",
        _day_of_month,
    ),
    (rf"(?P<month>{_MONTH})(?:,| of)? (?P<year>(?:19|20)\d\d)", _named_month),
    (
        rf"(?:{_WAY}|in|of|until|during|since|from|by|early|late|mid)[ -]"
        rf"(?P<month>{_MONTH}){_YEAR}",
        _named_month,
    ),
    (rf"the end of {_SHIFT} month", _end_of_month),
)
_RELATIVE_RULES = _compiled(
    (rf"(?P<weekday>{_WEEKDAY}) (?:of )?{_SHIFT} week", _weekday),
    (rf"{_SHIFT} week,? (?:on )?(?P<weekday>{_WEEKDAY})", _weekday),
    (rf"{_WAY} (?P<weekday>{_WEEKDAY}|tues|thurs?|(?-i:Mon|Tue|Wed|Thu|Fri|Sat|Sun))", _weekday),
    (rf"(?P<weekday>{_WEEKDAY})", _weekday),
    (rf"(?:the (?=day ))?{_NEAR}", _near_day),
    (rf"{_SHIFT} (?P<unit>weekend|week|month|year)", _neighbouring),
)
