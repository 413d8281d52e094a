"""Taking records into the warehouse, a batch at a time, so that large files fit in memory."""

import gc
import secrets
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property

from distill.conversation import Conversation
from distill.hashing import fingerprint
from distill.ingest.account import Ingested
from distill.ingest.admission import Admission, id_of_call
from distill.ingest.reading import Found, read_file
from distill.ingest.sources import LogFile
from distill.ingest.stitcher import Stitcher
from distill.ingest.stitching.pieces import Piece
from distill.records.rejects import Unreadable
from distill.store.conversations import save_conversations, save_origins
from distill.store.log_files import Reading
from distill.store.warehouse import Warehouse

BATCH_MESSAGES = 50_000
BATCH_CHARS = 50_000_000


@contextmanager
def _collecting_seldom() -> Iterator[None]:
    """A batch is many small objects without cycles, which the collector would walk in vain."""
    usual = gc.get_threshold()
    gc.set_threshold(1_000_000)
    try:
        yield
    finally:
        gc.set_threshold(*usual)


class Intake:
    def __init__(self, warehouse: Warehouse, admission: Admission, recipe: str, owner: str) -> None:
        self.account, self.admission = Ingested(), admission
        self.recipe = fingerprint(recipe, owner)[:12]
        """All but the file that decides what is read from it."""
        self.stitcher = Stitcher(warehouse, admission, self.account)
        self._warehouse, self.owner = warehouse, owner
        self._whole: list[tuple[Conversation, str]] = []
        self._pieces: list[Piece] = []
        self._messages = self._chars = 0
        self._files: dict[str, LogFile] = {}
        """By the name of each member that has records."""
        self._waiting: set[str] = set()
        self._encodings: dict[str, str] = {}

    @_collecting_seldom()
    def take(self, files: Sequence[LogFile], progress: Callable[[int, int], None]) -> None:
        total, done = sum(file.size for file in files), 0
        for file in files:
            reading, assumed = secrets.token_hex(6), dict[str, str]()
            for found in read_file(file, self.admission.settings, self.account.pass_over, assumed):
                self._files[found.file] = file
                self._add(found, reading)
                if self._messages >= BATCH_MESSAGES or self._chars >= BATCH_CHARS:
                    self._flush()
                    progress(done + file.position, total)
            for name, encoding in assumed.items():
                self.account.note_encoding(name, encoding)
                self._encodings[file.key] = encoding
            done += file.size
            progress(done, total)
        self._flush()
        self._waiting = {self._files[name].key for name in self.stitcher.finish() & {*self._files}}
        self.account.rejects.sort()

    def reading_of(self, file: LogFile, stamp: str) -> Reading:
        encoding = self._encodings.get(file.key, "")
        return Reading(stamp, file.key in self._waiting, self._rejects[file.key], encoding)

    @cached_property
    def _rejects(self) -> dict[str, list[tuple[str, int, str]]]:
        by_file = defaultdict(list)
        for name, line, reason in self.account.rejects:
            if file := self._files.get(name):
                by_file[file.key].append((name.removeprefix(file.name), line, reason))
        return by_file

    def _add(self, found: Found, reading: str) -> None:
        account, content = self.account, found.content
        account.read += 1
        if content is None or isinstance(content, Unreadable):
            account.refuse(found.file, found.line, content.reason if content else "not_a_chat")
            return
        account.formats[found.family] += 1
        if isinstance(content, Piece):
            content.owner, content.recipe, content.reading = self.owner, self.recipe, reading
            content.files, content.is_fresh = [self._files[found.file].name], True
            if content.kind == "call" and not content.id:
                content.id = id_of_call(content)
            self._pieces.append(content)
            messages = content.request + content.reply
        elif isinstance(admitted := self.admission.admit(content, self.owner), str):
            account.refuse(found.file, found.line, admitted)
            return
        else:
            self._whole.append((admitted, self._files[found.file].name))
            messages = admitted.messages
        self._messages += len(messages) + 1
        self._chars += sum(len(each.content) for each in messages)

    def _flush(self) -> None:
        account, whole = self.account, self._whole
        saved = save_conversations(self._warehouse, [each for each, _ in whole])
        save_origins(self._warehouse, {(each.user, each.id, file) for each, file in whole})
        known = len(account.sizes)
        account.sizes |= {(each.user, each.id): len(each.messages) for each in saved}
        # Of two copies in one run, one is stored, whichever batches they fall into.
        account.stored += len(account.sizes) - known
        account.duplicates += len(whole) - (len(account.sizes) - known)
        self.stitcher.add(self._pieces)
        self._whole, self._pieces, self._messages, self._chars = [], [], 0, 0
