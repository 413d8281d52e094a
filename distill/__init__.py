"""Distil conversation logs into checked, versioned memory that agents read."""

from typing import TYPE_CHECKING, Any

from distill import telemetry
from distill.errors import DistillError, SnapshotError
from distill.memory import Memory, Source

if TYPE_CHECKING:
    from distill.serve.snapshot import Snapshot

__all__ = ["DistillError", "Memory", "Snapshot", "SnapshotError", "Source"]

# Dependencies read these switches when they are first imported, so they are set before any is.
telemetry.turn_off()


def __getattr__(name: str) -> Any:
    # The reader brings in NumPy and FAISS, which `distill --help` should not wait for.
    if name == "Snapshot":
        from distill.serve.snapshot import Snapshot

        return Snapshot
    raise AttributeError(f"module 'distill' has no attribute {name!r}")
