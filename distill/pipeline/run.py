"""One run: erase what was asked, ingest, distil, publish."""

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, field
from datetime import UTC, datetime
from functools import partial

from distill.analysts.choosing import Limits, choose_analyst, choose_embedder, start_models
from distill.config import Settings
from distill.config.loading import load_settings
from distill.errors import DistillError, UsageError
from distill.faults import name_fault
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
from distill.pipeline.publishing import Publisher
from distill.pipeline.report import RunReport
from distill.pipeline.session import Observer, Session, Unobserved
from distill.publish.shelf import Shelf
from distill.steps.step import Tools
from distill.store.journal import load_entries, save_entries
from distill.store.ledger import StoredLedger
from distill.store.runs import save_run
from distill.store.tombstones import Tombstones
from distill.store.warehouse import Warehouse
from distill.times import to_iso
from distill.workspace import Workspace

OUT_OF_TIME = "The time allowed is used up. Run the command again to go on."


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
    with take_workspace(workspace, request, create=True) as held, _recorded(held, request):
        session, warehouse = held.session, held.warehouse
        session.observer = observer or Unobserved()
        report, analyst = session.report, session.tools.analyst
        _obey_inbox(held)
        check_plugin_steps(held.settings)
        start_models(held.settings, analyst)
        if request.ingest:
            session.task("ingest", partial(_ingest, held, request))
        scope = Scope(_users_in_scope(warehouse, request), steps)
        left = distil_pending(session, warehouse, held.ledger, scope)
        waiting_for = analyst.finish()
        check_failures(session, left)
        if left.steps:
            report.paused = waiting_for or analyst.budget.paused or OUT_OF_TIME
            report.backlog = left.users
        if any(entry.action == ERASE for entry in read_inbox(workspace).entries):
            _obey_inbox(held)  # asked for during this run, and not to be published again
        if held.shelf.live or warehouse.rows("SELECT 1 FROM memories LIMIT 1"):
            session.task("publish", partial(Publisher(held).publish, stage=request.stage))
        elif not report.paused:
            raise _nothing_to_distil(
                report, left.all_users, request.sources or held.settings.sources
            )
        return report


def erase(workspace: Workspace, observer: Observer | None = None) -> RunReport:
    """Carry out the erasures that wait in the inbox, and no other work."""
    request = Request(command="forget")
    with take_workspace(workspace, request) as held, _recorded(held, request):
        held.session.observer = observer or Unobserved()
        _obey_inbox(held)
        held.session.report.snapshot = held.shelf.live
        return held.session.report


def _obey_inbox(held: HeldWorkspace) -> None:
    session, warehouse = held.session, held.warehouse
    inbox, receipt = read_inbox(held.workspace), Receipt()
    tombstones = Tombstones(held.workspace.erasures)
    requests = [entry for entry in inbox.entries if entry.action == ERASE]
    save_entries(warehouse, [entry for entry in inbox.entries if entry.action != ERASE])
    bury(requests, tombstones, warehouse, held.settings, receipt)
    apply_tombstones(held, tombstones, requests, receipt)
    inbox.clear()
    session.journal = load_entries(warehouse)
    finish_erasure(held, tombstones, receipt)
    session.report.receipt = None if receipt == Receipt() else asdict(receipt)
    for note in inbox.notes:
        session.report.step("ingest").note(note)


def _ingest(held: HeldWorkspace, request: Request) -> None:
    session, workspace = held.session, held.workspace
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
    report = session.report.step("ingest")
    report.kept, report.dropped = ingested.conversations, ingested.dropped
    report.notes += ingested.notes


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
        raise UsageError(f"Nothing is stored of user {unknown[0]!r}.")
    return {
        user for user, inside in rows if inside and (not request.users or user in request.users)
    }


def _nothing_to_distil(report: RunReport, users: int, sources: Sequence[str]) -> DistillError:
    notes = " ".join(note for step in report.steps.values() for note in step.notes[:2])
    if users:
        return DistillError(f"The stored logs gave no memory, so nothing is published. {notes}")
    advice = "Give the paths of logs, or list them as `sources` in distill.toml."
    if sources:
        advice = "`distill inspect` shows what the logs hold."
    return UsageError(
        f"There is nothing to distil: no conversation is stored. {advice} {notes}".strip()
    )


@contextmanager
def _recorded(held: HeldWorkspace, request: Request) -> Iterator[None]:
    """Count what the run spent, and keep its report for `distill status` however it ends."""
    report, analyst = held.session.report, held.session.tools.analyst
    started, started_at = time.monotonic(), to_iso(datetime.now(UTC))

    def record(outcome: str, error: str | None = None) -> None:
        for name, count in analyst.answered.items():
            report.step(name).model_calls = count
        for name, usage in analyst.usage().items():
            report.step(name).usage = usage
        head = {"command": request.command, "started_at": started_at, "outcome": outcome}
        tail = {"seconds": round(time.monotonic() - started, 1), "error": error, "receipt": None}
        save_run(held.workspace, head | report.to_dict() | tail)

    record("unfinished")  # which stands if the process is killed
    try:
        yield
    except BaseException as error:
        with suppress(OSError):
            record("failed", str(error) if isinstance(error, DistillError) else name_fault(error))
        raise
    record("paused" if report.paused else "done")
