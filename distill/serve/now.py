"""The moment from which a query is asked, and which day that is where the user is."""

from datetime import date, datetime, timedelta
from typing import NamedTuple

from distill.serve.query import start_of
from distill.times import in_utc


class Now(NamedTuple):
    seconds: float
    """Since 1970."""
    today: date
    offset: float
    """By how many seconds the user's clock is ahead of UTC."""

    def start_of(self, day: date) -> float:
        return start_of(day) - self.offset


def users_now(given: datetime | None, latest: datetime | None) -> Now | None:
    """`latest` is when the user last wrote. It stands in for a missing time, and a missing zone.

    A server passes its clock in UTC, which says nothing of where the user is.
    """
    if (moment := given or latest) is None:
        return None
    offset = moment.utcoffset() or (latest and latest.utcoffset()) or timedelta()
    seconds = in_utc(moment).timestamp()
    days = (
        seconds + (offset.total_seconds() if moment.tzinfo else 0) - start_of(date.min)
    ) // 86_400
    today = date.fromordinal(min(max(int(days) + 1, 1), date.max.toordinal()))
    return Now(seconds, today, offset.total_seconds())
