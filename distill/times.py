"""Moments in time. Inside distill they are always aware and in UTC."""

from datetime import UTC, datetime

EARLIEST = datetime.min.replace(tzinfo=UTC)
"""Where undated things sort."""


def in_utc(moment: datetime) -> datetime:
    """The same moment in UTC. One with no zone is taken to be in UTC already."""
    return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)


def to_iso(moment: datetime | None) -> str | None:
    return in_utc(moment).isoformat().replace("+00:00", "Z") if moment else None


def from_iso(text: str | None) -> datetime | None:
    return in_utc(datetime.fromisoformat(text)) if text else None
