"""The dates in a text, resolved against the day on which it was said. No model does this sum.

Cards and queries share one grammar. A card takes a date only where one reading is clearly meant,
and a query looks for every reading.
"""

import re
from collections.abc import Sequence
from datetime import date, datetime, time
from typing import NamedTuple

from distill.text.english.date_phrases import DatePhrase, date_phrases, years_alone
from distill.text.english.tense import Tense, tense_at, tense_of
from distill.text.periods import Period, day_period
from distill.text.quotes import find_quote
from distill.text.stretch import Span

JUST_PAST_DAYS = 31
"""So soon after it, a date means the one just gone in any tense: "the charge on 3 May is wrong"."""
NEAR_DAYS = 100
"""A date this near on the side that the tense does not point to leaves its year in doubt."""


class Date(NamedTuple):
    span: Span
    period: Period


def resolve_dates(text: str, today: date | None) -> list[Date]:
    """Those that are certain. Without `today`, that takes a year."""
    return [
        Date(each.span, period)
        for each in date_phrases(text, today)
        if (period := _meant(each, text, today or date.min))
    ]


def with_dates(text: str, dates: Sequence[Date]) -> str:
    """The text with each date in ISO form after the words that name it."""
    for (start, end), period in reversed(dates):
        if not text.startswith(period.label, start) and not text.startswith(
            f" ({period.label}", end
        ):
            text = f"{text[:end]} ({period.label}){text[end:]}"
    return text


def possible_periods(text: str, today: date | None, years_back: bool = True) -> list[Period]:
    """All that the dates in a text can mean, whatever its tense."""
    found = (each.readings for each in date_phrases(text, today))
    readings = ((each.behind, each.ahead, *(each.earlier if years_back else ())) for each in found)
    return [period for each in readings for period in each if period]


def periods_asked_for(query: str, today: date | None) -> list[Period]:
    """Beside a full date, "last week" counts from that date and not from today."""
    query = " ".join(query.split())
    periods = possible_periods(query, None) or years_alone(query) or possible_periods(query, today)
    return list(dict.fromkeys(periods))


def mentions_date(text: str) -> bool:
    return bool(date_phrases(text, None))


def resolve_foreign(phrase: str, text: str, today: date) -> list[Date]:
    """The day that some words name in another language. A chat model has picked them out."""
    import dateparser

    if re.search(r"\d[/.:]\d", phrase) or mentions_date(phrase):
        return []  # in doubt, or English that the grammar has left as it was said
    settings = {
        "RELATIVE_BASE": datetime.combine(today, time(12)),
        "PREFER_DATES_FROM": "past" if tense_of(text) == Tense.PAST else "future",
        "PARSERS": ["relative-time", "absolute-time"],
        "REQUIRE_PARTS": ["day"],
    }
    moment, end = dateparser.parse(phrase[:60], settings=settings), len(text.rstrip(".。"))
    span = find_quote(phrase, text) or Span(end, end)
    return [Date(span, day_period(moment.date()))] if moment else []


def _meant(phrase: DatePhrase, text: str, today: date) -> Period | None:
    behind, ahead, _ = phrase.readings
    if behind == ahead:
        return ahead
    tense = tense_at(text, phrase.span)
    if not (phrase.lacks_year and behind and ahead):
        return {Tense.PAST: behind, Tense.PERFECT: None}.get(tense or Tense.PRESENT, ahead)
    since, until = (today - behind.last).days, (ahead.first - today).days
    if since <= JUST_PAST_DAYS:
        return behind
    if tense == Tense.PAST:
        return behind if until > NEAR_DAYS else None
    if tense == Tense.PERFECT:
        return ahead if until <= NEAR_DAYS else None
    return ahead if tense == Tense.FUTURE or since > NEAR_DAYS else None
