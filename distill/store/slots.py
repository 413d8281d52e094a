"""The memories that go into a snapshot, by owner: a user, or "" for the shared ones."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from typing import NamedTuple

from distill.store.warehouse import Warehouse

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


def count_published(warehouse: Warehouse) -> Counter[str]:
    """By kind."""
    query = f"SELECT kind, count(*) FROM memories WHERE {_PUBLISHED} GROUP BY kind"
    return Counter(dict(warehouse.rows(query, withheld_ids(warehouse))))


class Holding(NamedTuple):
    owner: str
    digest: int
    """It changes when the owner's memories do."""
    rows: int


def survey_owners(warehouse: Warehouse) -> Iterator[Holding]:
    query = (
        "SELECT coalesce(user_id, '') AS owner, sum(digest), count(*) FROM memories "
        f"WHERE {_PUBLISHED} GROUP BY owner ORDER BY owner"
    )
    return map(Holding._make, warehouse.rows(query, withheld_ids(warehouse)))


def load_records(warehouse: Warehouse, owners: Collection[str]) -> dict[str, list[str]]:
    """Each owner's memories as JSON, by step and in the step's order."""
    with warehouse.wanted(user_id=owners):
        rows = warehouse.rows(
            "SELECT user_id, record FROM memories SEMI JOIN wanted USING (user_id) "
            "ORDER BY step, position"
        )
    if "" in owners:
        rows += warehouse.rows(
            f"SELECT '', record FROM memories WHERE user_id IS NULL AND {_PUBLISHED} "
            "ORDER BY step, position",
            withheld_ids(warehouse),
        )
    records = defaultdict(list)
    for owner, record in rows:
        records[owner].append(record)
    return records
