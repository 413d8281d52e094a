"""Giving UTC offsets to conversations that were stored without them, from their old logs.

Only the offsets of stored times change, so nothing that was erased or left out can come back.
"""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from datetime import datetime
from pathlib import Path

from distill.conversation import Conversation
from distill.errors import DistillError
from distill.ingest.admission import Admission, id_of_conversation
from distill.ingest.reading import read_file
from distill.ingest.sources import find_files, is_url
from distill.ingest.stitching.pieces import Piece, pack, unpack
from distill.store import conversations as stored
from distill.store.pieces import save_bundles, take_bundles
from distill.store.warehouse import Warehouse
from distill.times import offset_s
from distill.wording import counted

OWED = "offsets_owed"
"""Set by the migration that added the offsets."""
AT_ONCE = 2000

Moments = dict[datetime, datetime]
"""Each moment with its offset, under itself: equal instants are equal keys in any zone."""
Logged = Mapping[stored.Key, Moments]
"""By the user and the conversation id of a record. Either is blank where the record has none."""


def restore_offsets(
    warehouse: Warehouse, admission: Admission, just_read: Collection[str]
) -> list[str]:
    """Once, from the local files among the origins. Returns notes for the operator."""
    if not warehouse.state(OWED):
        return []
    warehouse.set_state(OWED, False)
    missed = []
    for name, keys in stored.keys_by_origin(warehouse).items():
        if name in just_read:
            continue
        logged = _logged_moments(name, admission)
        if logged is None:
            missed.append(name)
        elif logged:
            for start in range(0, len(keys), AT_ONCE):
                _restore(warehouse, keys[start : start + AT_ONCE], logged)
    if not missed:
        return []
    return [
        f"Times from {counted(len(missed), 'earlier log')} stay in UTC, such as {missed[0]}: "
        "gone, unreadable or at a URL. To count days where the speakers are, ingest them again."
    ]


def _logged_moments(name: str, admission: Admission) -> Logged | None:
    """None for a file that cannot be read, and for a URL, which nobody asked to fetch."""
    logged: dict[stored.Key, Moments] = defaultdict(dict)
    try:
        if is_url(name) or not Path(name).is_file():
            return None
        [file] = find_files([name])
        for content in (each.content for each in read_file(file, admission.settings)):
            if isinstance(content, Conversation | Piece) and (moments := _moments(content)):
                id_ = content.thread if isinstance(content, Piece) else id_of_conversation(content)
                logged[admission.kept_id(content.user), id_] |= moments
    except (DistillError, OSError):
        return None
    return logged


def _moments(record: Conversation | Piece) -> Moments:
    if isinstance(record, Piece):
        times = [record.at, *(each.created_at for each in record.request + record.reply)]
    else:
        times = record.times
    return {each: each for each in times if each and offset_s(each)}


def _restore(warehouse: Warehouse, keys: Sequence[stored.Key], logged: Logged) -> None:
    of_pieces: dict[stored.Key, Moments] = defaultdict(dict)
    bundles = []
    for bundle in take_bundles(warehouse, keys):
        pieces = unpack(bundle.messages, bundle.body)
        for piece in pieces:
            _restore_piece(piece, logged.get((piece.user, piece.thread), {}))
            of_pieces[bundle.key] |= _moments(piece)
        messages, body = pack(pieces)
        bundles.append(bundle._replace(messages=messages, body=body))
    save_bundles(warehouse, bundles)
    restored = []
    for old in stored.load_conversations(warehouse, keys):
        key = old.user, old.id
        # A record that names no user was given its owner by --user.
        if moments := of_pieces.get(key) or logged.get(key) or logged.get(("", old.id)):
            restored.append(old.with_times(moments))
    stored.replace_conversations(warehouse, restored)


def _restore_piece(piece: Piece, moments: Moments) -> None:
    piece.at = piece.at and moments.get(piece.at, piece.at)
    piece.request = [each.with_time(moments) for each in piece.request]
    piece.reply = [each.with_time(moments) for each in piece.reply]
