"""Storing and loading what steps made."""

import json
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from distill.hashing import fingerprint
from distill.memory import Memory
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


@dataclass
class UnitRows:
    """Units as the tables hold them. Passing these on takes no parsing and no hashing."""

    units: list[tuple[Any, ...]] = field(default_factory=list)
    memories: list[tuple[Any, ...]] = field(default_factory=list)

    @classmethod
    def of(cls, units: Iterable[Unit]) -> "UnitRows":
        rows = cls()
        for unit in units:
            key, records = (unit.step, unit.unit), [_encode(each) for each in unit.memories]
            stamp = Stamp(unit.fingerprint, unit.complete, fingerprint(records, unit.records))
            rows.units.append((*key, *stamp, json.dumps(unit.records)))
            rows.memories += [
                (*key, position, m.id, m.kind, m.user, _digest(record), record)
                for position, (m, record) in enumerate(zip(unit.memories, records, strict=True))
            ]
        return rows

    @property
    def keys(self) -> list[tuple[str, str]]:
        return [(step, unit) for step, unit, *_ in self.units]

    def only(self, users: Collection[str]) -> "UnitRows":
        return UnitRows(
            *([r for r in rows if r[1] in users] for rows in (self.units, self.memories))
        )

    def parsed(self) -> list[Unit]:
        memories = defaultdict(list)
        for step, unit, *_, record in self.memories:
            memories[step, unit].append(Memory.from_dict(json.loads(record)))
        return [
            Unit(step, unit, source, complete, memories[step, unit], json.loads(records))
            for step, unit, source, complete, _, records in self.units
        ]


def save_units(warehouse: Warehouse, units: Sequence[Unit]) -> None:
    save_rows(warehouse, UnitRows.of(units))


def save_rows(warehouse: Warehouse, rows: UnitRows) -> None:
    with warehouse.transaction():
        delete_units(warehouse, rows.keys)
        warehouse.insert("units", rows.units)
        warehouse.insert("memories", rows.memories)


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
    return load_rows(warehouse, keys).parsed()


def load_rows(warehouse: Warehouse, keys: Iterable[tuple[str, str]]) -> UnitRows:
    keys = list(keys)
    with warehouse.wanted(step=(key[0] for key in keys), unit=(key[1] for key in keys)):
        return UnitRows(
            warehouse.rows("FROM units SEMI JOIN wanted USING (step, unit)"),
            warehouse.rows("FROM memories SEMI JOIN wanted USING (step, unit) ORDER BY position"),
        )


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
    return [_digest(_encode(each)) in stored for each in memories]


def step_records(warehouse: Warehouse, step: str) -> Iterator[tuple[str, dict[str, Any]]]:
    """Each record that a step has stored, with the unit that it belongs to."""
    query = "SELECT unit, records FROM units WHERE step = ? AND records != '[]' ORDER BY unit"
    for unit, records in warehouse.stream(query, step):
        yield from ((unit, record) for record in json.loads(records))


def _encode(memory: Memory) -> str:
    return json.dumps(memory.to_dict(), sort_keys=True)


def _digest(record: str) -> int:
    return int(fingerprint(record)[:16], 16)
