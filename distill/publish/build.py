"""Building a snapshot from the warehouse, reusing every part that has not changed."""

import shutil
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict, replace
from datetime import UTC, datetime
from functools import partial
from pathlib import Path

from distill.config import Settings
from distill.errors import SnapshotError
from distill.hashing import fingerprint
from distill.manifest import ENCODER, Manifest, Part
from distill.models.embedder import Embedder
from distill.publish import part as part_files
from distill.publish.shelf import Shelf
from distill.store.ledger import StoredLedger
from distill.store.slots import load_slots, survey_slots
from distill.store.warehouse import Warehouse


def build_snapshot(
    warehouse: Warehouse,
    settings: Settings,
    ledger: StoredLedger,
    shelf: Shelf,
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> Manifest:
    """A snapshot of what is stored, not yet live. It is the newest one if nothing has changed."""
    embed, shards = Embedder(settings.encoder, ledger), settings.publish.shards
    search = settings.search.model_dump(mode="json")
    newest = _newest(shelf)
    reusable = {p.source: p for p in (newest.parts.values() if newest else ()) if shelf.has(p)}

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

    now = datetime.now(UTC)
    manifest = Manifest(
        version=f"{now:%Y%m%dT%H%M%S%f}Z",
        created_at=f"{now:%Y-%m-%dT%H:%M:%S}Z",
        encoder=asdict(embed.spec),
        search=search,
        shards=shards,
        parts=parts,
    )
    if newest and replace(manifest, version=newest.version, created_at=newest.created_at) == newest:
        return newest
    shelf.add_manifest(manifest)
    return manifest


def _newest(shelf: Shelf) -> Manifest | None:
    with suppress(SnapshotError, IndexError):  # then every part is built afresh
        return shelf.manifest(shelf.versions()[-1])
    return None


def _encoder_part(shelf: Shelf, files: dict[str, Path], reusable: dict[str, Part]) -> Part:
    source = fingerprint({name: (f.parent.name, f.stat().st_size) for name, f in files.items()})

    def copy(folder: Path) -> None:
        for name, file in files.items():
            shutil.copyfile(file, folder / name)

    return reusable.get(source) or shelf.add_part(copy, source, {})
