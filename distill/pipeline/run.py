"""One run: erase what was asked, ingest, distil, publish."""

import stat
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import asdict, dataclass, field, replace
from functools import partial

from distill.analysts.choosing import Limits, choose_analyst, choose_embedder, start_models
from distill.config import Settings
from distill.config.loading import load_settings
from distill.config.operations import PublishSettings
from distill.errors import DistillError, UsageError
from distill.ingest.admission import Window
from distill.ingest.run import ingest
from distill.pipeline.distil import Scope, check_failures, distil_pending
from distill.pipeline.erasure.erase import apply_tombstones, finish_erasure
from distill.pipeline.erasure.receipt import Receipt
from distill.pipeline.erasure.requests import bury
from distill.pipeline.held import HeldWorkspace
from distill.pipeline.inbox import ERASE, read_inbox
from distill.pipeline.lock import hold
from distill.pipeline.order import check_plugin_steps, enabled_steps, with_related_steps
from distill.pipeline.publishing import LIVE_STEPS, Publisher
from distill.pipeline.recording import recorded
from distill.pipeline.report import RunReport
from distill.pipeline.session import Observer, Session
from distill.pipeline.tabulating import tabulated
from distill.publish.shelf import Shelf
from distill.snapshot.manifest import POINTER
from distill.steps.step import Tools
from distill.store.journal import load_entries, mark_applied, save_entries
from distill.store.ledger import StoredLedger
from distill.store.tombstones import Tombstones
from distill.store.warehouse import Warehouse
from distill.tables.writer import write_journal
from distill.workspace import Workspace

OUT_OF_TIME = "The time allowed is used up. Run the command again to go on."
EMPTY_WINDOW = "Nothing matched: no conversation starts in the window."


@dataclass(frozen=True)
class Request:
    sources: tuple[str, ...] = ()
    """None given: the `sources` of the settings."""
    owner: str | None = None
    """The user of logs that name none."""
    limits: Limits = field(default_factory=Limits)
    ingest: bool = True
    stage: bool = False
    window: Window | None = None
    users: tuple[str, ...] = ()
    steps: tuple[str, ...] = ()
    command: str = "run"
    wait_s: float = 0.5
    """How long to wait for another process to leave the workspace."""
    settings: Settings | None = None
    """None: those of distill.toml."""


@contextmanager
def open_session(
    workspace: Workspace, settings: Settings, warehouse: Warehouse, limits: Limits
) -> Iterator[tuple[Session, StoredLedger]]:
    ledger = StoredLedger(warehouse)
    analyst = choose_analyst(workspace, settings, ledger, limits)
    tools = Tools(
        workspace, settings, analyst, choose_embedder(settings.encoder.for_grouping(), analyst)
    )
    try:
        yield Session(tools, enabled_steps(settings), load_entries(warehouse), limits), ledger
    except BaseException:
        with suppress(DistillError):  # keep what was done, but report the first error
            ledger.flush()
        raise
    ledger.flush()


@contextmanager
def take_workspace(
    workspace: Workspace, request: Request, *, create: bool = False
) -> Iterator[HeldWorkspace]:
    """Everything that changes what is published holds the workspace through this."""
    settings = request.settings or load_settings(workspace)
    if not create:
        Warehouse.require(workspace.warehouse)
    with (
        hold(workspace, request.command, request.wait_s),
        Warehouse.open(workspace.warehouse) as warehouse,
        open_session(workspace, settings, warehouse, request.limits) as (session, ledger),
    ):
        yield HeldWorkspace(session, warehouse, ledger, Shelf(workspace.indexes))


def run(workspace: Workspace, request: Request, observer: Observer | None = None) -> RunReport:
    steps = with_related_steps(request.steps) if request.steps else None
    with (
        take_workspace(workspace, request, create=True) as held,
        recorded(held, request.command, observer),
        tabulated(held),
    ):
        session, warehouse = held.session, held.warehouse
        report, analyst = session.report, session.tools.analyst
        _obey_inbox(held)
        check_plugin_steps(held.settings)
        start_models(held.settings, analyst)
        if request.ingest:
            session.task("ingest", partial(_ingest, held, request))
        scope = Scope(_users_in_scope(warehouse, request), steps)
        if request.window and not scope.users:
            report.warnings.append(EMPTY_WINDOW)
        left = distil_pending(session, warehouse, held.ledger, scope)
        waiting_for = analyst.finish()
        check_failures(session, left)
        if left.steps:
            report.paused = waiting_for or analyst.budget.paused or OUT_OF_TIME
            report.backlog = left.users
        obeyed = session.journal  # what the inbox adds from here on waits for the next run
        if read_inbox(workspace).erasures:
            _obey_inbox(held)  # asked for during this run, and not to be published again
        if report.receipt and report.receipt["unfinished"]:
            report.warnings.append(f"An erasure is unfinished: {report.receipt['unfinished']}")
        _publish(held, request, left.all_users)
        if report.snapshot and not report.paused and scope == Scope():
            mark_applied(warehouse, obeyed, report.snapshot)
        return report


def erase(
    workspace: Workspace, observer: Observer | None = None, *, anew: bool = False
) -> RunReport:
    """Carry out the erasures that wait in the inbox, and no other work.

    `anew` gives up earlier erasures whose record is lost.
    """
    with ExitStack() as stack:
        request = Request(command="forget")
        try:
            held = stack.enter_context(take_workspace(workspace, request))
        except UsageError as fault:  # no mistake in the settings may keep a person searchable
            request = replace(request, settings=_stand_in_settings(workspace))
            held = stack.enter_context(take_workspace(workspace, request))
            held = replace(held, settings_fault=str(fault))
        stack.enter_context(recorded(held, request.command, observer))
        if anew:
            Tombstones.start_anew(held.warehouse, workspace.erasures)
        _obey_inbox(held)
        held.session.report.snapshot = held.shelf.live
        return held.session.report


def _stand_in_settings(workspace: Workspace) -> Settings:
    """Whoever could read the last snapshot must be able to read the next."""
    pointer = workspace.indexes / POINTER
    for_group = pointer.exists() and pointer.stat().st_mode & stat.S_IRGRP
    return Settings(publish=PublishSettings(readable_by="group" if for_group else "owner"))


def _obey_inbox(held: HeldWorkspace) -> None:
    session, warehouse = held.session, held.warehouse
    inbox, receipt = read_inbox(held.workspace), Receipt(unfinished=held.settings_fault)
    tombstones = Tombstones.known_to(warehouse, held.workspace.erasures)
    save_entries(warehouse, [entry for entry in inbox.entries if entry.action != ERASE])
    bury(inbox.erasures, tombstones, warehouse, held.settings, receipt)
    apply_tombstones(held, tombstones, inbox.erasures, receipt)
    if inbox.entries and held.workspace.tables.exists():  # so that they still show as waiting
        with suppress(OSError):
            write_journal(held.workspace, warehouse)
    if not held.settings_fault:  # else the requests wait to be read with the users' aliases
        inbox.clear()
    session.journal = load_entries(warehouse)
    finish_erasure(held, tombstones, receipt)
    session.report.receipt = None if receipt == Receipt() else asdict(receipt)
    for note in inbox.notes:
        session.report.step("ingest").note(note)


def _ingest(held: HeldWorkspace, request: Request) -> None:
    session, workspace = held.session, held.workspace
    try:
        ingested = ingest(
            workspace,
            held.warehouse,
            held.settings,
            request.sources,
            user=request.owner,
            window=request.window,
            screen=Tombstones(workspace.erasures).screen,
            progress=partial(session.observer.progress, "ingest"),
        )
    except DistillError as error:
        error.public = "The logs could not be read."  # a file may be named after its user
        raise
    report = session.report.step("ingest")
    report.kept, report.dropped = ingested.conversations, ingested.dropped
    report.notes += ingested.notes


def _publish(held: HeldWorkspace, request: Request, users: int) -> None:
    """After a shared step's crash the rest is only staged: a failed run changes nothing live."""
    session, report = held.session, held.session.report
    crashed = report.crashed_steps
    # A warehouse that was lost and made anew must not replace the snapshot with nothing.
    has_published = held.shelf.live and (users or held.warehouse.state(LIVE_STEPS) is not None)
    if has_published or held.warehouse.rows("SELECT 1 FROM memories LIMIT 1"):
        stage = request.stage or bool(crashed)
        session.task("publish", partial(Publisher(held).publish, stage=stage))
    elif not report.paused and not crashed:
        has_sources = bool(request.sources or held.settings.sources or held.settings.database)
        raise _nothing_to_distil(report, users, has_sources)
    if crashed:
        faults = " ".join(f"{name}: {report.steps[name].notes[-1]}" for name in crashed)
        rest = "`distill promote` makes the rest live. " if report.staged else ""
        raise DistillError(
            f"A shared step crashed, so nothing was published. {faults} {rest}DISTILL_DEBUG=1 "
            "shows the traceback, and `skip` under [run] leaves the step out."
        )


def _users_in_scope(warehouse: Warehouse, request: Request) -> set[str] | None:
    """A user who spoke in the window is distilled from all of their stored history."""
    if not request.window and not request.users:
        return None
    window = request.window or Window()
    rows = warehouse.rows(
        "SELECT user_id, bool_or(($1::TIMESTAMP IS NULL OR started_at >= $1) "
        "AND ($2::TIMESTAMP IS NULL OR started_at < $2)) FROM conversations GROUP BY user_id",
        *(edge and edge.replace(tzinfo=None) for edge in (window.start, window.end)),
    )
    if unknown := sorted(set(request.users) - {user for user, _ in rows}):
        raise UsageError(
            f"Nothing is stored of user {unknown[0]!r}.",
            public="Nothing is stored of one of the users that were named.",
        )
    return {
        user for user, inside in rows if inside and (not request.users or user in request.users)
    }


def _nothing_to_distil(report: RunReport, users: int, has_sources: bool) -> DistillError:
    notes = [note for step in report.steps.values() for note in step.notes[:2]]
    advice = "Give the paths of logs, or list them as `sources` in distill.toml."
    if has_sources:
        advice = "`distill inspect` shows what the logs hold."
    if EMPTY_WINDOW in report.warnings:
        public = EMPTY_WINDOW
    elif users:
        public = "The stored logs gave no memory, so nothing is published."
    else:
        public = f"There is nothing to distil: no conversation is stored. {advice}"
    return (DistillError if users else UsageError)(" ".join([public, *notes]), public=public)
