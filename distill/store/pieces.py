"""The masked records behind each stitched conversation, which later records are joined to."""

from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

import pyarrow as pa

from distill.store.warehouse import Warehouse

_TABLES = ("pieces", "held_pieces")


class Bundle(NamedTuple):
    """The pieces of one conversation."""

    user: str
    conversation: str
    size: int
    """The messages in the conversation."""
    reason: str
    """Why it is only held, not stored."""
    links: list[int]
    messages: str
    body: str

    @property
    def key(self) -> tuple[str, str]:
        return self.user, self.conversation


def start_holding(warehouse: Warehouse) -> None:
    warehouse.rows("CREATE OR REPLACE TEMPORARY TABLE held_pieces AS FROM pieces LIMIT 0")


def stop_holding(warehouse: Warehouse, at_once: int = 5000) -> Iterator[Bundle]:
    ids = [id_ for (id_,) in warehouse.rows("SELECT rowid FROM held_pieces ORDER BY 1")]
    for start in range(0, len(ids), at_once):
        edges = ids[start], ids[start : start + at_once][-1]
        for row in warehouse.rows("FROM held_pieces WHERE rowid BETWEEN ? AND ?", *edges):
            yield Bundle(*row)
    warehouse.rows("DROP TABLE held_pieces")


def save_bundles(warehouse: Warehouse, bundles: Sequence[Bundle]) -> None:
    warehouse.insert("pieces", [each for each in bundles if not each.reason])
    warehouse.insert("held_pieces", [each for each in bundles if each.reason])


def take_linked(warehouse: Warehouse, links: Collection[int]) -> list[Bundle]:
    """Remove and return the bundles that these links lead to, directly or through one another."""
    taken: list[Bundle] = []
    seen, wanted = set(links), set(links)
    while wanted:
        found = []
        with warehouse.temporary("sought", pa.table({"link": pa.array(wanted, pa.int64())})):
            for table in _TABLES:
                linked = f"SELECT rowid AS id, unnest(links) AS link FROM {table}"
                ids = f"SELECT id FROM ({linked}) SEMI JOIN sought USING (link)"
                found += _take(warehouse, table, f"rowid IN ({ids})")
        wanted = {link for each in found for link in each.links} - seen
        seen |= wanted
        taken += found
    return taken


def take_bundles(warehouse: Warehouse, keys: Sequence[tuple[str, str]]) -> list[Bundle]:
    """Remove and return the bundles of these conversations."""
    with warehouse.wanted(user_id=(k[0] for k in keys), id=(k[1] for k in keys)):
        condition = "(user_id, conversation_id) IN (SELECT (user_id, id) FROM wanted)"
        return _take(warehouse, "pieces", condition)


def _take(warehouse: Warehouse, table: str, condition: str) -> list[Bundle]:
    rows = warehouse.rows(f"FROM {table} WHERE {condition}")
    if rows:
        warehouse.rows(f"DELETE FROM {table} WHERE {condition}")
    return [Bundle(*row) for row in rows]
