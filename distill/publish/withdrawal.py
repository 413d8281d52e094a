"""A snapshot made by taking memories out of another. It needs no model and no network."""

from collections import Counter
from dataclasses import replace
from datetime import UTC, datetime
from functools import partial

import faiss
import numpy as np

from distill.hashing import fingerprint
from distill.publish.audit import read_memories
from distill.publish.part import write_files
from distill.publish.shelf import Shelf
from distill.snapshot import layout
from distill.snapshot.manifest import ENCODER, Manifest, Part, part_path
from distill.store.results import are_stored
from distill.store.warehouse import Warehouse


def withdraw_from(shelf: Shelf, old: Manifest, warehouse: Warehouse, after: str) -> Manifest:
    """A snapshot, not yet live, of those memories of `old` that the warehouse still has."""
    intact = {slot: part for slot, part in old.parts.items() if not shelf.damaged_files(part)}
    parts = {
        slot: kept
        for slot, part in intact.items()
        if (kept := part if slot == ENCODER else _remainder(shelf, part, warehouse))
    }
    created_at = f"{datetime.now(UTC):%Y-%m-%dT%H:%M:%S}Z"
    manifest = replace(old, version=shelf.next_version(after), created_at=created_at, parts=parts)
    shelf.add_manifest(manifest)
    return manifest


def _remainder(shelf: Shelf, part: Part, warehouse: Warehouse) -> Part | None:
    memories = read_memories(shelf.root, part)
    rows = np.flatnonzero(are_stored(warehouse, memories))
    if len(rows) in (0, len(memories)):
        return part if len(rows) else None
    folder, kept = part_path(shelf.root, part), [memories[row] for row in rows]
    vectors = faiss.read_index(str(folder / layout.VECTORS)).reconstruct_batch(rows)
    means = np.fromfile(folder / layout.CENTRES, "<f4").reshape(2, -1)
    write = partial(write_files, memories=kept, vectors=vectors, means=means)
    source = fingerprint(part.source, rows.tolist())  # which no later build takes for its own
    return shelf.add_part(write, source, dict(Counter(each.kind for each in kept)))
