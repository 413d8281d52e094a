"""Storing and loading what steps made."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

from distill.hashing import fingerprint
from distill.memory import Memory
from distill.snapshot.manifest import user_hash
from distill.store.warehouse import Warehouse

EVERYBODY = ""
"""The unit of a shared step. No user has the empty id."""


class Stamp(NamedTuple):
    """What a stored unit was made from, and a hash of what came out."""

    fingerprint: str
    complete: bool
    digest: str


@dataclass
class Unit:
    """One step's results for one user, or for everybody."""

    step: str
    unit: str
    fingerprint: str = ""
    complete: bool = False
    memories: list[Memory] = field(default_factory=list)
    records: list[dict[str, Any]] = field(default_factory=list)

    @cached_property
    def encoded(self) -> list[str]:
        return [_encode(each) for each in self.memories]

    @cached_property
    def stamp(self) -> Stamp:
        return Stamp(self.fingerprint, self.complete, fingerprint(self.encoded, self.records))


def stamps(warehouse: Warehouse) -> dict[tuple[str, str], Stamp]:
    """By step and unit."""
    rows = warehouse.rows("SELECT step, unit, fingerprint, complete, digest FROM units")
    return {(step, unit): Stamp(*stamp) for step, unit, *stamp in rows}


def is_current(warehouse: Warehouse, shared_step: str, wanted: str) -> bool:
    query = "SELECT 1 FROM units WHERE step = ? AND unit = ? AND fingerprint = ? AND complete"
    return bool(warehouse.rows(query, shared_step, EVERYBODY, wanted))


def inputs_digest(warehouse: Warehouse, steps: Sequence[str]) -> str:
    """Changes whenever any unit of these steps does."""
    query = (
        "SELECT sum(md5_number_lower(fingerprint || digest || unit)) FROM units "
        "WHERE list_contains(?::VARCHAR[], step)"
    )
    return str(warehouse.rows(query, list(steps))[0][0])


def save_units(warehouse: Warehouse, units: Sequence[Unit]) -> None:
    memories = [
        (unit.step, unit.unit, position, m.id, m.kind, m.user, *_hashes(m, record), record)
        for unit in units
        for position, (m, record) in enumerate(zip(unit.memories, unit.encoded, strict=True))
    ]
    with warehouse.transaction():
        delete_units(warehouse, [(unit.step, unit.unit) for unit in units])
        warehouse.insert(
            "units", [(u.step, u.unit, *u.stamp, json.dumps(u.records)) for u in units]
        )
        warehouse.insert("memories", memories)


def delete_units(warehouse: Warehouse, keys: Sequence[tuple[str, str]]) -> None:
    if not keys:
        return
    with (
        warehouse.transaction(),
        warehouse.wanted(step=(key[0] for key in keys), unit=(key[1] for key in keys)),
    ):
        for table in ("units", "memories"):
            warehouse.rows(
                f"DELETE FROM {table} t USING wanted w WHERE t.step = w.step AND t.unit = w.unit"
            )


def load_units(warehouse: Warehouse, keys: Iterable[tuple[str, str]]) -> list[Unit]:
    """Those that exist among the given (step, unit)."""
    keys = list(keys)
    with warehouse.wanted(step=(key[0] for key in keys), unit=(key[1] for key in keys)):
        heads = warehouse.rows(
            "SELECT step, unit, fingerprint, complete, records FROM units "
            "SEMI JOIN wanted USING (step, unit)"
        )
        rows = warehouse.rows(
            "SELECT step, unit, record FROM memories SEMI JOIN wanted USING (step, unit) "
            "ORDER BY position"
        )
    memories = defaultdict(list)
    for step, unit, record in rows:
        memories[step, unit].append(Memory.from_dict(json.loads(record)))
    return [
        Unit(step, unit, source, complete, memories[step, unit], json.loads(records))
        for step, unit, source, complete, records in heads
    ]


def step_memories(warehouse: Warehouse, step: str) -> Iterator[Memory]:
    query = "SELECT record FROM memories WHERE step = ? ORDER BY unit, position"
    return (Memory.from_dict(json.loads(record)) for (record,) in warehouse.stream(query, step))


def shared_memories(warehouse: Warehouse) -> list[Memory]:
    query = "SELECT record FROM memories WHERE user_id IS NULL ORDER BY step, position"
    return [Memory.from_dict(json.loads(record)) for (record,) in warehouse.rows(query)]


def are_stored(warehouse: Warehouse, memories: Sequence[Memory]) -> list[bool]:
    """For each memory, whether it is stored just as it is."""
    with warehouse.wanted(id=(each.id for each in memories)):
        rows = warehouse.rows("SELECT digest FROM memories SEMI JOIN wanted USING (id)")
    stored = {digest for (digest,) in rows}
    return [_hashes(each, _encode(each))[1] in stored for each in memories]


def step_records(warehouse: Warehouse, step: str) -> Iterator[tuple[str, dict[str, Any]]]:
    """Each record that a step has stored, with the unit that it belongs to."""
    query = "SELECT unit, records FROM units WHERE step = ? AND records != '[]' ORDER BY unit"
    for unit, records in warehouse.stream(query, step):
        yield from ((unit, record) for record in json.loads(records))


def _encode(memory: Memory) -> str:
    return json.dumps(memory.to_dict(), sort_keys=True)


def _hashes(memory: Memory, record: str) -> tuple[int | None, int]:
    owner = None if memory.user is None else user_hash(memory.user)
    return owner, int(fingerprint(record)[:16], 16)
