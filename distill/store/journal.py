"""Keeping the journal. Entries arrive through the inbox, so that nobody waits for a run."""

import json
import time
from collections.abc import Sequence

from distill.files import write_atomically
from distill.journal import Entry
from distill.store.warehouse import Warehouse
from distill.workspace import Workspace


def post(workspace: Workspace, entries: Sequence[Entry]) -> None:
    """Leave entries for the next run. Works while a run holds the workspace."""
    lines = "".join(json.dumps(entry.to_dict()) + "\n" for entry in entries)
    write_atomically(workspace.inbox / f"{time.time_ns()}-{entries[0].id}.jsonl", lines.encode())


def save_entries(warehouse: Warehouse, entries: Sequence[Entry]) -> None:
    known = {id_ for (id_,) in warehouse.rows("SELECT id FROM journal")}
    new = {entry.id: entry for entry in entries if entry.id not in known}
    warehouse.insert(
        "journal", [(i, e.user, e.at, json.dumps(e.to_dict())) for i, e in new.items()]
    )


def load_entries(warehouse: Warehouse) -> list[Entry]:
    """Oldest first."""
    rows = warehouse.rows("SELECT entry FROM journal ORDER BY decided_at, id")
    return [Entry.from_dict(json.loads(entry)) for (entry,) in rows]


def delete_entries(warehouse: Warehouse, entries: Sequence[Entry]) -> None:
    with warehouse.wanted(id=(entry.id for entry in entries)):
        warehouse.rows("DELETE FROM journal WHERE id IN (FROM wanted)")
