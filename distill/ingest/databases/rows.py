"""The rows of a database that have not been read yet.

A watermark would miss a row that is committed late or dated back. So each night lists the values
of one column, which an index gives cheaply, and fetches the rows of those that are new.
"""

import re
from collections.abc import Iterator
from datetime import UTC, datetime
from typing import Any

from sqlalchemy import (
    ColumnElement,
    Connection,
    CursorResult,
    Select,
    column,
    func,
    literal_column,
    or_,
    select,
    table,
    text,
    true,
)
from sqlalchemy.exc import SQLAlchemyError

from distill.config.logs import LogSettings
from distill.errors import UsageError
from distill.ingest.databases.connecting import cause, connected, not_a_read
from distill.ingest.databases.database import Database
from distill.ingest.databases.stores import known_store
from distill.ingest.formats.context import Context
from distill.ingest.reading import Found, is_header, read_values
from distill.ingest.stitching.pieces import Piece, short_hash
from distill.records.fields import at_path, plain_name
from distill.records.jsonstream import Located
from distill.records.parquet import as_json
from distill.records.rejects import NotALog, Unreadable
from distill.store.positions import Positions

ROWS_AT_ONCE = 1000
POSITIONS_AT_ONCE = 200_000
SPANS_IN_A_QUERY = 200
BUCKETS = 4096
_READ = re.compile(r"(?is)(?:\s|\(|--[^\n]*\n|/\*.*?\*/)*+(?:select|with|values|table)\b")


def read_database(database: Database, settings: LogSettings, read: Positions) -> Iterator[Found]:
    context = Context(settings, database.name)
    context.is_live = True
    with connected(database) as connection:
        rows = _Rows(connection, database, context)
        for found in read_values(rows.unread(read), context):
            if isinstance(piece := found.content, Piece):
                piece.position, piece.is_current = rows.position, piece.kind == "row"
                if piece.ordinal and piece.kind == "row" and rows.new:
                    piece.ordinal = int(short_hash(rows.position)[:12], 16)  # the same each night
            yield found


class _Rows:
    def __init__(self, connection: Connection, database: Database, context: Context) -> None:
        self._connection, self._database, self._complete = connection, database, None
        self.new, self.position, query = database.new, "", database.query
        if not (database.table or query):
            if not (store := known_store(connection)):
                raise NotALog(
                    f"{database.address} is no store of the OpenAI Agents SDK, Open WebUI, "
                    "LangGraph or LangChain. Give its `table` or `query` under [[database]]."
                )
            query, self.new = store.query, store.new
            self._complete = store.completing and store.completing(connection)
        self._from = self._source(query)
        self._columns = self._checked_columns(context)

    def unread(self, read: Positions) -> Iterator[Located]:
        """Rows are numbered by their id where that is a number, so that their order lasts."""
        names, new = self._columns, self.new
        id_ = next((each for each in names if plain_name(each) in ("id", "messageid")), None)
        order: list[Any] = [column(each) for each in dict.fromkeys((new, id_)) if each]
        everything = self._select(text("*")).order_by(*order)
        number = read.rows_read
        queries = [everything.where(each) for each in self._wanted(new, read)] if new else None
        for query in [everything] if queries is None else queries:
            for cells in self._stream(query, ROWS_AT_ONCE):
                row, number = dict(zip(names, map(_plain, cells), strict=True)), number + 1
                self.position = str(cells[names.index(new)]) if new else ""
                line = next((row[n] for n in (id_, new) if n and type(row[n]) is int), number)
                try:
                    yield line, self._complete(row) if self._complete else row
                except Unreadable as error:
                    yield line, error

    def _wanted(self, new: str, read: Positions) -> list[ColumnElement[bool]]:
        """Conditions that together select the unread rows."""
        key: ColumnElement[Any] = column(new)
        listing = self._select(key, func.count().label("row_count")).group_by(key).order_by(key)
        settled = None
        if self._connection.dialect.name == "postgresql":
            settled, is_unsettled = self._unsettled(key, read)
            listing = listing.where(is_unsettled)
        spans: list[list[Any]] = []
        passed, last, blanks = 0, -2, []
        for part in self._stream(listing, POSITIONS_AT_ONCE).partitions():
            values, counts = [row[0] for row in part], [row[-1] for row in part]
            for index in read.claim_unread(list(map(str, values)), counts):
                if (value := values[index]) is None:
                    blanks.append(key.is_(None))
                    continue
                # Up to the settled value the listing has gaps, which a span must not cover.
                if passed + index != last + 1 or _is_settled(spans[-1][1], settled):
                    spans.append([value, value])
                spans[-1][1], last = value, passed + index
            passed += len(part)
        ranges = [key.between(*each) for each in spans]
        starts = range(0, len(ranges), SPANS_IN_A_QUERY)
        return [*blanks, *(or_(*ranges[n : n + SPANS_IN_A_QUERY]) for n in starts)]

    def _unsettled(
        self, key: ColumnElement[Any], read: Positions
    ) -> tuple[Any, ColumnElement[bool]]:
        """Last night's greatest value, and which values are worth listing.

        Those are the greater ones, and those in a bucket whose checksum on the server has changed.
        """
        last, before = read.settled or (None, dict[str, str]())
        last = datetime.fromisoformat(last) if isinstance(last, str) else last
        is_new = true() if last is None else key > last
        hashed = func.hashtextextended(func.concat(key), literal_column("0"))
        bucket, total = hashed.bitwise_and(literal_column(str(BUCKETS - 1))), func.sum(hashed)
        query = self._select(bucket, total, total.filter(is_new.is_not(True))).group_by(bucket)
        sums: list[Any] = list(self._stream(query, BUCKETS))
        greatest = self._select(key).where(key.is_not(None)).order_by(key.desc()).limit(1)
        top = self._stream(greatest, 1).scalar()
        # Other values than numbers and times may be somebody's id.
        top = top.isoformat() if isinstance(top, datetime) else top if type(top) is int else None
        read.settled = None if top is None else (top, {n: str(whole) for n, whole, _ in sums})
        changed = [n for n, _, old in sums if old is not None and str(old) != before.get(str(n))]
        return last, or_(is_new, bucket.in_(changed)) if changed else is_new

    def _source(self, query: str | None) -> Any:
        if query is None:
            schema, _, name = (self._database.table or "").rpartition(".")
            return table(name, schema=schema or None)
        if not _READ.match(query):
            raise not_a_read(self._database)
        literal = query.strip().rstrip(";").replace(":", r"\:")
        return text(f"{literal}\n").columns().subquery("source")

    def _stream(self, query: Select[Any], at_once: int) -> CursorResult[Any]:
        return self._connection.execute(query, execution_options={"yield_per": at_once})

    def _select(self, *columns: Any) -> Select[Any]:
        return select(*columns).select_from(self._from)

    def _checked_columns(self, context: Context) -> list[str]:
        database = self._database
        try:
            with self._stream(self._select(text("*")).limit(0), 1) as result:
                names = list(result.keys())
        except SQLAlchemyError as error:
            raise UsageError(
                f"{database.name} cannot be read: {cause(error, database)}. Check its `table` or "
                "`query` under [[database]]. A query is one SELECT that changes nothing."
            ) from None
        has = f"Its columns are {', '.join(names)}."
        if len(set(names)) < len(names):
            raise UsageError(f"{database.name} has two columns of one name. {has}")
        if self.new and self.new not in names:
            raise UsageError(f"{database.name} has no column {self.new!r}, given as `new`. {has}")
        if database.table or database.query:
            blank = dict.fromkeys(names, "")
            for field, path in context.settings.fields.model_dump(exclude_none=True).items():
                is_there = any(at_path(blank, p) is not None for p in (path, path.split(".")[0]))
                is_needed = field in ("user_id", "conversation_id")
                if is_needed and not is_there and at_path(blank, field) is None:
                    raise UsageError(
                        f"{database.name} has no column {path!r}, given as `{field}` in "
                        f"[logs.fields]. {has}"
                    )
            if not is_header(names, context):
                raise UsageError(
                    f"{database.name} has no column of roles and texts, nor one of messages. "
                    f"{has} Name them in [logs.fields], or rename them in a `query`."
                )
        return names


def _is_settled(value: Any, settled: Any) -> bool:
    return settled is not None and bool(value <= settled)


def _plain(cell: Any) -> Any:
    """The zone of a time is the connection's, which says nothing of the speaker."""
    is_zoned = isinstance(cell, datetime) and cell.tzinfo
    return as_json(cell.astimezone(UTC) if is_zoned else cell)
