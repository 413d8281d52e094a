"""The window of a backfill, as people give it."""

from datetime import date, datetime, timedelta

from distill.errors import UsageError
from distill.ingest.admission import Window
from distill.times import in_utc


def parse_window(start: str | None, end: str | None) -> Window | None:
    """Each edge is a day or a moment in ISO form. A last day is included whole."""
    if start is None and end is None:
        return None
    window = Window(_edge(start, timedelta()), _edge(end, timedelta(days=1)))
    if window.start and window.end and window.start >= window.end:
        raise UsageError(f"The window is empty: it runs from {start} to {end}.")
    return window


def _edge(text: str | None, past_a_day: timedelta) -> datetime | None:
    if text is None:
        return None
    try:
        moment = in_utc(datetime.fromisoformat(text))
        return moment + past_a_day if len(text) <= len(date.max.isoformat()) else moment
    except (ValueError, OverflowError):
        raise UsageError(f"{text!r} is not a date. Write it as 2025-03-04.") from None
