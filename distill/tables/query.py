"""An operator's own SQL. The database that runs it has no file system and no network."""

from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import duckdb
import pyarrow.dataset as ds

from distill.errors import UsageError
from distill.store.warehouse import OFFLINE
from distill.tables.layout import CURRENT, SEGMENTED, WHOLE, files_of, views
from distill.tables.reader import undisturbed

_READING = ("SELECT", "EXPLAIN", "MULTI")
"""DuckDB takes DESCRIBE and SUMMARIZE for a SELECT, and calls a PIVOT a MULTI."""
_SEALED = """
    SET enable_progress_bar = false; SET TimeZone = 'UTC'; SET temp_directory = '';
    SET python_enable_replacements = false; SET disabled_filesystems = 'LocalFileSystem';
    SET enable_external_access = false; SET lock_configuration = true;
"""


class Answer(NamedTuple):
    columns: list[str]
    rows: list[tuple[Any, ...]]


def run_query(folder: Path, query: str) -> Answer:
    try:
        statements = duckdb.extract_statements(query)
        if len(statements) != 1 or statements[0].type.name not in _READING:
            raise UsageError("Give one query, such as a SELECT. The tables cannot be changed.")
        return undisturbed(folder, partial(_answer, folder, query))
    except duckdb.Error as error:
        raise UsageError(str(error)) from None


def _answer(folder: Path, query: str) -> Answer:
    with duckdb.connect(config=OFFLINE) as db:
        for table in (CURRENT, *SEGMENTED, *WHOLE):  # Arrow reads the files, and DuckDB cannot
            files = sorted(map(str, folder.glob(files_of(table)))) or str(folder / files_of(table))
            db.register(f"_{table}", ds.dataset(files, format="parquet"))
        db.execute(views(lambda table: f"_{table}") + _SEALED)
        try:
            rows = db.execute(query).fetchall()
        except (duckdb.PermissionException, duckdb.IOException):
            raise UsageError("A query reads the tables only, and no file or address.") from None
        return Answer([column[0] for column in db.description], rows)
