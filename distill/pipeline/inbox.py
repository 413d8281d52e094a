"""The inbox, where commands and serving apps leave decisions for the next run."""

import json
import re
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from distill.decoding import decode
from distill.files import write_atomically
from distill.journal import Entry
from distill.pipeline.order import all_steps
from distill.records.fields import as_id
from distill.records.rejects import Unreadable
from distill.times import in_utc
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
    rejected: dict[Path, list[str]] = field(default_factory=dict)
    """The lines that are no entries, by the file that is to keep them."""

    @property
    def erasures(self) -> list[Entry]:
        return [entry for entry in self.entries if entry.action == ERASE]

    def clear(self) -> None:
        """Call it once the entries are stored. Reading them again after a crash is harmless."""
        for file, lines in self.rejected.items():
            _write_lines(
                file, [*dict.fromkeys([*_lines(file), *lines] if file.exists() else lines)]
            )
        for file in self.files:
            file.unlink(missing_ok=True)


def read_inbox(workspace: Workspace) -> Inbox:
    """It changes nothing. A line that is not an entry spoils no other."""
    inbox = Inbox(files=sorted(filter(Path.is_file, workspace.inbox.glob("*.jsonl"))))
    for file in inbox.files:
        try:
            written_at = datetime.fromtimestamp(file.stat().st_mtime, UTC)
            content = file.read_bytes()
        except FileNotFoundError:  # a run has just taken it
            continue
        for number, line in enumerate(decode(content).split("\n"), 1):
            try:
                inbox.entries += [_parse(line, written_at, number)] if line.strip() else []
            except (ValueError, RecursionError, OverflowError) as error:
                reason = "it is not JSON" if isinstance(error, json.JSONDecodeError) else error
                inbox.notes.append(f"{file}, line {number} is kept in *{REJECTED}: {reason}.")
                inbox.rejected.setdefault(file.with_suffix(REJECTED), []).append(line)
    return inbox


def rejected_files(workspace: Workspace) -> list[Path]:
    return sorted(workspace.inbox.glob(f"*{REJECTED}"))


def erase_rejected(workspace: Workspace, users: Collection[str], gone: Collection[str]) -> None:
    """Drop these users' rejected lines. A request for erasure stays unless its user is `gone`."""
    for file in rejected_files(workspace):
        kept = [line for line in _lines(file) if not _names(line, gone if ERASE in line else users)]
        _write_lines(file, kept)


def _names(line: str, users: Collection[str]) -> bool:
    spellings = {*users, *(json.dumps(user)[1:-1] for user in users)}
    return any(
        re.search(rf"(?<![\w@.-]){re.escape(each)}(?![\w@-])", line)
        for each in spellings
        if each in line
    )


def _lines(file: Path) -> list[str]:
    return [line for line in decode(file.read_bytes()).split("\n") if line.strip()]


def _write_lines(file: Path, lines: list[str]) -> None:
    if lines:
        write_atomically(file, "".join(f"{line}\n" for line in lines).encode())
    else:
        file.unlink()


def _parse(line: str, written_at: datetime, number: int) -> Entry:
    record = json.loads(line)
    actions = sorted({ERASE, *(action for step in all_steps() for action in step.actions)})
    if not isinstance(record, dict) or record.get("action") not in actions:
        raise ValueError(f"`action` must be one of {', '.join(actions)}")
    if unknown := record.keys() - {"action", *_SHAPES}:
        raise ValueError(f"it has a key other than action, {', '.join(_SHAPES)} ({len(unknown)})")
    _spell_ids(record, "user")
    if isinstance(record.get("target"), dict):
        _spell_ids(record["target"], "conversation", "message")
    for key, shape in _SHAPES.items():
        if record.get(key) is not None and not isinstance(record[key], shape):
            raise ValueError(f"`{key}` must be {'a string' if shape is str else 'an object'}")
    json.dumps(record, ensure_ascii=False).encode()  # a lone surrogate cannot be stored
    entry = Entry.from_dict(record)
    in_utc(entry.at)  # nor can a time at the edge of the calendar
    if entry.action == ERASE:
        _check_erasure(entry)
    # Lines without a time are ordered by their place in the file.
    return (
        entry if record.get("at") else replace(entry, at=written_at + number * datetime.resolution)
    )


def _spell_ids(fields: dict[str, Any], *keys: str) -> None:
    """As ingestion does, so that 1042 names the user "1042"."""
    for key in keys:
        with suppress(Unreadable):
            if fields.get(key) is not None:
                fields[key] = as_id(fields[key])


def _check_erasure(entry: Entry) -> None:
    """A misspelt target must not turn into the erasure of the whole user."""
    named = all(value and isinstance(value, str) for value in entry.target.values())
    if not named or len(entry.target) > 1 or entry.target.keys() - {"conversation", "memory"}:
        raise ValueError("the `target` of an erasure names one `conversation` or one `memory`")
    if not entry.user and not entry.target:
        raise ValueError("an erasure needs a `user` or a `target`")
