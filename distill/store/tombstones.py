"""What remains of erased data: keyed hashes and cut-off times, which keep it from coming back."""

import hashlib
import json
import os
import shutil
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from datetime import datetime
from functools import cached_property
from pathlib import Path

from distill.conversation import Conversation, Message
from distill.errors import DistillError
from distill.files import write_atomically
from distill.hashing import fingerprint
from distill.store.warehouse import Warehouse
from distill.times import from_iso, in_utc, to_iso

ERASED = "[erased]"
KEY_BYTES = 32
APPLIED = "tombstones_applied"
_KNOWN = "tombstones_known"


class ErasuresLost(DistillError):
    def __init__(self, folder: Path, fault: str) -> None:
        super().__init__(
            f"{folder} {fault}, so erased data could come back. Restore its latest backup. If "
            "there is none, `distill forget --anew --file FILE` starts a new record with the "
            "users in FILE."
        )


@dataclass(frozen=True)
class Tombstone:
    subject: str
    """The keyed hash of a user, of (user, conversation), or of (user, conversation, message)."""
    cut_off: str | None = None
    """For a user: conversations that start later are accepted."""
    span: str | None = None
    """For a message: the keyed hash of the erased text."""
    length: int = 0


class Tombstones:
    """One file, rewritten whole, with its key beside it."""

    def __init__(self, folder: Path) -> None:
        self._file, self._key_file = folder / "tombstones.json", folder / "key"
        try:
            stored = json.loads(self._file.read_bytes()) if self._file.exists() else {}
            self.stones = [Tombstone(**each) for each in stored.get("tombstones", [])]
            self.logs_before = from_iso(stored.get("logs_before"))
            """Conversations that ended earlier are past retention."""
            self.snapshots_before: str = stored.get("snapshots_before", "")
            """Snapshots of earlier versions may hold erased data."""
        except (ValueError, TypeError, AttributeError):
            raise ErasuresLost(folder, "has a damaged tombstones.json") from None
        if self.stones and not self._key_is_whole():
            raise ErasuresLost(folder, "has lost its key")
        if (seal := stored.pop("seal", None)) and seal != self._hash(fingerprint(stored)):
            raise ErasuresLost(folder, "has an altered key or tombstones.json")
        self._by_subject = defaultdict(list)
        for stone in self.stones:
            self._by_subject[stone.subject].append(stone)

    @classmethod
    def known_to(cls, warehouse: Warehouse, folder: Path) -> "Tombstones":
        """Refuses a folder that lacks any erasure which the warehouse has seen."""
        tombstones = cls(folder)
        if warehouse.state(APPLIED) and not tombstones.digest:
            raise ErasuresLost(folder, "is missing or empty, though erasures were made")
        if (known := warehouse.state(_KNOWN)) and known != tombstones._proof(known[0]):
            raise ErasuresLost(folder, "lacks some of the erasures that were made")
        return tombstones

    def make_known(self, warehouse: Warehouse) -> None:
        if self.stones and warehouse.state(_KNOWN) != (proof := self._proof(len(self.stones))):
            warehouse.set_state(_KNOWN, proof)

    @classmethod
    def start_anew(cls, warehouse: Warehouse, folder: Path) -> None:
        """Give up the erasures that are lost. Those that can still be read stay in force."""
        for name in (APPLIED, _KNOWN):
            warehouse.set_state(name, None)
        with suppress(ErasuresLost):
            cls(folder)
            return
        shutil.move(folder, warehouse.path.with_name(f"damaged-erasures-{os.urandom(4).hex()}"))

    def _proof(self, count: int) -> list[object]:
        """Of the key and the first tombstones, to which later ones are only ever added."""
        return [count, self._hash(fingerprint([asdict(each) for each in self.stones[:count]]))]

    @property
    def digest(self) -> str | None:
        if not self.stones and not self.logs_before:
            return None
        return fingerprint([asdict(each) for each in self.stones], to_iso(in_utc(self.logs_before)))

    def bury_user(self, user: str, cut_off: datetime) -> None:
        self._add(Tombstone(self._hash(user), cut_off=to_iso(in_utc(cut_off))))

    def bury_conversation(self, user: str, conversation: str) -> None:
        self._add(Tombstone(self._hash(user, conversation)))

    def bury_span(self, user: str, conversation: str, message: str, text: str) -> None:
        subject = self._hash(user, conversation, message)
        self._add(Tombstone(subject, span=self._hash(text), length=len(text)))

    def save(self) -> None:
        stored = {
            "format": 1,
            "logs_before": to_iso(in_utc(self.logs_before)),
            "snapshots_before": self.snapshots_before,
            "tombstones": [asdict(each) for each in self.stones],
        }
        seal = {"seal": self._hash(fingerprint(stored))} if self.stones else {}
        write_atomically(self._file, json.dumps(stored | seal, indent=1).encode())

    def refuses(
        self, user: str, conversation: str, started_at: datetime | None, ended_at: datetime | None
    ) -> bool:
        """Whether a conversation is erased as a whole."""
        if self.logs_before and ended_at and ended_at < self.logs_before:
            return True
        cut_offs = filter(None, (from_iso(stone.cut_off) for stone in self._on(user)))
        early = any(started_at is None or started_at <= cut_off for cut_off in cut_offs)
        return early or bool(self._on(user, conversation))

    def has_spans_in(self, user: str, conversation: str, message: str) -> bool:
        return bool(self._on(user, conversation, message))

    @property
    def has_spans(self) -> bool:
        return any(stone.span for stone in self.stones)

    def screen(self, conversation: Conversation) -> Conversation | None:
        """The conversation without what was erased, or None if all of it was."""
        user, id_ = conversation.user, conversation.id
        if self.refuses(user, id_, conversation.started_at, conversation.ended_at):
            return None
        if not self.stones:
            return conversation
        messages = [self._blank(m, self._on(user, id_, m.id)) for m in conversation.messages]
        return replace(conversation, messages=messages)

    def _blank(self, message: Message, stones: Sequence[Tombstone]) -> Message:
        """A span is found by its hash, not its place, which masks and other erasures move."""
        for stone in stones:
            text, size = message.content, stone.length
            windows = (text[start : start + size] for start in range(len(text) - size + 1))
            if found := next((each for each in windows if self._hash(each) == stone.span), None):
                message = replace(message, content=text.replace(found, ERASED))
        return message

    def _on(self, *subject: str) -> Sequence[Tombstone]:
        return self._by_subject.get(self._hash(*subject), ()) if self.stones else ()

    def _add(self, stone: Tombstone) -> None:
        if stone not in self._by_subject[stone.subject]:
            self.stones.append(stone)
            self._by_subject[stone.subject].append(stone)

    def _hash(self, *parts: str) -> str:
        return hashlib.blake2b(
            json.dumps(parts).encode(), key=self._key, digest_size=16
        ).hexdigest()

    def _key_is_whole(self) -> bool:
        return self._key_file.exists() and self._key_file.stat().st_size == KEY_BYTES

    @cached_property
    def _key(self) -> bytes:
        if not self._key_is_whole():  # and so there are no tombstones yet
            write_atomically(self._key_file, os.urandom(KEY_BYTES))
        return self._key_file.read_bytes()
