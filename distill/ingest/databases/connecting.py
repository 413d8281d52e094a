"""A connection that cannot write, and errors that hold no password and no row."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from sqlalchemy import Connection, Engine, NullPool, create_engine
from sqlalchemy.exc import ArgumentError, DBAPIError, SQLAlchemyError

from distill.errors import DistillError, UsageError
from distill.ingest.databases.database import Database

CONNECT_TIMEOUT_S = 20


@contextmanager
def connected(database: Database) -> Iterator[Connection]:
    """Its transaction is never committed."""
    engine = _engine(database)
    try:
        connection = engine.connect()
    except SQLAlchemyError as error:
        raise DistillError(
            f"{database.address} cannot be reached: {cause(error, database)}. Nothing was stored."
        ) from None
    try:
        with connection:
            if engine.name == "postgresql":
                connection.execution_options(postgresql_readonly=True)
            elif engine.name in ("mysql", "mariadb"):
                connection.exec_driver_sql("SET SESSION TRANSACTION READ ONLY")
            yield connection
    except (SQLAlchemyError, engine.dialect.loaded_dbapi.Error) as error:
        # The text of an error that comes halfway may quote a row.
        kind = type(error.orig if isinstance(error, DBAPIError) else error).__name__
        if kind == "ReadOnlySqlTransaction":
            raise not_a_read(database) from None
        raise DistillError(
            f"Reading {database.name} failed ({kind}), so nothing was stored. Check the database "
            "and the query, and run the command again."
        ) from None


def not_a_read(database: Database) -> UsageError:
    return UsageError(
        f"The query for {database.address} is not a read. Give one SELECT that changes nothing."
    )


def cause(error: SQLAlchemyError, database: Database) -> str:
    text = str(error.orig if isinstance(error, DBAPIError) else error)
    line = text.strip().partition("\n")[0].rstrip(". ")
    return line.replace(database.url.password, "***") if database.url.password else line


def _engine(database: Database) -> Engine:
    url, backend = database.url, database.url.get_backend_name()
    if backend == "sqlite":
        path = Path(database.address)
        if not path.is_file():
            raise UsageError(f"There is no database at {path}.")
        return create_engine("sqlite://", creator=lambda: _open_sqlite(path), poolclass=NullPool)
    if backend == "postgresql" and "connect_timeout" not in url.query:
        url = url.update_query_dict({"connect_timeout": str(CONNECT_TIMEOUT_S)})
    try:
        return create_engine(url, poolclass=NullPool, hide_parameters=True)
    except (ImportError, ArgumentError):
        package = "distill-memory[postgres]" if backend == "postgresql" else "its SQLAlchemy driver"
        raise UsageError(f"{url.drivername}:// cannot be read here. Install {package}.") from None


def _open_sqlite(path: Path) -> sqlite3.Connection:
    connection = sqlite3.connect(f"{path.as_uri()}?mode=ro", uri=True)
    connection.text_factory = lambda text: text.decode(errors="replace")
    return connection
