"""Opening the warehouse, and the few ways in which every table is written."""

import json
import re
import shutil
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import duckdb
import pyarrow as pa

from distill.errors import DistillError, UsageError
from distill.files import sync
from distill.store.migrate import migrate

OFFLINE: dict[str, Any] = {
    "autoinstall_known_extensions": False,
    "autoload_known_extensions": False,
}
_FILE_ERRORS = (
    duckdb.IOException,
    duckdb.TransactionException,
    duckdb.FatalException,
    duckdb.SerializationException,
)
_FAILED_WRITE = re.compile(
    "not (write|fsync|truncate|create|remove|move)|cannot open file|no space|quota|too large"
    "|permission denied|read-only",
    re.IGNORECASE,
)


class Warehouse:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.db = _connect(path)
        self._in_transaction = False

    @staticmethod
    def require(path: Path) -> None:
        if not path.exists():
            raise UsageError(f"There is no warehouse at {path}. Run `distill run PATH` first.")

    @classmethod
    @contextmanager
    def open(cls, path: Path, *, create: bool = True) -> Iterator["Warehouse"]:
        """Create or migrate it as needed. Only one process can have it open."""
        if not create:
            cls.require(path)
        with _plain_errors(path):
            if not path.exists():
                _create(path)
            warehouse = cls(path)
            try:
                migrate(warehouse.db, path)
                yield warehouse
            finally:
                warehouse.db.close()

    @classmethod
    @contextmanager
    def in_memory(cls) -> Iterator["Warehouse"]:
        """An empty one that never touches the disk."""
        warehouse = cls(Path(":memory:"))
        with warehouse.db:
            warehouse.db.execute("SET temp_directory = ''")
            migrate(warehouse.db, warehouse.path)
            yield warehouse

    def rows(self, query: str, *parameters: Any) -> list[tuple[Any, ...]]:
        with _plain_errors(self.path):
            return self.db.execute(query, parameters).fetchall()

    def table(self, query: str) -> pa.Table:
        with _plain_errors(self.path):
            return self.db.sql(query).to_arrow_table()

    def stream(self, query: str, *parameters: Any) -> Iterator[tuple[Any, ...]]:
        """Committed rows, a few at a time. Other queries may run meanwhile."""
        with _plain_errors(self.path), self.db.cursor() as cursor:
            cursor.execute(query, parameters)
            while rows := cursor.fetchmany(2048):
                yield from rows

    def insert(self, table: str, rows: Sequence[Sequence[Any]]) -> None:
        """Append rows that have the table's columns in order, through Arrow."""
        if not rows:
            return
        schema = self.db.sql(f"FROM {table} LIMIT 0").to_arrow_table().schema
        # Not registered: that would keep every batch in memory until the transaction ends.
        appended = pa.table(list(zip(*rows, strict=True)), schema=schema)
        with _plain_errors(self.path):
            self.db.from_arrow(appended).insert_into(table)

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
            with suppress(duckdb.Error):  # the first error is the one to report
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

    def rewrite(self) -> None:
        """Copy what is stored into a fresh file: deleted text survives in DuckDB's old blocks."""
        fresh = _draft(self.path)
        [(name,)] = self.rows("SELECT current_database()")
        self.rows("ATTACH '{}' AS fresh".format(str(fresh).replace("'", "''")))
        self.rows(f'COPY FROM DATABASE "{name}" TO fresh')
        self.rows("DETACH fresh")
        # A log left beside the old file must not be replayed on the new one.
        self.rows("CHECKPOINT")
        self.db.close()
        sync(fresh)
        fresh.replace(self.path)
        shutil.rmtree(f"{self.path}.tmp", ignore_errors=True)  # where large queries spill
        self.db = _connect(self.path)


def _draft(path: Path) -> Path:
    """A free name beside the warehouse, cleared of whatever a crash left there."""
    draft = path.with_name(f"draft-{path.name}")
    draft.unlink(missing_ok=True)
    Path(f"{draft}.wal").unlink(missing_ok=True)
    return draft


def _create(path: Path) -> None:
    """Made aside, because a file cut off in its header could never be opened."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = _draft(path)
    with _connect(draft) as db:
        migrate(db, draft)
    draft.replace(path)


@contextmanager
def _plain_errors(path: Path) -> Iterator[None]:
    try:
        yield
    except _FILE_ERRORS as error:
        raise _explained(path, error) from None
    except (RuntimeError, duckdb.InterruptException) as error:
        if "interrupted" in str(error).lower():  # DuckDB's way of passing on Ctrl-C
            raise KeyboardInterrupt from None
        raise
    except duckdb.Error as error:
        if "corrupt" in str(error).lower():  # a failed checksum has no class of its own
            raise _explained(path, error) from None
        raise


def _explained(path: Path, error: Exception) -> DistillError:
    said = str(error).partition("\n")[0].rstrip(".!")
    if _FAILED_WRITE.search(said):
        return DistillError(
            f"{path} could not be written: {said}. Check the free space on its disk and the right "
            "to write there, then run the command again."
        )
    return DistillError(
        f"{path} is damaged: {said}. Restore {path.parent} from a backup, or delete the file and "
        "read the logs again, which loses the journal and the ledger."
    )


def _connect(path: Path) -> duckdb.DuckDBPyConnection:
    try:
        db = duckdb.connect(path, config=OFFLINE)
    except (duckdb.Error, UnicodeDecodeError) as error:  # its message may quote a damaged header
        if "set lock" in str(error).lower() or "another process" in str(error).lower():
            raise DistillError(
                f"{path} is in use by another process. `distill status` shows a run in progress; "
                "try again when it has ended."
            ) from None
        raise _explained(path, error) from None
    db.execute("SET enable_progress_bar = false")
    return db
