"""The folder data/batches/: what has been handed over and is not answered yet.

Beside each batch lies NAME.tickets.json, which says what its requests ask for and holds no text.
"""

import json
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from distill.analysts.chat.intake import Setback
from distill.analysts.chat.requests import Request, Ticket
from distill.decoding import decode
from distill.errors import DistillError
from distill.files import write_atomically
from distill.workspace import Workspace

URL = "/v1/chat/completions"


@dataclass
class Upload:
    """A batch's traces at the provider."""

    url: str
    file_id: str
    uploaded_at: int
    batch_id: str | None = None
    """None until the provider has confirmed the batch, which may exist even so."""


@dataclass
class Batch:
    name: str
    tickets: list[Ticket]
    upload: Upload | None = None
    """None for batch files."""


class BatchFolder:
    def __init__(self, workspace: Workspace) -> None:
        self.path = workspace.batches
        self._setbacks = self.path / "setbacks.json"

    def requests(self, batch: Batch) -> Path:
        return self.path / f"{batch.name}.requests.jsonl"

    def responses(self, batch: Batch) -> Path:
        return self.path / f"{batch.name}.responses.jsonl"

    def load(self) -> list[Batch]:
        return [_read_batch(path) for path in sorted(self.path.glob("[!.]*.tickets.json"))]

    def drop_damaged(self) -> list[str]:
        """Delete the tickets that cannot be read, and return the names of their batches."""
        names = []
        for path in sorted(self.path.glob("[!.]*.tickets.json")):
            try:
                _read_batch(path)
            except DistillError:
                path.unlink()
                names.append(path.name.removesuffix(".tickets.json"))
        return names

    def save(self, batch: Batch) -> None:
        write_atomically(self._tickets(batch), json.dumps(asdict(batch)).encode())

    def remove(self, batch: Batch) -> None:
        for path in (self.requests(batch), self.responses(batch), self._tickets(batch)):
            path.unlink(missing_ok=True)

    def load_setbacks(self) -> dict[str, Setback]:
        with suppress(OSError, ValueError, TypeError, AttributeError):  # then they start afresh
            saved = json.loads(self._setbacks.read_bytes())
            return {key: Setback(**each) for key, each in saved.items()}
        return {}

    def save_setbacks(self, setbacks: Mapping[str, Setback]) -> None:
        if setbacks:
            saved = {key: asdict(each) for key, each in setbacks.items()}
            write_atomically(self._setbacks, json.dumps(saved).encode())
        else:
            self._setbacks.unlink(missing_ok=True)

    def _tickets(self, batch: Batch) -> Path:
        return self.path / f"{batch.name}.tickets.json"


def request_line(request: Request) -> bytes:
    line = {"custom_id": request.ticket.id, "method": "POST", "url": URL, "body": request.body}
    return json.dumps(line, ensure_ascii=False, separators=(",", ":")).encode() + b"\n"


def read_lines(content: bytes, mask: Callable[[str], str] = str) -> Iterator[dict[str, Any]]:
    """The lines of a batch file that name a request. A damaged line spoils no other."""
    for line in mask(decode(content)).replace("\r", "\n").split("\n"):
        with suppress(ValueError, RecursionError):
            value = json.loads(line.lstrip("\ufeff"))
            if isinstance(value, dict) and isinstance(value.get("custom_id"), str):
                yield value


def count_open_batches(workspace: Workspace) -> int:
    return sum(bool(batch.tickets) for batch in BatchFolder(workspace).load())


def erase_users(workspace: Workspace, users: Collection[str]) -> list[str]:
    """Take these users out of every batch, and return the copies that are out of reach.

    Shared jobs go too, since they may derive from these users. A response to a request that was
    taken out is ignored when it comes. It needs no network.
    """
    folder, gone = BatchFolder(workspace), {*users, None}
    known: set[Path] = set()
    unreached = [
        f"Whatever was handed over in the batch {name}, whose record was damaged."
        for name in folder.drop_damaged()
    ]
    for batch in folder.load():
        kept = [ticket for ticket in batch.tickets if ticket.owner not in gone]
        files = [
            path for path in (folder.requests(batch), folder.responses(batch)) if path.exists()
        ]
        known.update(files)
        for path in files:
            _keep_lines(path, kept)
        if len(kept) < len(batch.tickets):
            unreached.append(_copy_elsewhere(folder, batch))
            batch.tickets = kept
            folder.save(batch)
    # Without tickets there is no telling whose text a file holds, and no run can use it.
    for pattern in ("*.requests.jsonl", "*.responses.jsonl", ".*.tmp"):
        for path in set(folder.path.glob(pattern)) - known:
            path.unlink()
    folder.save_setbacks({k: s for k, s in folder.load_setbacks().items() if s.owner not in gone})
    return unreached


def _keep_lines(path: Path, tickets: Sequence[Ticket]) -> None:
    ids, content = {ticket.id for ticket in tickets}, path.read_bytes()
    lines = [line for line in read_lines(content) if line["custom_id"] in ids]
    if not lines:
        path.unlink()
    elif len(lines) != len(content.strip().splitlines()):
        write_atomically(path, "".join(json.dumps(line) + "\n" for line in lines).encode())


def _copy_elsewhere(folder: BatchFolder, batch: Batch) -> str:
    if batch.upload:
        return (
            f"The file {batch.upload.file_id} at {batch.upload.url} and its batch's results. The "
            "first run after that batch ends deletes them."
        )
    return f"Any copy made of {folder.requests(batch)}, and the responses to it."


def _read_batch(path: Path) -> Batch:
    try:
        saved = json.loads(path.read_bytes())
        upload = Upload(**saved["upload"]) if saved["upload"] else None
        tickets = [Ticket(**each) for each in saved["tickets"]]
    except (ValueError, KeyError, TypeError):
        raise DistillError(
            f"{path} is damaged. Restore it, or delete it to have its jobs asked for again."
        ) from None
    return Batch(path.name.removesuffix(".tickets.json"), tickets, upload)
