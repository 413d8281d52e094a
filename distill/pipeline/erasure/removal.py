"""Taking out of the warehouse's tables what tombstones cover, and all that was made from it."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field

from distill.conversation import Conversation
from distill.ingest.admission import blank_pieces
from distill.ingest.stitching.pieces import pack, unpack
from distill.journal import Entry
from distill.store import conversations as stored
from distill.store.journal import delete_entries, load_entries
from distill.store.log_files import forget_archives_with_rejects
from distill.store.pieces import save_bundles, take_bundles
from distill.store.results import EVERYBODY, delete_units, load_units, stamps
from distill.store.tombstones import Tombstones
from distill.store.warehouse import Warehouse
from distill.times import in_utc
from distill.wording import strings_in


@dataclass
class Covered:
    """What is stored, and should not be."""

    whole: list[stored.Key] = field(default_factory=list)
    blanked: list[Conversation] = field(default_factory=list)
    """As they are to be stored."""
    messages: list[tuple[str, str, str]] = field(default_factory=list)
    """The user, conversation and id of each message that loses a span."""

    @property
    def keys(self) -> list[stored.Key]:
        return self.whole + [(each.user, each.id) for each in self.blanked]

    @property
    def users(self) -> set[str]:
        return {user for user, _ in self.keys}


def find_covered(warehouse: Warehouse, tombstones: Tombstones) -> Covered:
    heads = warehouse.stream("SELECT user_id, id, started_at, ended_at FROM conversations")
    covered = Covered(
        whole=[
            (user, id_)
            for user, id_, start, end in heads
            if tombstones.refuses(user, id_, start and in_utc(start), end and in_utc(end))
        ]
    )
    if tombstones.has_spans:
        messages = warehouse.stream("SELECT user_id, conversation_id, id FROM messages")
        keys = {row[:2] for row in messages if tombstones.has_spans_in(*row)}
        for old in stored.load_conversations(warehouse, sorted(keys)):
            if (new := tombstones.screen(old)) and new != old:
                pairs = zip(old.messages, new.messages, strict=True)
                covered.blanked.append(new)
                covered.messages += [(old.user, old.id, a.id) for a, b in pairs if a != b]
    return covered


def remove(warehouse: Warehouse, covered: Covered, tombstones: Tombstones) -> None:
    delete_entries(warehouse, _entries_about(warehouse, covered, tombstones))
    stored.delete_conversations(warehouse, covered.whole)
    stored.replace_conversations(warehouse, covered.blanked)
    _blank_pieces(warehouse, covered.blanked, tombstones)
    forget_archives_with_rejects(warehouse)
    withdraw(warehouse, covered.users)


def withdraw(warehouse: Warehouse, users: Collection[str]) -> None:
    """Delete these users' results and the shared ones."""
    keys = [key for key in stamps(warehouse) if key[1] == EVERYBODY or key[1] in users]
    delete_units(warehouse, keys)


def sweep_ledger(warehouse: Warehouse, users: Collection[str], used: Collection[str]) -> None:
    """Of these users' and the shared entries, keep only those that the remaining logs ask for."""
    with warehouse.wanted(key=used):
        warehouse.rows(
            "DELETE FROM ledger WHERE (owner IS NULL OR owner IN (SELECT unnest(?::VARCHAR[]))) "
            "AND key NOT IN (FROM wanted)",
            list(users),
        )


def _blank_pieces(warehouse: Warehouse, blanked: list[Conversation], stones: Tombstones) -> None:
    """A stitched conversation has its text a second time, in the records that it was made of."""
    by_key = {(each.user, each.id): each for each in blanked}
    for bundle in take_bundles(warehouse, list(by_key)):
        pieces = unpack(bundle.messages, bundle.body)
        blank_pieces(pieces, by_key[bundle.key], stones.screen)
        messages, body = pack(pieces)
        save_bundles(warehouse, [bundle._replace(messages=messages, body=body)])


def _entries_about(warehouse: Warehouse, covered: Covered, tombstones: Tombstones) -> list[Entry]:
    """A correction can repeat what it corrects, so it goes with its target."""
    journal = load_entries(warehouse)
    if not journal:
        return []
    erased: dict[str | None, set[str]] = defaultdict(set)
    for user, conversation in covered.whole:
        erased[user].add(conversation)
    in_part = set(covered.messages)
    for unit in load_units(
        warehouse, [key for key in stamps(warehouse) if key[1] in covered.users]
    ):
        for memory in unit.memories:
            if any(
                source.conversation_id in erased[unit.unit]
                or (unit.unit, source.conversation_id, source.message_id) in in_part
                for source in memory.sources
            ):
                erased[unit.unit].add(memory.id)

    def is_about_erased(entry: Entry) -> bool:
        named = set(strings_in(entry.target))
        return any(
            tombstones.refuses(user, "", entry.at, None)
            or not named.isdisjoint(erased[user])
            or any(user == owner and {c, m} <= named for owner, c, m in in_part)
            for user in ({entry.user} if entry.user else named & covered.users)
        )

    return list(filter(is_about_erased, journal))
