"""How runs are carried out and what they publish."""

from pydantic import Field

from distill.config.section import Section


class RunSettings(Section):
    """How a run is carried out."""

    skip: tuple[str, ...] = ()
    """Steps to leave out, along with the steps that need them."""
    max_failed_share: float = Field(default=0.05, ge=0, le=1)
    """If more than this share of the jobs or of the users fail, nothing is published."""
    wave_messages: int = Field(default=10_000, ge=1)
    """Users are distilled and stored in waves of about this many messages, which bounds memory."""


class PrivacySettings(Section):
    """What may be shared between users."""

    min_users: int = Field(default=3, ge=1)
    """How many distinct users must stand behind a shared memory."""


class PublishSettings(Section):
    """How snapshots are published."""

    shards: int = Field(default=256, ge=1, le=65_536)
    """How many parts users are spread over. A night rewrites only the parts that changed."""
