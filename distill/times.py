"""Moments in time. Inside distill they are aware, and keep the UTC offset of whoever spoke.

`.date()` is therefore the speaker's day. Whatever goes into a stable id is taken `in_utc` first.
"""

from datetime import UTC, datetime
from typing import overload

EARLIEST = datetime.min.replace(tzinfo=UTC)
"""Where undated things sort."""


@overload
def in_utc(moment: datetime) -> datetime: ...
@overload
def in_utc(moment: None) -> None: ...
def in_utc(moment: datetime | None) -> datetime | None:
    """The same moment in UTC. One with no zone is taken to be in UTC already."""
    return moment and _aware(moment).astimezone(UTC)


def to_iso(moment: datetime | None) -> str | None:
    """With its offset, so the texts do not sort in time order."""
    return _aware(moment).isoformat().replace("+00:00", "Z") if moment else None


def from_iso(text: str | None) -> datetime | None:
    return _aware(datetime.fromisoformat(text)) if text else None


def offset_s(moment: datetime | None) -> int:
    """The seconds east of UTC."""
    offset = moment.utcoffset() if moment else None
    return int(offset.total_seconds()) if offset else 0


def _aware(moment: datetime) -> datetime:
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)
