"""Taking records into the warehouse, a batch at a time, so that large files fit in memory."""

import gc
import secrets
from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from typing import NamedTuple

from distill.conversation import Conversation
from distill.hashing import fingerprint
from distill.ingest.account import Ingested
from distill.ingest.admission import Admission, id_of_call
from distill.ingest.databases.database import Database
from distill.ingest.exclusion import LEFT_OUT
from distill.ingest.reading import Found, read_file
from distill.ingest.sources import LogFile
from distill.ingest.stitcher import Stitcher
from distill.ingest.stitching.pieces import Piece
from distill.ingest.voices_heard import VoicesHeard
from distill.records.rejects import NotALog, Unreadable
from distill.store.conversations import Key, save_conversations, save_origins
from distill.store.log_files import Reading
from distill.store.outdated import outdated_among
from distill.store.positions import Positions
from distill.store.warehouse import Warehouse

BATCH_MESSAGES = 50_000
BATCH_CHARS = 50_000_000

Source = LogFile | Database


class _Whole(NamedTuple):
    conversation: Conversation
    source: str
    records: int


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
        owner = owner or admission.settings.owner or ""
        self.recipe = fingerprint(recipe, owner)[:12]
        """All but the file that decides what is read from it."""
        self.stitcher = Stitcher(warehouse, admission, self.account)
        self._warehouse, self.owner = warehouse, owner
        self._whole: list[_Whole] = []
        self._pieces: list[Piece] = []
        self._messages = self._chars = 0
        self._files: dict[str, Source] = {}
        """By the name of each member that has records."""
        self._waiting: set[str] = set()
        self._encodings: dict[str, str] = {}
        self._voices = VoicesHeard()
        self._unshortened: dict[Key, int] = {}
        """The size, before any was left out, of conversations that have lost messages."""
        self.regrouped: set[str] = set()
        """The files whose messages are in lists or chains, and could pass for rows of a day."""

    @_collecting_seldom()
    def take(self, files: Sequence[LogFile], progress: Callable[[int, int], None]) -> None:
        total, done = sum(file.size for file in files), 0
        for file in files:
            assumed, notes = dict[str, str](), list[str]()
            records = read_file(file, self.admission.settings, notes.append, assumed)
            read_before = self.account.read
            for _ in self._in_batches(file, records):
                progress(done + file.position, total)
            for note in notes:
                self.account.pass_over(note)
            if not notes and self.account.read == read_before:
                self._voices.hear(file.name)
            for name, encoding in assumed.items():
                self.account.note_encoding(name, encoding)
                self._encodings[file.key] = encoding
            done += file.size
            progress(done, total)
        self._flush()

    @_collecting_seldom()
    def take_database(self, database: Database) -> None:
        """Its rows that `store.positions` does not know."""
        from distill.ingest.databases.rows import read_database

        positions = Positions(self._warehouse, database.key)
        if positions.rows_read:  # a night's rows may well be all from one side
            self._voices.excuse(database.name)
        records = read_database(database, self.admission.settings, positions)
        try:
            deque(self._in_batches(database, records), maxlen=0)
        except NotALog as error:
            if database.named:
                raise
            self.account.pass_over(str(error))
        else:
            self.account.databases += 1
        self._flush()

    def finish(self) -> None:
        for name, positions in self.stitcher.finish().items():
            if isinstance(source := self._files.get(name), Database):
                Positions(self._warehouse, source.key).mark_unread(positions)
            elif source:
                self._waiting.add(source.key)
        self.account.rejects.sort()
        for reject in self.account.rejects:
            self._voices.excuse(reject.file)
        for name, gives in self._voices.doubts(self.stitcher.joined_files):
            self.account.note_voices(name, gives)

    def reading_of(self, source: Source, stamp: str) -> Reading:
        encoding = self._encodings.get(source.key, "")
        return Reading(stamp, source.key in self._waiting, self._rejects[source.key], encoding)

    @cached_property
    def _rejects(self) -> dict[str, list[tuple[str, int, str]]]:
        by_file = defaultdict(list)
        for name, line, reason in self.account.rejects:
            if file := self._files.get(name):
                by_file[file.key].append((name.removeprefix(file.name), line, reason))
        return by_file

    def _in_batches(self, source: Source, records: Iterable[Found]) -> Iterator[None]:
        """Takes them in, and yields after each batch that it stores."""
        reading = secrets.token_hex(6)
        for found in records:
            self._files[found.file] = source
            self._add(found, source, reading)
            if self._messages >= BATCH_MESSAGES or self._chars >= BATCH_CHARS:
                self._flush()
                yield

    def _add(self, found: Found, source: Source, reading: str) -> None:
        account, content = self.account, found.content
        account.read += 1 + len(found.further_lines)
        if content is None or isinstance(content, Unreadable):
            reason = content.reason if content else "not_a_chat"
            is_explained = reason in ("manifest", "excluded", "private_note")
            (self._voices.excuse if is_explained else self._voices.hear)(found.file)
            self._refuse(found, reason)
            return
        account.formats[found.family] += 1
        if isinstance(content, Piece):
            messages = content.request + content.reply
            self._add_piece(content, source, reading)
        else:
            messages = content.messages
            self._add_whole(content, source, found)
        self._voices.hear(found.file, messages)
        self._messages += len(messages) + 1
        self._chars += sum(len(each.content) for each in messages)

    def _add_piece(self, piece: Piece, source: Source, reading: str) -> None:
        piece.owner, piece.recipe, piece.reading = self.owner, self.recipe, reading
        piece.files, piece.is_fresh = [source.name], True
        if piece.kind == "call" and not piece.id:
            piece.id = id_of_call(piece)
        self._pieces.append(self.admission.without_excluded(piece))
        if piece.feedback:
            self._voices.excuse(piece.file)
        if piece.kind == "row":
            if not piece.thread:
                self.regrouped.add(source.name)
            if reason := piece.reply[0].metadata.get(LEFT_OUT):
                self.account.left_out[str(reason)] += 1
                piece.is_fresh = False

    def _add_whole(self, conversation: Conversation, source: Source, found: Found) -> None:
        admitted = self.admission.admit(conversation, self.owner, was_rows=found.was_rows)
        if isinstance(admitted, str):
            self._refuse(found, admitted)
            return
        self._whole.append(_Whole(admitted, source.name, 1 + len(found.further_lines)))
        if found.was_rows:
            self.regrouped.add(source.name)
        if len(admitted.messages) < len(conversation.messages):
            self._unshortened[admitted.user, admitted.id] = len(conversation.messages)

    def _refuse(self, found: Found, reason: str) -> None:
        for line in (found.line, *found.further_lines):
            self.account.refuse(found.file, line, reason)

    def _flush(self) -> None:
        account, warehouse, whole = self.account, self._warehouse, self._whole
        # A copy that was stored with its private notes must give way, though it is the longer.
        longer = {k: self._unshortened[k] for k in outdated_among(warehouse, self._unshortened)}
        saved = save_conversations(warehouse, [each.conversation for each in whole], longer)
        save_origins(warehouse, {(c.user, c.id, file) for c, file, _ in whole})
        sizes = {(each.user, each.id): len(each.messages) for each in saved}
        records = {(c.user, c.id): count for c, _, count in whole}
        # Of two copies in one run, one is stored, whichever batches they fall into.
        stored = sum(records[key] for key in sizes if key not in account.sizes)
        account.sizes |= sizes
        account.stored += stored
        account.duplicates += sum(each.records for each in whole) - stored
        self.stitcher.add(self._pieces)
        self._whole, self._pieces, self._unshortened = [], [], {}
        self._messages = self._chars = 0
