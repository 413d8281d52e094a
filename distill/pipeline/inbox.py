"""Taking the entries that wait in the inbox into the journal."""

import json

from distill.journal import Entry
from distill.store.journal import save_entries
from distill.store.warehouse import Warehouse
from distill.workspace import Workspace


def collect_inbox(workspace: Workspace, warehouse: Warehouse) -> None:
    for file in sorted(workspace.inbox.glob("*.jsonl")):
        lines = file.read_bytes().splitlines()
        save_entries(warehouse, [Entry.from_dict(json.loads(line)) for line in lines if line])
        file.unlink()
