"""Conversations that were read under earlier settings, and have not been read since."""

from collections.abc import Collection

from distill.store.conversations import Key
from distill.store.warehouse import Warehouse


def outdated_among(warehouse: Warehouse, keys: Collection[Key]) -> list[Key]:
    if not keys:
        return []
    with warehouse.wanted(user_id=(k[0] for k in keys), id=(k[1] for k in keys)):
        return warehouse.rows(
            "SELECT user_id, id FROM conversations SEMI JOIN wanted USING (user_id, id) "
            "WHERE is_outdated"
        )
