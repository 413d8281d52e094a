"""Which databases are to be read. SQLAlchemy is imported only once there is one."""

from dataclasses import dataclass, field
from functools import cached_property
from os import environ
from pathlib import Path
from typing import TYPE_CHECKING

from distill.config.databases import DatabaseSettings
from distill.errors import UsageError
from distill.hashing import fingerprint
from distill.ingest.sources import LogFile, is_url

if TYPE_CHECKING:
    from sqlalchemy import URL

_DIALECTS = ("sqlite", "postgresql", "postgres", "mysql", "mariadb", "mssql", "oracle")
_SQLITE_START = b"SQLite format 3\0"


@dataclass(frozen=True)
class Database:
    url: "URL" = field(repr=False)
    table: str | None = None
    query: str | None = None
    new: str | None = None
    named: bool = True
    """Whether it was asked for by name, not found in a folder."""

    @cached_property
    def address(self) -> str:
        """As it may be shown and stored: without credentials or options."""
        url = self.url
        if url.get_backend_name() == "sqlite":
            return str(url.database)
        port = f":{url.port}" if url.port else ""
        return f"{url.get_backend_name()}://{url.host or ''}{port}/{url.database or ''}"

    @cached_property
    def name(self) -> str:
        part = f"query-{fingerprint(self.query)[:6]}" if self.query else self.table
        return f"{self.address}#{part}" if part else self.address

    @cached_property
    def key(self) -> str:
        return fingerprint("database", self.name, self.new)


def is_database_url(source: str) -> bool:
    return is_url(source) and source.partition("://")[0].partition("+")[0].lower() in _DIALECTS


def in_file(file: LogFile) -> Database | None:
    """The SQLite database that a local file is."""
    if is_url(file.address):
        return None
    with file.open() as stream:
        if stream.read(len(_SQLITE_START)) != _SQLITE_START:
            return None
    from sqlalchemy import URL

    return Database(URL.create("sqlite", database=file.address), named=file.named)


def from_settings(settings: DatabaseSettings, folder: Path) -> Database:
    """`folder` is where the path of a SQLite file starts from."""
    from sqlalchemy import make_url
    from sqlalchemy.exc import ArgumentError

    try:
        url = make_url(settings.url or _variable(settings.url_env))
    except (ArgumentError, ValueError):
        raise UsageError(
            "A database's URL cannot be read. Write it as postgresql://user@host:5432/name or "
            "sqlite:///path/app.db."
        ) from None
    has_password = url.password or any("password" in n.lower() or n == "pwd" for n in url.query)
    if settings.url and has_password:
        raise UsageError(
            "A database's URL holds its password. Put that in an environment variable, and name "
            "the variable as `password_env` under [[database]] in distill.toml."
        )
    if settings.password_env:
        url = url.set(password=_variable(settings.password_env))
    if url.drivername in ("postgres", "postgresql"):
        url = url.set(drivername="postgresql+psycopg")
    if url.get_backend_name() == "sqlite":
        url = url.set(database=str((folder / Path(url.database or "").expanduser()).resolve()))
    return Database(url, settings.table, settings.query, settings.new)


def _variable(name: str | None) -> str:
    if not (value := environ.get(name or "")):
        # The name is left out on purpose: it may be the password, pasted in its place.
        raise UsageError(
            "An environment variable that [[database]] names, as `password_env` or `url_env`, "
            "is not set."
        )
    return value
