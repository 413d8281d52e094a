"""Joining new pieces to the stored ones, so that a conversation can span files and nights."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from distill.conversation import Conversation
from distill.ingest.account import Ingested
from distill.ingest.admission import Admission
from distill.ingest.stitching.assembly import Assembled, assemble
from distill.ingest.stitching.pieces import Piece, link_traces, links_of, pack, unpack
from distill.ingest.stitching.repeats import components, without_repeats
from distill.store import conversations as stored
from distill.store import pieces as bundles
from distill.store.pieces import Bundle
from distill.store.warehouse import Warehouse


class Stitcher:
    """Pieces that make no conversation to store are held aside until the run ends, not stored."""

    def __init__(self, warehouse: Warehouse, admission: Admission, account: Ingested) -> None:
        self._warehouse, self._admission, self._account = warehouse, admission, account
        self._has_held = False
        self.joined_files: set[str] = set()
        """Those that have given a piece to a stored conversation."""

    def add(self, new: Sequence[Piece]) -> None:
        if not new:
            return
        warehouse, account = self._warehouse, self._account
        if not self._has_held:
            bundles.start_holding(warehouse)
            self._has_held = True
        for piece in new:
            self._prepare(piece)
        taken, old = self._take_linked(new)
        sizes = {each.key: each.size for each in taken if not each.reason}
        fresh = sum(each.is_fresh for each in (*old, *new))
        results: list[Assembled] = []
        for group in components(without_repeats(old, new)):
            self._admission.mask_calls(group)
            results += _assemble(group)
        account.duplicates += fresh - sum(p.is_fresh for each in results for p in each.pieces)
        made, conversations, origins = [], [], set()
        for result in results:
            key = result.conversation.user, result.conversation.id
            admitted = self._admission.admit_stitched(
                result.conversation, result.pieces, is_stored=key in sizes
            )
            if isinstance(admitted, Conversation):
                conversations.append(admitted)
                for piece in result.pieces:
                    account.stored += piece.is_fresh
                    piece.is_fresh, piece.position = False, ""
                    self.joined_files.add(piece.file)
                    origins |= {(*key, name) for name in piece.files}
            made.append(_bundle(result, admitted if isinstance(admitted, str) else ""))
        gone = sizes.keys() - {(each.user, each.id) for each in conversations}
        stored.delete_conversations(warehouse, sorted(gone))
        for key in gone:
            account.sizes.pop(key, None)
        saved = stored.save_conversations(warehouse, conversations, replacing=sizes)
        account.sizes |= {(each.user, each.id): len(each.messages) for each in saved}
        stored.save_origins(warehouse, origins)
        bundles.save_bundles(warehouse, made)

    def finish(self) -> dict[str, set[str]]:
        """Account for what is still held.

        Returns the files that later logs may complete, for a database with its rows' positions.
        """
        waiting = defaultdict(set)
        for bundle in bundles.stop_holding(self._warehouse) if self._has_held else ():
            for piece in unpack(bundle.messages, bundle.body):
                lacks_text = bundle.reason == "no_dialogue" and piece.kind == "chat"
                is_part = bool(piece.trace or piece.thread) or piece.kind == "row"
                is_telling = any(
                    (piece.user, piece.thread, piece.feedback, piece.request, piece.reply)
                )
                if bundle.reason in ("no_user", "no_dialogue") and is_part and is_telling:
                    waiting[piece.file].add(piece.position)
                if piece.is_fresh:
                    reason = "no_body" if lacks_text else bundle.reason
                    self._account.refuse(piece.file, piece.line, reason)
        return waiting

    def _take_linked(self, new: Sequence[Piece]) -> tuple[list[Bundle], list[Piece]]:
        """In two rounds, since a trace gets some of its links only once it is whole."""
        sought = {link for piece in new for link in piece.links}
        taken = bundles.take_linked(self._warehouse, sought)
        old = self._unpack(taken)
        link_traces([*old, *new])
        sought |= {link for each in taken for link in each.links}
        further = {link for piece in (*old, *new) for link in piece.links} - sought
        more = bundles.take_linked(self._warehouse, further)
        return taken + more, old + self._unpack(more)

    def _unpack(self, taken: Sequence[Bundle]) -> list[Piece]:
        return [self._prepare(p) for each in taken for p in unpack(each.messages, each.body)]

    def _prepare(self, piece: Piece) -> Piece:
        kept_id = self._admission.kept_id
        user, owner = kept_id(piece.user), kept_id(piece.owner)
        piece.resource[:1] = map(kept_id, piece.resource[:1])
        if not piece.links or (user, owner) != (piece.user, piece.owner):
            piece.user, piece.owner = user, owner
            piece.links = links_of(piece)
        return piece


def _assemble(group: Sequence[Piece]) -> Iterator[Assembled]:
    """Pieces read with different `--user` options are kept apart, unless they name one user."""
    by_key = defaultdict(list)
    for each in assemble(group):
        by_key[each.conversation.user, each.conversation.id].append(each)
    for (user, _), results in by_key.items():
        if len(results) > 1:
            pieces = [piece for each in results for piece in each.pieces]
            for piece in pieces:
                piece.owner = user
            results = assemble(without_repeats([], pieces))
        yield from results


def _bundle(result: Assembled, reason: str) -> Bundle:
    conversation = result.conversation
    links = sorted({link for piece in result.pieces for link in piece.links})
    size = len(conversation.messages)
    return Bundle(conversation.user, conversation.id, size, reason, links, *pack(result.pieces))
