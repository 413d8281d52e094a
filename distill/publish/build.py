"""Building a snapshot from the warehouse, reusing every part that has not changed."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from dataclasses import asdict, replace
from datetime import UTC, datetime
from functools import partial
from pathlib import Path

from distill.config import Settings
from distill.errors import SnapshotError
from distill.files import copy_into, write_into
from distill.hashing import fingerprint
from distill.models.embedder import Embedder
from distill.publish.centres import centres
from distill.publish.part import VERSION, Built, Order, build_part, model_files
from distill.publish.placement import Copies, Copy, place
from distill.publish.shelf import Shelf
from distill.snapshot.contents import read_owners
from distill.snapshot.manifest import ENCODER, Manifest, Part, shard_of
from distill.snapshot.seals import altered_files
from distill.store.ledger import StoredLedger
from distill.store.slots import count_published, load_records, survey_owners
from distill.store.warehouse import Warehouse

MEMORIES_AT_ONCE = 20_000

Builder = Callable[[Mapping[str, Copies]], Iterator[Built]]
"""Builds the part of each slot, in any order."""


def build_snapshot(
    warehouse: Warehouse,
    settings: Settings,
    embed: Embedder,
    build: Builder,
    shelf: Shelf,
    after: str,
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> Manifest:
    """A snapshot of what is stored, not yet live. Its version is later than `after`, an erasure's.

    If nothing has changed, it is the newest one on the shelf.
    """
    shards, search = settings.publish.shards, settings.search.model_dump(mode="json")
    newest = shelf.readable_manifest(max(shelf.versions(), default=None))
    sound = _sound_parts(shelf, newest) if newest else {}
    # The first snapshot after an erasure keeps no outdated copy: any of them might be erased text.
    compact = settings.publish.compact
    may_patch = compact and newest and newest.version > after and newest.shards == shards
    placement = place(
        _wanted(warehouse, fingerprint(VERSION, embed.recipe, compact), shards),
        {slot: _copies_in(shelf, part) for slot, part in sound.items() if slot != ENCODER},
        newest.patches if newest else {},
        shards,
        settings.publish.max_patches if may_patch else 0,
    )
    parts = {slot: sound[slot] for slot in placement.kept}
    for done, built in enumerate(build(placement.written) if placement.written else (), 1):
        write = partial(write_into, files=built.files)
        source = fingerprint(placement.written[built.slot])
        parts[built.slot] = shelf.add_part(write, source, built.counts)
        progress(done, len(placement.written))
    if files := model_files(embed, search):
        parts[ENCODER] = _encoder_part(shelf, files, sound.get(ENCODER))

    manifest = Manifest(
        version=shelf.next_version(after),
        created_at=f"{datetime.now(UTC):%Y-%m-%dT%H:%M:%S}Z",
        encoder=asdict(embed.spec),
        search=search,
        shards=shards,
        parts=parts,
        patches=placement.patches,
    )
    manifest = replace(manifest, outdated=dict(manifest.counts - count_published(warehouse)))
    if newest and newest.version > after and _same_content(manifest, newest):
        return newest
    shelf.add_manifest(manifest)
    return manifest


def build_here(
    settings: Settings,
    warehouse: Warehouse,
    ledger: StoredLedger,
    embed: Embedder,
    slots: Mapping[str, Copies],
) -> Iterator[Built]:
    means = centres(embed)
    for orders in load_orders(warehouse, slots, MEMORIES_AT_ONCE, settings.publish.compact):
        with ledger.holding(owner for order in orders for owner in order.digests if owner):
            built = [build_part(order, embed, means) for order in orders]
        yield from built
    ledger.flush()


def load_orders(
    warehouse: Warehouse, slots: Mapping[str, Copies], memories: int, may_pack: bool
) -> Iterator[list[Order]]:
    """A few slots at a time, with about so many memories."""
    group, size = {}, 0
    for number, (slot, copies) in enumerate(slots.items(), 1):
        group[slot] = {owner: copies[owner].digest for owner in sorted(copies)}
        size += sum(copy.rows for copy in copies.values())
        if size >= memories or number == len(slots):
            records = load_records(warehouse, {owner for each in group.values() for owner in each})
            yield [
                Order(
                    name,
                    [record for owner in digests for record in records[owner]],
                    digests,
                    may_pack,
                )
                for name, digests in group.items()
            ]
            group, size = {}, 0


def _wanted(warehouse: Warehouse, recipe: str, shards: int) -> dict[str, dict[str, Copy]]:
    """In the order of the shards, which is that in which a first run stores its users."""
    wanted = defaultdict[str, dict[str, Copy]](dict)
    for owner, digest, rows in survey_owners(warehouse):
        mixed = (digest + int(recipe, 16)) % 2**64
        wanted[shard_of(owner, shards)][owner] = Copy(f"{mixed:016x}", rows)
    return dict(sorted(wanted.items(), key=lambda each: (len(each[0]), each[0])))


def _sound_parts(shelf: Shelf, manifest: Manifest) -> dict[str, Part]:
    """Only files that were touched since they were published are read."""
    parts = manifest.parts.items()
    return {slot: part for slot, part in parts if not altered_files(shelf.root, manifest, part)}


def _copies_in(shelf: Shelf, part: Part) -> Copies:
    try:
        owners = read_owners(shelf.root, part)
    except SnapshotError:  # changed by a failing disk: with no copies, it is written again
        return {}
    return {owner: Copy(at.digest, at.end_row - at.first_row) for owner, at in owners.items()}


def _same_content(one: Manifest, other: Manifest) -> bool:
    return replace(one, version=other.version, created_at=other.created_at) == other


def _encoder_part(shelf: Shelf, files: dict[str, Path], old: Part | None) -> Part:
    source = fingerprint({name: (f.parent.name, f.stat().st_size) for name, f in files.items()})
    if old and old.source == source:
        return old
    return shelf.add_part(partial(copy_into, files=files), source, {})
