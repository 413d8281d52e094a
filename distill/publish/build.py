"""Building a snapshot from the warehouse, reusing every part that has not changed."""

from collections.abc import Callable
from dataclasses import asdict, replace
from datetime import UTC, datetime
from functools import partial
from pathlib import Path

from distill.config import Settings
from distill.files import copy_into
from distill.hashing import fingerprint
from distill.models.embedder import Embedder
from distill.publish import part as part_files
from distill.publish.shelf import Shelf
from distill.snapshot.manifest import ENCODER, Manifest, Part
from distill.store.ledger import StoredLedger
from distill.store.slots import load_slots, survey_slots
from distill.store.warehouse import Warehouse


def build_snapshot(
    warehouse: Warehouse,
    settings: Settings,
    ledger: StoredLedger,
    embed: Embedder,
    shelf: Shelf,
    after: str,
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> Manifest:
    """A snapshot of what is stored, not yet live. Its version is later than `after`.

    If nothing has changed, it is the newest one on the shelf.
    """
    shards = settings.publish.shards
    search = settings.search.model_dump(mode="json")
    newest = shelf.readable_manifest(max(shelf.versions(), default=None))
    old_parts = newest.parts.values() if newest else ()
    reusable = {part.source: part for part in old_parts if not shelf.damaged_files(part)}

    slots = {slot.name: slot for slot in survey_slots(warehouse, shards)}
    sources = {
        name: fingerprint(part_files.VERSION, embed.recipe, slot.digest, slot.counts)
        for name, slot in slots.items()
    }
    parts = {name: reusable[source] for name, source in sources.items() if source in reusable}
    for group in load_slots(warehouse, shards, [s for s in slots.values() if s.name not in parts]):
        with ledger.holding({m.user for each in group.values() for m in each if m.user}):
            for name, memories in group.items():
                write = partial(part_files.write_part, memories=memories, embed=embed)
                parts[name] = shelf.add_part(write, sources[name], slots[name].counts)
                progress(len(parts), len(slots))
    ledger.flush()
    if files := part_files.model_files(embed, search):
        parts[ENCODER] = _encoder_part(shelf, files, reusable)

    manifest = Manifest(
        version=shelf.next_version(after),
        created_at=f"{datetime.now(UTC):%Y-%m-%dT%H:%M:%S}Z",
        encoder=asdict(embed.spec),
        search=search,
        shards=shards,
        parts=parts,
    )
    if newest and newest.version > after and _same_content(manifest, newest):
        return newest
    shelf.add_manifest(manifest)
    return manifest


def _same_content(one: Manifest, other: Manifest) -> bool:
    return replace(one, version=other.version, created_at=other.created_at) == other


def _encoder_part(shelf: Shelf, files: dict[str, Path], reusable: dict[str, Part]) -> Part:
    source = fingerprint({name: (f.parent.name, f.stat().st_size) for name, f in files.items()})
    return reusable.get(source) or shelf.add_part(partial(copy_into, files=files), source, {})
