"""What a caller asks for, checked once at the edge."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date, datetime, time

import numpy as np

from distill.errors import UsageError
from distill.memory import KINDS, TIERS
from distill.serve.storage.collection import Collection, Mask
from distill.snapshot.layout import Flag
from distill.times import in_utc

MAX_QUERY_CHARACTERS = 20_000

Moment = datetime | date | str


@dataclass(frozen=True)
class Filter:
    """Which memories a call may see. Times are seconds since 1970."""

    kinds: tuple[str, ...] | None = None
    history: bool = False
    as_of: float | None = None
    since: float | None = None
    until: float | None = None
    exclude: tuple[str, ...] = ()

    def mask(self, collection: Collection) -> Mask:
        start, end = collection.rows["start"], collection.rows["end"]
        active = collection.flagged(Flag.ACTIVE)
        if self.as_of is not None:
            # Comparisons with an unknown time are false: the undated have always been true.
            allowed: Mask = ~(start > self.as_of) & (active | (end > self.as_of))
        else:
            allowed = np.ones_like(active) if self.history else active
        if self.kinds is not None:
            allowed &= collection.of_kind(*self.kinds)
        if self.since is not None:
            allowed &= start >= self.since
        if self.until is not None:
            allowed &= start <= self.until
        if self.exclude:
            allowed &= ~collection.in_tiers(self.exclude)
        return allowed


def checked_query(query: str) -> str:
    if not isinstance(query, str):
        raise UsageError(f"A query is text, not {type(query).__name__}.")
    if len(query) > MAX_QUERY_CHARACTERS:
        raise UsageError(
            f"The query has {len(query):,} characters, and the limit is {MAX_QUERY_CHARACTERS:,}. "
            "Search with the last message or two."
        )
    return query.encode(errors="replace").decode().strip()


def checked_user(user: str | None) -> str | None:
    if user is not None and not isinstance(user, str):
        raise UsageError(f"A user id is text, not {type(user).__name__}.")
    return user


def checked_count(name: str, count: int) -> int:
    if isinstance(count, bool) or not isinstance(count, int | np.integer) or count < 0:
        raise UsageError(f"`{name}` must be a whole number of 0 or more, not {count!r:.40}.")
    return int(count)


def checked_kinds(kinds: Iterable[str] | None) -> tuple[str, ...] | None:
    return None if kinds is None else _checked_names("kind", kinds, KINDS)


def checked_tiers(tiers: Iterable[str]) -> tuple[str, ...]:
    """A misspelt tier would otherwise let through what it was meant to hold back."""
    return _checked_names("tier", tiers, TIERS)


def _checked_names(what: str, given: Iterable[str], known: tuple[str, ...]) -> tuple[str, ...]:
    """A lone string is one name, not a list of letters."""
    wanted = (given,) if isinstance(given, str) else tuple(given)
    if unknown := [name for name in wanted if name not in known]:
        raise UsageError(
            f"There is no {what} {unknown[0]!r:.40}. {what.capitalize()}s: {', '.join(known)}."
        )
    return wanted


def checked_moment(name: str, moment: Moment | None, day_at: time = time.min) -> datetime | None:
    """A plain date stands for `day_at` on that day, in no zone."""
    if moment is None:
        return None
    try:
        if isinstance(moment, str):
            moment = (date if len(moment) <= 10 else datetime).fromisoformat(moment)
        if not isinstance(moment, datetime):
            moment = datetime.combine(moment, day_at)
        in_utc(moment)
    except (ValueError, TypeError, OverflowError):
        raise UsageError(
            f"`{name}` must be a date or a time such as 2025-03-04, not {moment!r:.40}."
        ) from None
    return moment


def seconds(name: str, moment: Moment | None, day_at: time = time.min) -> float | None:
    """A moment as seconds since 1970. One with no zone is in UTC."""
    checked = checked_moment(name, moment, day_at)
    return None if checked is None else min(in_utc(checked).timestamp(), _LAST_SECOND)


def start_of(day: date) -> float:
    return (day.toordinal() - _EPOCH) * 86_400.0


_EPOCH = date(1970, 1, 1).toordinal()
_LAST_SECOND = start_of(date.max) + 86_399
