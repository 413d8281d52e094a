"""Taking back what a file gave under another encoding or an earlier reader.

A new reading cannot simply replace the old one: users, ids and rows may all be spelt differently.
So the file is read the old way once more, which tells exactly what it gave. What an earlier file
of the same name gave stays.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Mapping

from distill.conversation import Conversation
from distill.decoding import DEFAULT_ENCODING
from distill.ingest.intake import Intake
from distill.ingest.reading import read_file
from distill.ingest.sources import LogFile
from distill.ingest.stitching.alignment import key_of
from distill.ingest.stitching.pieces import Piece, unpack
from distill.ingest.stitching.repeats import says_the_same
from distill.store import conversations as stored
from distill.store.pieces import take_bundles
from distill.store.warehouse import Warehouse

_DAY = re.compile(r"undated|\d{4}-\d\d-\d\d")


def take_back_misread(warehouse: Warehouse, intake: Intake, read_as: Mapping[LogFile, str]) -> None:
    """`read_as` has the encoding that each file was last read in, blank for Unicode."""
    encoding = intake.admission.settings.encoding or DEFAULT_ENCODING
    misread = {file: old for file, old in read_as.items() if old and old != encoding}
    if not misread:
        return
    origins, names = stored.keys_by_origin(warehouse), {file.name for file in misread}
    elsewhere = {key for name, keys in origins.items() if name not in names for key in keys}
    for file, old in misread.items():
        whole, pieces = _as_read_in(old, file, intake)
        keys = origins.get(file.name, [])
        stored.delete_conversations(warehouse, sorted(whole.intersection(keys) - elsewhere))
        if pieces:
            _take_back_pieces(warehouse, intake, keys, pieces)


def _as_read_in(
    encoding: str, file: LogFile, intake: Intake
) -> tuple[set[stored.Key], list[Piece]]:
    """The keys of its whole conversations, and its pieces. Nothing, if the file is Unicode."""
    admission, setting = intake.admission, None if encoding == DEFAULT_ENCODING else encoding
    settings = admission.settings.model_copy(update={"encoding": setting})
    whole, pieces, assumed = set(), [], dict[str, str]()
    for content in (each.content for each in read_file(file, settings, assumed=assumed)):
        if isinstance(content, Piece):
            pieces.append(content)
        elif isinstance(content, Conversation):
            whole.add(admission.key_of(content, intake.owner))
    return (whole, pieces) if assumed else (set(), [])


def _take_back_pieces(
    warehouse: Warehouse, intake: Intake, keys: list[stored.Key], misread: list[Piece]
) -> None:
    def place(piece: Piece) -> tuple[object, ...]:
        user = intake.admission.kept_id(piece.user)
        return piece.file, piece.line, piece.trace, piece.thread, user

    by_place = defaultdict(list)
    for piece in misread:
        by_place[place(piece)].append(piece)

    def is_misread(user: str, piece: Piece) -> bool:
        return any(says_the_same(piece, each) for each in by_place.get(place(piece), ()))

    _stitch_without(warehouse, intake, keys, is_misread)


def take_back_regrouped(warehouse: Warehouse, intake: Intake, names: Collection[str]) -> None:
    """Rows that were stored by their day, from files that now give them in conversations."""
    origins = stored.keys_by_origin(warehouse) if names else {}
    keys = {key for name in names for key in origins.get(name, ())}
    days = {key for key in keys if _DAY.fullmatch(key[1])}
    if not days:
        return
    regrouped = stored.load_conversations(warehouse, sorted(keys - days))
    said = {(each.user, key_of(message)) for each in regrouped for message in each.messages}

    def is_regrouped(user: str, piece: Piece) -> bool:
        is_by_day = piece.kind == "row" and piece.is_doubtful and piece.recipe != intake.recipe
        return is_by_day and piece.file in names and (user, key_of(piece.reply[0])) in said

    _stitch_without(warehouse, intake, sorted(days), is_regrouped)


def _stitch_without(
    warehouse: Warehouse,
    intake: Intake,
    keys: list[stored.Key],
    is_misread: Callable[[str, Piece], bool],
) -> None:
    """These conversations are stitched again from their other pieces."""
    taken = take_bundles(warehouse, keys)
    kept = [
        piece
        for bundle in taken
        for piece in unpack(bundle.messages, bundle.body)
        if not is_misread(bundle.user, piece)
    ]
    stored.delete_conversations(warehouse, [each.key for each in taken])
    intake.stitcher.add(kept)
