"""A snapshot made by taking memories out of another. It needs no model and no network."""

from collections import Counter
from collections.abc import Collection
from dataclasses import replace
from datetime import UTC, datetime
from functools import partial

import faiss
import numpy as np

from distill.hashing import fingerprint
from distill.publish.part import write_files
from distill.publish.shelf import Shelf
from distill.snapshot import layout
from distill.snapshot.contents import Contents, read_memories
from distill.snapshot.manifest import ENCODER, FORMAT, Manifest, Part, part_path
from distill.store.results import are_stored
from distill.store.warehouse import Warehouse


def withdraw_from(shelf: Shelf, old: Manifest, warehouse: Warehouse, after: str) -> Manifest:
    """A snapshot, not yet live, of those memories of `old` that the warehouse still has.

    None of its parts holds an outdated copy.
    """
    intact = {slot: part for slot, part in old.parts.items() if not shelf.damaged_files(part)}
    contents = Contents(shelf.root, replace(old, parts=intact))
    parts = {slot: part for slot, part in intact.items() if slot == ENCODER} | {
        slot: kept
        for slot in contents.slots
        if (kept := _remainder(shelf, intact[slot], contents.served(slot), warehouse))
    }
    manifest = replace(
        old,
        version=shelf.next_version(after),
        created_at=f"{datetime.now(UTC):%Y-%m-%dT%H:%M:%S}Z",
        parts=parts,
        patches={shard: [s for s in chain if s in parts] for shard, chain in old.patches.items()},
        outdated={},
        format=FORMAT,
    )
    shelf.add_manifest(manifest)
    return manifest


def _remainder(
    shelf: Shelf, part: Part, served: Collection[str], warehouse: Warehouse
) -> Part | None:
    memories = read_memories(shelf.root, part)
    is_served = np.array([(each.user or "") in served for each in memories])
    rows = np.flatnonzero(is_served & are_stored(warehouse, memories))
    if len(rows) in (0, len(memories)):
        return part if len(rows) else None
    folder, kept = part_path(shelf.root, part), [memories[row] for row in rows]
    vectors = faiss.read_index(str(folder / layout.VECTORS)).reconstruct_batch(rows)
    means = np.fromfile(folder / layout.CENTRES, "<f4").reshape(2, -1)
    write = partial(write_files, memories=kept, vectors=vectors, means=means)
    source = fingerprint(part.source, rows.tolist())
    return shelf.add_part(write, source, dict(Counter(each.kind for each in kept)))
