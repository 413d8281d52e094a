"""A workspace while one process holds its lock."""

from dataclasses import dataclass

from distill.config import Settings
from distill.pipeline.session import Session
from distill.publish.shelf import Shelf
from distill.store.ledger import StoredLedger
from distill.store.warehouse import Warehouse
from distill.workspace import Workspace


@dataclass(frozen=True)
class HeldWorkspace:
    session: Session
    warehouse: Warehouse
    ledger: StoredLedger
    shelf: Shelf
    settings_fault: str | None = None
    """Why an erasure has to do with the default settings, and so makes nothing again."""

    @property
    def settings(self) -> Settings:
        return self.session.tools.settings

    @property
    def workspace(self) -> Workspace:
        return self.session.tools.workspace
