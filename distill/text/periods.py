"""Days, weeks, months and years, and the arithmetic on them."""

from calendar import monthrange
from datetime import date, timedelta
from typing import NamedTuple


class Period(NamedTuple):
    first: date
    last: date
    label: str
    """How it is written in a memory."""
    slack: int = 0
    """By how many days the speaker may have rounded, as in "four weeks ago"."""

    @property
    def is_whole_month_or_year(self) -> bool:
        return len(self.label) < len("2025-01-01")


def day_period(day: date, slack: int = 0) -> Period:
    return Period(day, day, day.isoformat(), slack)


def days_period(first: date, last: date) -> Period:
    return Period(first, last, f"{first} to {last}") if first < last else day_period(first)


def week_period(day: date) -> Period:
    monday = day - timedelta(day.weekday())
    return Period(monday, monday + timedelta(6), f"the week of {monday}")


def weekend_period(day: date) -> Period:
    saturday = day + timedelta(5 - day.weekday())
    return Period(saturday, saturday + timedelta(1), f"the weekend of {saturday}")


def month_period(year: int, month: int) -> Period:
    first = date(year, month, 1)
    return Period(first, first.replace(day=monthrange(year, month)[1]), first.isoformat()[:7])


def year_period(year: int) -> Period:
    return Period(date(year, 1, 1), date(year, 12, 31), str(year))


def months_on(day: date, months: int) -> Period:
    """The month that lies so many after a day's, or before it."""
    year, month = divmod(12 * day.year + day.month - 1 + months, 12)
    return month_period(year, month + 1)
