"""The ledger of model work, kept in the warehouse."""

import time
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager

from distill.store.warehouse import Warehouse

FLUSH_INTERVAL_S = 5.0


class StoredLedger:
    def __init__(self, warehouse: Warehouse) -> None:
        self._warehouse = warehouse
        self._unwritten: dict[str, tuple[str | None, str, bytes]] = {}
        self._flushed_at = time.monotonic()
        self._held_owners: set[str] = set()
        self._held: dict[str, bytes] = {}
        self.used: set[str] | None = None
        """Set it to learn which keys are asked for from then on."""

    def get(self, owners: Mapping[str, str | None]) -> dict[str, bytes]:
        if self.used is not None:
            self.used.update(owners)
        found, to_query = {}, []
        for key, owner in owners.items():
            if key in self._unwritten:
                found[key] = self._unwritten[key][2]
            elif key in self._held:
                found[key] = self._held[key]
            elif owner not in self._held_owners:
                to_query.append(key)
        if to_query:
            with self._warehouse.wanted(key=to_query):
                query = "SELECT key, value FROM ledger SEMI JOIN wanted USING (key)"
                found.update(self._warehouse.rows(query))
        return found

    def put(self, key: str, owner: str | None, job: str, value: bytes) -> None:
        self._unwritten[key] = owner, job, value
        if owner in self._held_owners:
            self._held[key] = value
        if time.monotonic() - self._flushed_at > FLUSH_INTERVAL_S:
            self.flush()

    def flush(self) -> None:
        self._warehouse.insert("ledger", [(key, *row) for key, row in self._unwritten.items()])
        self._unwritten.clear()
        self._flushed_at = time.monotonic()

    def entries_of(self, owners: Iterable[str]) -> dict[str, bytes]:
        self.flush()
        with self._warehouse.wanted(owner=owners):
            query = "SELECT key, value FROM ledger SEMI JOIN wanted USING (owner)"
            return dict(self._warehouse.rows(query))

    @contextmanager
    def holding(self, owners: Iterable[str]) -> Iterator[None]:
        """Keep these users' entries in memory: one query in place of thousands."""
        self._held_owners = set(owners)
        self._held = self.entries_of(self._held_owners)
        try:
            yield
        finally:
            self._held_owners, self._held = set(), {}
