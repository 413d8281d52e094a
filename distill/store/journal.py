"""Keeping the journal. Entries arrive through the inbox, so that nobody waits for a run."""

import json
import time
from collections.abc import Sequence

from distill.files import write_atomically
from distill.journal import Entry
from distill.store.warehouse import Warehouse
from distill.workspace import Workspace

_APPLIED_IN = "entries_applied_in"


def post(workspace: Workspace, entries: Sequence[Entry]) -> None:
    """Leave entries for the next run. Works while a run holds the workspace."""
    lines = "".join(json.dumps(entry.to_dict()) + "\n" for entry in entries)
    write_atomically(workspace.inbox / f"{time.time_ns()}-{entries[0].id}.jsonl", lines.encode())


def save_entries(warehouse: Warehouse, entries: Sequence[Entry]) -> None:
    known = {id_ for (id_,) in warehouse.rows("SELECT id FROM journal")}
    new = {entry.id: entry for entry in entries if entry.id not in known}
    if new:
        with warehouse.transaction():
            rows = [(id_, e.user, e.at, json.dumps(e.to_dict())) for id_, e in new.items()]
            warehouse.insert("journal", rows)
            warehouse.set_state(_APPLIED_IN, applied_in(warehouse) | dict.fromkeys(new))


def applied_in(warehouse: Warehouse) -> dict[str, str | None]:
    """By id, the first snapshot to obey each entry, or None. Earlier versions kept no record."""
    return warehouse.state(_APPLIED_IN) or {}


def mark_applied(warehouse: Warehouse, entries: Sequence[Entry], snapshot: str) -> None:
    if None in (snapshots := applied_in(warehouse)).values():
        due = (each.id for each in entries if snapshots.get(each.id, "") is None)
        warehouse.set_state(_APPLIED_IN, snapshots | dict.fromkeys(due, snapshot))


def load_entries(warehouse: Warehouse) -> list[Entry]:
    """Oldest first."""
    rows = warehouse.rows("SELECT entry FROM journal ORDER BY decided_at, id")
    return [Entry.from_dict(json.loads(entry)) for (entry,) in rows]


def delete_entries(warehouse: Warehouse, entries: Sequence[Entry]) -> None:
    ids = {entry.id for entry in entries}
    with warehouse.wanted(id=ids):
        warehouse.rows("DELETE FROM journal WHERE id IN (FROM wanted)")
    kept = {id_: each for id_, each in applied_in(warehouse).items() if id_ not in ids}
    warehouse.set_state(_APPLIED_IN, kept)
