"""Memories as a snapshot divides them: the shared ones, and shards by user."""

import json
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field

from distill.memory import Memory
from distill.snapshot.manifest import SHARED
from distill.store.warehouse import Warehouse

MEMORIES_AT_ONCE = 20_000
_SLOT = f"coalesce((user_hash % ?)::VARCHAR, '{SHARED}')"
_WITHHELD = "withheld_memories"
_PUBLISHED = "(user_id IS NOT NULL OR NOT list_contains(?::VARCHAR[], id))"


def withhold(warehouse: Warehouse, ids: Collection[str]) -> None:
    """Leave these shared memories, and no others, out of every slot."""
    if sorted(ids) != withheld_ids(warehouse):
        warehouse.set_state(_WITHHELD, sorted(ids))


def count_withheld(warehouse: Warehouse) -> Counter[str]:
    """By kind."""
    query = f"SELECT kind, count(*) FROM memories WHERE NOT {_PUBLISHED} GROUP BY kind"
    return Counter(dict(warehouse.rows(query, withheld_ids(warehouse))))


def withheld_ids(warehouse: Warehouse) -> list[str]:
    return warehouse.state(_WITHHELD) or []


@dataclass
class Slot:
    name: str
    digest: int = 0
    counts: dict[str, int] = field(default_factory=dict)


def survey_slots(warehouse: Warehouse, shards: int) -> list[Slot]:
    """The slots that hold anything, each with a digest that changes when its memories do."""
    rows = warehouse.rows(
        f"SELECT {_SLOT} AS slot, kind, count(*), sum(digest) FROM memories "
        f"WHERE {_PUBLISHED} GROUP BY ALL ORDER BY slot, kind",
        shards,
        withheld_ids(warehouse),
    )
    slots: dict[str, Slot] = {}
    for name, kind, count, digest in rows:
        slot = slots.setdefault(name, Slot(name))
        slot.digest += digest
        slot.counts[kind] = count
    return list(slots.values())


def load_slots(
    warehouse: Warehouse, shards: int, slots: Sequence[Slot]
) -> Iterator[dict[str, list[Memory]]]:
    """The memories of each slot by its name, a few slots at a time."""
    group, size = [], 0
    for slot in slots:
        group.append(slot.name)
        size += sum(slot.counts.values())
        if size >= MEMORIES_AT_ONCE or slot is slots[-1]:
            rows = warehouse.rows(
                f"SELECT {_SLOT} AS slot, record FROM memories WHERE list_contains(?, slot) "
                f"AND {_PUBLISHED} ORDER BY user_id, step, position",
                shards,
                group,
                withheld_ids(warehouse),
            )
            memories = defaultdict(list)
            for name, record in rows:
                memories[name].append(Memory.from_dict(json.loads(record)))
            yield memories
            group, size = [], 0
