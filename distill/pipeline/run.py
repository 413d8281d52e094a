"""One run: ingest, distil, publish."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from distill.config import Settings
from distill.config.loading import load_settings
from distill.models.analysts import Limits, choose_analyst
from distill.models.embedder import Embedder
from distill.pipeline.distil import distil_pending
from distill.pipeline.inbox import collect_inbox
from distill.pipeline.ingest import ingest
from distill.pipeline.order import enabled_steps
from distill.pipeline.report import RunReport
from distill.pipeline.session import Observer, Session, Unobserved
from distill.publish.build import build_snapshot
from distill.publish.shelf import Shelf
from distill.steps.step import Tools
from distill.store.journal import load_entries
from distill.store.ledger import StoredLedger
from distill.store.warehouse import Warehouse
from distill.workspace import Workspace


@dataclass(frozen=True)
class Request:
    sources: tuple[str, ...] = ()
    owner: str | None = None
    """The user of logs that name none."""
    limits: Limits = field(default_factory=Limits)


@contextmanager
def open_session(
    workspace: Workspace, settings: Settings, warehouse: Warehouse, limits: Limits
) -> Iterator[tuple[Session, StoredLedger]]:
    ledger = StoredLedger(warehouse)
    analyst = choose_analyst(workspace, settings, ledger, limits)
    tools = Tools(workspace, settings, analyst, Embedder(settings.encoder.for_grouping(), ledger))
    try:
        yield Session(tools, enabled_steps(settings), load_entries(warehouse), limits), ledger
    finally:
        ledger.flush()


def run(workspace: Workspace, request: Request, observer: Observer | None = None) -> RunReport:
    settings = load_settings(workspace)
    with Warehouse.open(workspace.warehouse) as warehouse:
        collect_inbox(workspace, warehouse)
        with open_session(workspace, settings, warehouse, request.limits) as (session, ledger):
            session.observer = observer or Unobserved()
            report, analyst = session.report, session.tools.analyst
            sources = request.sources or [str(workspace.root / each) for each in settings.sources]
            got = session.task(
                "ingest",
                lambda: ingest(workspace, warehouse, settings, sources, user=request.owner),
            )
            step = report.step("ingest")
            step.kept, step.dropped, step.notes = got.conversations, got.dropped, got.notes
            analyst.start()
            left = distil_pending(session, warehouse, ledger)
            waiting = analyst.finish()
            report.paused, report.backlog = waiting if left.steps else None, left.users
            for name, count in analyst.answered.items():
                report.step(name).model_calls = count
            for name, usage in analyst.usage().items():
                report.step(name).usage = usage
            shelf = Shelf(workspace.indexes)
            manifest = session.task(
                "publish", lambda: build_snapshot(warehouse, settings, ledger, shelf)
            )
            report.snapshot, report.published = manifest.version, manifest.version != shelf.live
            shelf.make_live(manifest.version)
            return report
