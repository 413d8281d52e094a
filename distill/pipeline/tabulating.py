"""When the operator's tables are written: after each change, and for whoever first needs them."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager

from distill.config import Settings
from distill.config.loading import load_settings
from distill.errors import DistillError
from distill.faults import public_reason
from distill.pipeline.held import HeldWorkspace
from distill.pipeline.lock import Busy, hold
from distill.store.warehouse import Warehouse
from distill.tables.layout import Manifest
from distill.tables.reader import Tables
from distill.tables.writer import write_tables
from distill.workspace import Workspace


def update_tables(workspace: Workspace, warehouse: Warehouse, settings: Settings) -> list[str]:
    """Returns warnings. The tables are only a copy, so their failure fails no run."""
    try:
        write_tables(workspace, warehouse, settings.privacy.min_users)
    except Exception as error:
        return [f"The operator's tables were not brought up to date: {public_reason(error)}"]
    return []


@contextmanager
def tabulated(held: HeldWorkspace) -> Iterator[None]:
    """The tables follow the work inside, also if it fails: what it stored may explain why."""

    def update() -> None:
        warnings = update_tables(held.workspace, held.warehouse, held.settings)
        held.session.report.warnings += warnings

    try:
        yield
    except DistillError:
        update()
        raise
    update()


def purge_tables(held: HeldWorkspace) -> None:
    """Leave no erased row in any file, even if that leaves no tables until the next run."""
    try:
        write_tables(held.workspace, held.warehouse, held.settings.privacy.min_users, purge=True)
    except Exception:
        if held.workspace.tables.exists():
            shutil.rmtree(held.workspace.tables)


def require_tables(workspace: Workspace) -> None:
    """A workspace of an earlier version has none yet."""
    if Manifest.read(workspace.tables):
        return
    try:
        with opened(workspace) as warehouse:
            write_tables(workspace, warehouse, load_settings(workspace).privacy.min_users)
    except Busy as busy:
        raise Busy(f"The tables are written when the first run ends. {busy}") from None


@contextmanager
def open_tables(workspace: Workspace) -> Iterator[Tables]:
    require_tables(workspace)
    with Tables.at(workspace.tables) as tables:
        yield tables


@contextmanager
def opened(workspace: Workspace) -> Iterator[Warehouse]:
    Warehouse.require(workspace.warehouse)
    # Held as `status` holds it, so that a run that starts meanwhile waits instead of failing.
    with hold(workspace, "status"), Warehouse.open(workspace.warehouse) as warehouse:
        yield warehouse
