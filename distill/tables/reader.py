"""Reading the tables, whatever a run is doing meanwhile."""

import copy
import glob
import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

import duckdb
import pyarrow as pa

from distill.errors import DistillError
from distill.journal import Entry
from distill.store.warehouse import Warehouse
from distill.tables.layout import CURRENT, files_of, views
from distill.times import in_utc

T = TypeVar("T")
MAX_ATTEMPTS = 5
_UNREADABLE = (OSError, duckdb.IOException, pa.ArrowException)
_MISTAKES_IN_A_QUERY = (duckdb.BinderException, duckdb.CatalogException, duckdb.ConversionException)


def undisturbed(folder: Path, read: Callable[[], T]) -> T:
    """Read again if a run has replaced files meanwhile, so that no answer misses rows."""
    for _ in range(MAX_ATTEMPTS):
        before = _state(folder)
        try:
            answer = read()
        except _MISTAKES_IN_A_QUERY:  # whose message may quote anything
            raise
        except (*_UNREADABLE, duckdb.Error) as error:
            if _state(folder) != before:
                continue
            if isinstance(error, _UNREADABLE) or "parquet" in str(error).lower():
                raise DistillError(
                    f"The tables in {folder} are damaged. `distill run` writes them again."
                ) from None
            raise
        if _state(folder) == before:
            return answer
    raise DistillError(f"The tables in {folder} change faster than they can be read.")


def _state(folder: Path) -> list[tuple[int, int]]:
    """Which index counts, and when each table last gained or lost a file."""
    paths = [folder / files_of(CURRENT), *sorted(folder.glob("*/"))]
    return [(stat.st_ino, stat.st_mtime_ns) for stat in (p.stat() for p in paths if p.exists())]


class Tables(Warehouse):
    """For one thread. Conversations have the warehouse's columns, and so load in the same way."""

    def __init__(self, folder: Path) -> None:
        super().__init__(Path(":memory:"))
        self.folder = folder
        # No text stays behind, on the disk or in a cache, for an erasure to miss.
        self.db.execute("SET temp_directory = ''; SET enable_external_file_cache = false")
        # In a pattern, the folder's own brackets and stars must stand for themselves.
        prefix = glob.escape(str(folder.absolute())).replace("'", "''")
        self.rows(views(lambda table: f"read_parquet('{prefix}/{files_of(table)}')"))

    @classmethod
    @contextmanager
    def at(cls, folder: Path) -> Iterator["Tables"]:
        tables = cls(folder)
        with tables.db:
            yield tables

    @contextmanager
    def for_thread(self) -> Iterator["Tables"]:
        """The same tables on a connection of their own, which is quicker than opening them."""
        twin = copy.copy(self)
        with self.db.cursor() as twin.db:
            yield twin

    def rows(self, query: str, *parameters: Any) -> list[tuple[Any, ...]]:
        return undisturbed(self.folder, lambda: self.db.execute(query, parameters).fetchall())

    def records(self, query: str, *parameters: Any) -> list[dict[str, Any]]:
        """Rows by the names of their columns."""
        rows = self.rows(query, *parameters)
        names = [column[0] for column in self.db.description]
        return [dict(zip(names, row, strict=True)) for row in rows]

    def entries(self, condition: str, *parameters: Any) -> list[Entry]:
        """Of the journal, oldest first."""
        rows = self.rows(
            f"SELECT action, user_id, target, value, decided_at FROM journal WHERE {condition} "
            "ORDER BY decided_at, id",
            *parameters,
        )
        return [
            Entry(action, user, json.loads(target), json.loads(value), in_utc(at))
            for action, user, target, value, at in rows
        ]
