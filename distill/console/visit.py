"""What the views work with: one console for the process, and one visit for each request."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple, TypeVar

from distill.console.addresses import Addresses
from distill.console.background import Background
from distill.console.rendering import templates
from distill.errors import SnapshotError
from distill.journal import Entry
from distill.pipeline.inbox import read_inbox
from distill.pipeline.tabulating import require_tables
from distill.serve.snapshot import Snapshot
from distill.serve.storage.follower import Follower
from distill.serve.storage.release import Release
from distill.snapshot.manifest import live_version
from distill.store.journal import post
from distill.store.runs import Run, load_runs, runs_changed_at
from distill.tables.reader import Tables
from distill.workspace import Workspace

T = TypeVar("T")
Form = Mapping[str, str]
PAGE_ROWS = 50


class Page(NamedTuple):
    template: str
    section: str
    """The item of the menu that it belongs to."""
    context: dict[str, Any]


class Console:
    def __init__(self, workspace: Workspace) -> None:
        self.workspace, self.background = workspace, Background()
        self.addresses = Addresses(workspace.console_key)
        self.templates = templates(self.addresses)
        self._runs: tuple[object, list[Run]] = None, []

    @property
    def snapshot(self) -> Snapshot:
        return Snapshot(self._follower, (), {})

    def tables(self) -> AbstractContextManager[Tables]:
        require_tables(self.workspace)
        return self._tables.for_thread()

    def runs(self) -> list[Run]:
        """The latest first. Every page needs them, so they are read only when they change."""
        changed = runs_changed_at(self.workspace)
        if self._runs[0] != changed:
            self._runs = changed, load_runs(self.workspace)[::-1]
        return self._runs[1]

    def with_release(self, work: Callable[[Release | None], T]) -> T:
        """On the live snapshot. Without one that can be read, the tables still have their say."""
        try:
            follower = self._follower if live_version(self.workspace.indexes) else None
        except SnapshotError:
            follower = None
        return follower.answer(work) if follower else work(None)

    @cached_property
    def _tables(self) -> Tables:
        return Tables(self.workspace.tables)

    @cached_property
    def _follower(self) -> Follower:
        return Follower(self.workspace.indexes, None, refresh_s=0)


@dataclass
class Visit:
    console: Console
    tables: Tables
    release: Release | None
    view: str
    arguments: dict[str, Any] = field(default_factory=dict)

    @property
    def workspace(self) -> Workspace:
        return self.console.workspace

    def to(self, view: str, /, **arguments: Any) -> str:
        return self.console.addresses.to(view, **arguments)

    def again(self, **changes: Any) -> str:
        """This view's address, with some arguments changed."""
        return self.to(self.view, **self.arguments | changes)

    def action(self, name: str, /, **arguments: Any) -> str:
        """Where a form is sent. Its target cannot be altered, and it leads back here."""
        return self.to(name, back=[self.view, self.arguments], **arguments)

    def post(self, entries: Sequence[Entry]) -> None:
        post(self.workspace, entries)

    @cached_property
    def waiting(self) -> list[Entry]:
        """The decisions that the live snapshot does not obey yet, oldest first."""
        posted = read_inbox(self.workspace).entries  # first, since a run moves them to the journal
        live = self.release.manifest.version if self.release else ""
        taken_in = self.tables.entries("NOT is_applied OR snapshot > ?", live)
        return sorted({each.id: each for each in taken_in + posted}.values(), key=lambda e: e.at)

    def waiting_for(self, user: str | None, **target: str) -> list[Entry]:
        return [
            each
            for each in self.waiting
            if each.user == user and all(each.target.get(k) == v for k, v in target.items())
        ]


def rows_of(page: int) -> slice:
    return slice(page * PAGE_ROWS, (page + 1) * PAGE_ROWS)


def limit_of(page: int) -> str:
    return f"LIMIT {PAGE_ROWS} OFFSET {rows_of(int(page)).start}"
