"""The inbox, where commands and serving apps leave decisions for the next run."""

import json
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from pathlib import Path

from distill.decoding import decode
from distill.files import write_atomically
from distill.journal import Entry
from distill.pipeline.order import all_steps
from distill.workspace import Workspace

ERASE = "erase"
REJECTED = ".rejected"
_SHAPES = {"user": str, "target": dict, "value": dict, "at": str}


@dataclass
class Inbox:
    """What waited there when it was read."""

    files: list[Path] = field(default_factory=list)
    entries: list[Entry] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def clear(self) -> None:
        """Call it once the entries are stored. Reading them again after a crash is harmless."""
        for file in self.files:
            file.unlink()


def read_inbox(workspace: Workspace) -> Inbox:
    """A line that is not an entry is copied to NAME.rejected, and the others count."""
    inbox = Inbox(files=sorted(workspace.inbox.glob("*.jsonl")))
    for file in inbox.files:
        written_at = datetime.fromtimestamp(file.stat().st_mtime, UTC)
        rejected = []
        for number, line in enumerate(decode(file.read_bytes()).split("\n"), 1):
            try:
                inbox.entries += [_parse(line, written_at, number)] if line.strip() else []
            except (ValueError, RecursionError) as error:
                reason = "it is not JSON" if isinstance(error, json.JSONDecodeError) else error
                inbox.notes.append(f"{file}, line {number} is kept in *{REJECTED}: {reason}.")
                rejected.append(line + "\n")
        if rejected:
            write_atomically(file.with_suffix(REJECTED), "".join(rejected).encode())
    return inbox


def _parse(line: str, written_at: datetime, number: int) -> Entry:
    record = json.loads(line)
    actions = sorted({ERASE, *(action for step in all_steps() for action in step.actions)})
    if not isinstance(record, dict) or record.get("action") not in actions:
        raise ValueError(f"`action` must be one of {', '.join(actions)}")
    if unknown := record.keys() - {"action", *_SHAPES}:
        raise ValueError(f"it has a key other than action, {', '.join(_SHAPES)} ({len(unknown)})")
    for key, shape in _SHAPES.items():
        if record.get(key) is not None and not isinstance(record[key], shape):
            raise ValueError(f"`{key}` must be {'a string' if shape is str else 'an object'}")
    json.dumps(record, ensure_ascii=False).encode()  # a lone surrogate cannot be stored
    entry = Entry.from_dict(record)
    if entry.action == ERASE:
        _check_erasure(entry)
    # Lines without a time are ordered by their place in the file.
    return (
        entry if record.get("at") else replace(entry, at=written_at + number * datetime.resolution)
    )


def _check_erasure(entry: Entry) -> None:
    """A misspelt target must not turn into the erasure of the whole user."""
    named = all(value and isinstance(value, str) for value in entry.target.values())
    if not named or len(entry.target) > 1 or entry.target.keys() - {"conversation", "memory"}:
        raise ValueError("the `target` of an erasure names one `conversation` or one `memory`")
    if not entry.user and not entry.target:
        raise ValueError("an erasure needs a `user` or a `target`")
