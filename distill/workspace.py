"""A workspace: a folder with optional settings, working data and published snapshots."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Workspace:
    root: Path

    @property
    def settings_file(self) -> Path:
        return self.root / "distill.toml"

    @property
    def prompts(self) -> Path:
        return self.root / "prompts"

    @property
    def data(self) -> Path:
        return self.root / "data"

    @property
    def warehouse(self) -> Path:
        return self.data / "warehouse.duckdb"

    @property
    def tables(self) -> Path:
        """The operator's copy of the warehouse, which no run locks."""
        return self.data / "tables"

    @property
    def console_key(self) -> Path:
        return self.data / "console.key"

    @property
    def batches(self) -> Path:
        return self.data / "batches"

    @property
    def inbox(self) -> Path:
        """Journal entries that wait for the next run."""
        return self.data / "inbox"

    @property
    def reports(self) -> Path:
        return self.data / "reports"

    @property
    def runs(self) -> Path:
        return self.data / "runs.jsonl"

    @property
    def erasures(self) -> Path:
        """Kept outside data/, so that restoring a backup of that cannot undo an erasure."""
        return self.root / "erasures"

    @property
    def indexes(self) -> Path:
        return self.root / "indexes"
