"""How runs are carried out and what they publish."""

from typing import Literal, Self

from pydantic import Field, model_validator

from distill.config.section import Section


class RunSettings(Section):
    """How a run is carried out."""

    skip: tuple[str, ...] = ()
    """Steps to leave out, along with the steps that need them."""
    max_failed_share: float = Field(default=0.05, ge=0, le=1)
    """If more than this share of the jobs or of the users fail, nothing is published."""
    wave_messages: int = Field(default=10_000, ge=1)
    """Users are distilled and stored in waves of about this many messages, which bounds memory."""
    scheduler: str | None = None
    """Distil users on the Dask cluster at this address, such as "tcp://127.0.0.1:8786"."""
    metrics_file: str | None = None
    """Where each run leaves its figures for Prometheus, if not in data/metrics.prom. They name no
    user, and this file is readable by all."""


class PrivacySettings(Section):
    """What may be shared between users."""

    min_users: int = Field(default=3, ge=1)
    """How many distinct users must stand behind a shared memory."""
    not_personal: tuple[str, ...] = ()
    """Terms that shared memories may hold although a user gave one as their name or address."""


class PublishSettings(Section):
    """How snapshots are published."""

    shards: int = Field(default=256, ge=1, le=65_536)
    """How many parts users are spread over. A night rewrites only the parts that changed."""
    compact: bool = False
    """Pack large parts, and write a night's changed users as a patch over their shards. Far less is
    written, but a program that reads the files without distill must know both."""
    max_patches: int = Field(default=16, ge=0, le=256)
    """With `compact`, how many patches may lie over one shard. With 0, a changed shard is written
    whole."""
    url: str | None = None
    """Also publish here: an fsspec URL such as s3://bucket/memory, used for nothing else."""
    readable_by: Literal["owner", "group"] = "owner"
    """Who may read indexes/. Choose "group" for a serving app that runs under another account."""
    max_drop: float = Field(default=0.5, ge=0, le=1)
    """The audit fails if a kind of memory shrinks by more than this share for no known reason."""
    stale_after_hours: float = Field(default=36, gt=0)
    """`distill status` exits with 1 if no run has brought the snapshot up to date for so long."""


class RetentionSettings(Section):
    """How long things are kept."""

    snapshots: int = Field(default=7, ge=2)
    """How many snapshots stay available for `rollback` and `diff`."""
    grace_hours: float = Field(default=24, ge=0)
    """A snapshot stays at least this long after it was last live, for readers still on it."""
    log_days: int | None = Field(default=None, ge=1)
    """Erase conversations that ended more than so many days ago, and all that came of them."""


class Probe(Section):
    """A question that each snapshot must answer before it goes live."""

    query: str
    """What to search for."""
    user: str | None = None
    """Whose memory to search, beside the shared one."""
    expect: tuple[str, ...] = ()
    """Each of these must be in the text of the hits, in any letter case."""
    forbid: tuple[str, ...] = ()
    """None of these may be."""
    k: int = Field(default=3, ge=1)
    """How many hits are read."""

    @model_validator(mode="after")
    def _checks_something(self) -> Self:
        if not (self.expect or self.forbid):
            raise ValueError("a probe needs `expect` or `forbid`")
        return self
