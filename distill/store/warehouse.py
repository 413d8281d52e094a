"""Opening the warehouse, and the few ways in which every table is written."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import duckdb
import pyarrow as pa

from distill.errors import DistillError, UsageError
from distill.store.migrate import migrate

OFFLINE: dict[str, Any] = {
    "autoinstall_known_extensions": False,
    "autoload_known_extensions": False,
}


class Warehouse:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.db = _connect(path)
        self._in_transaction = False

    @classmethod
    @contextmanager
    def open(cls, path: Path, *, create: bool = True) -> Iterator["Warehouse"]:
        """Create or migrate it as needed. Only one process can have it open."""
        if not create and not path.exists():
            raise UsageError(f"There is no warehouse at {path}. Run `distill run PATH` first.")
        path.parent.mkdir(parents=True, exist_ok=True)
        warehouse = cls(path)
        try:
            migrate(warehouse.db, path)
            yield warehouse
        except (duckdb.IOException, duckdb.TransactionException, duckdb.FatalException) as error:
            raise DistillError(
                f"{path} could not be written or read: {error}. Check the free space on its disk, "
                "then run the command again."
            ) from None
        finally:
            warehouse.db.close()

    def rows(self, query: str, *parameters: Any) -> list[tuple[Any, ...]]:
        return self.db.execute(query, parameters).fetchall()

    def stream(self, query: str, *parameters: Any) -> Iterator[tuple[Any, ...]]:
        """Committed rows, a few at a time. Other queries may run meanwhile."""
        with self.db.cursor() as cursor:
            cursor.execute(query, parameters)
            while rows := cursor.fetchmany(2048):
                yield from rows

    def insert(self, table: str, rows: Sequence[Sequence[Any]]) -> None:
        """Append rows that have the table's columns in order, through Arrow."""
        if not rows:
            return
        schema = self.db.sql(f"FROM {table} LIMIT 0").to_arrow_table().schema
        with self.temporary("appended", pa.table(list(zip(*rows, strict=True)), schema=schema)):
            self.db.execute(f"INSERT INTO {table} FROM appended")

    @contextmanager
    def temporary(self, name: str, table: pa.Table) -> Iterator[None]:
        self.db.register(name, table)
        yield
        self.db.unregister(name)

    @contextmanager
    def wanted(self, **columns: Iterable[str]) -> Iterator[None]:
        """Offer columns of text to queries as the table `wanted`: far faster than a long list."""
        arrays: Mapping[str, pa.Array] = {
            name: pa.array(list(values), pa.string()) for name, values in columns.items()
        }
        with self.temporary("wanted", pa.table(arrays)):
            yield

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """All or nothing. Inside another transaction, it is part of that one."""
        if self._in_transaction:
            yield
            return
        self.db.begin()
        self._in_transaction = True
        try:
            yield
        except BaseException:
            self.db.rollback()
            raise
        else:
            self.db.commit()
        finally:
            self._in_transaction = False

    def state(self, name: str) -> Any:
        rows = self.rows("SELECT value FROM state WHERE name = ?", name)
        return json.loads(rows[0][0]) if rows else None

    def set_state(self, name: str, value: Any) -> None:
        with self.transaction():
            self.rows("DELETE FROM state WHERE name = ?", name)
            self.rows("INSERT INTO state VALUES (?, ?)", name, json.dumps(value))


def _connect(path: Path) -> duckdb.DuckDBPyConnection:
    try:
        db = duckdb.connect(path, config=OFFLINE)
    except duckdb.IOException as error:
        if "lock" in str(error).lower():
            raise DistillError(
                f"{path} is in use by another process. `distill status` shows a run in progress; "
                "try again when it has ended."
            ) from None
        raise DistillError(f"{path} cannot be opened: {error}. Restore it from a backup.") from None
    db.execute("SET enable_progress_bar = false")
    return db
