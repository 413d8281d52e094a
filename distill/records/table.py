"""Tables as people save them: CSV with any separator, a title or empty rows, and Parquet."""

import csv
import io
import math
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from datetime import date, time
from itertools import islice
from pathlib import Path
from typing import IO, Any, NamedTuple

from distill.decoding import composed
from distill.errors import DistillError, UsageError
from distill.records.archives import DAMAGE, Allowance, Member, first_bytes, seekable, unpack
from distill.records.fields import as_text
from distill.records.jsonstream import Located
from distill.records.rejects import NotALog, Reject, Unreadable
from distill.records.textstream import TextStream

SEPARATORS = ",;\t|"
HEADER_WITHIN_ROWS = 30
_SEPARATOR_HINT = re.compile(r'"?sep=(.)"?[,;\t]*\r?\n', re.IGNORECASE)
_TOTAL = re.compile(r"(?:grand )?totals?:?|sum(?:me)?:?|gesamt|合计", re.IGNORECASE)
_CASE_LIMIT_CHARS = 64 << 20
_CASE_EXPANSION = 500


class Layout(NamedTuple):
    separator: str
    rows_above: int
    """Titles and empty rows above the header."""


def read_table(path: Path) -> list[dict[str, str]]:
    """The rows of a table of cases by column name, with every cell as stripped text."""
    try:
        with path.open("rb") as stream:
            allowance = Allowance(str(path), path.stat().st_size, _CASE_EXPANSION)
            tables = [_cases(each) for each in unpack(Member(str(path), stream), allowance)]
    except (*DAMAGE, Unreadable):
        raise UsageError(f"{path} is damaged. Export it again.") from None
    except OSError as error:
        raise UsageError(f"The table {path} cannot be read: {error.strerror}.") from None
    except DistillError as error:
        raise UsageError(str(error)) from None
    if len(tables) != 1:
        raise UsageError(f"{path} holds {len(tables)} files. Give one table.")
    return tables[0]


def find_layout(stream: TextStream, is_header: Callable[[list[str]], bool]) -> Layout | None:
    """The separator and the row that `is_header` knows."""
    for separator in _separators(stream):
        for number, row in enumerate(_first_rows(stream, separator)[:HEADER_WITHIN_ROWS]):
            if is_header(row):
                return Layout(separator, number)
    return None


def csv_records(name: str, stream: TextStream, layout: Layout, limit: int) -> Iterator[Located]:
    """Each row that is not empty, by column name, with every cell as text."""
    rows = islice(_rows(stream, layout.separator, limit), layout.rows_above, None)
    cells = next(rows, (0, None))[1]
    header = [each.strip() for each in cells] if isinstance(cells, list) else []
    if repeated := [each for each, n in Counter(header).items() if each and n > 1]:
        raise UsageError(f"{name} has two columns named {repeated[0][:40]!r}. Rename one.")
    width = max((n for n, each in enumerate(header, 1) if each), default=0)
    for line, row in rows:
        if isinstance(row, Unreadable):
            yield line, row
        elif not any(map(str.strip, row)) or row == cells:  # joined files repeat the header
            continue
        elif len(row) < width and stream.is_unended:
            yield line, Unreadable("unfinished")
        elif len(row) < width or any(map(str.strip, row[len(header) :])):
            yield line, Unreadable("bad_row")
        else:
            yield line, {column: cell for column, cell in zip(header, row, strict=False) if column}


def parquet_records(stream: IO[bytes], allowance: Allowance) -> Iterator[Located]:
    """Each row with its number, in JSON's types."""
    import pyarrow as pa
    import pyarrow.parquet as pq

    try:
        with seekable(stream) as file, pq.ParquetFile(file) as table:
            groups = map(table.metadata.row_group, range(table.num_row_groups))
            allowance.spend(sum(group.total_byte_size for group in groups))
            number = 0
            for batch in table.iter_batches(batch_size=1024, use_threads=False):
                for row in _with_text_times(batch).to_pylist():
                    number += 1
                    yield number, {column: _as_json(cell) for column, cell in row.items()}
    except (pa.ArrowException, OSError, ValueError, OverflowError):
        raise Unreadable("damaged") from None


def _with_text_times(batch: Any) -> Any:
    """Python's datetime cannot hold nanoseconds."""
    import pyarrow as pa

    for number, column in enumerate(batch.schema):
        if pa.types.is_timestamp(column.type):
            batch = batch.set_column(number, column.name, batch[number].cast(pa.string()))
    return batch


def _as_json(cell: Any) -> Any:
    if cell is None or isinstance(cell, str | int):
        return cell
    if isinstance(cell, float):
        return cell if math.isfinite(cell) else None
    if isinstance(cell, list) and cell and isinstance(cell[0], tuple):  # a map
        cell = dict(cell)
    if isinstance(cell, dict):
        return {str(key): _as_json(value) for key, value in cell.items()}
    if isinstance(cell, list):
        return [_as_json(each) for each in cell]
    if isinstance(cell, bytes):
        return cell.decode(errors="replace")
    return cell.isoformat() if isinstance(cell, date | time) else str(cell)


def _cases(member: Member) -> list[dict[str, str]]:
    if first_bytes(member.stream) == b"PAR1":
        allowance = Allowance(member.name, _CASE_LIMIT_CHARS, _CASE_EXPANSION)
        records = parquet_records(member.stream, allowance)
    else:
        try:
            stream = TextStream(member.name, member.stream)
        except NotALog:
            raise UsageError(f"{member.name} is not a table. Save it as CSV.") from None
        except UsageError:
            raise UsageError(f"{member.name} has an unknown encoding. Save it as UTF-8.") from None
        records = csv_records(member.name, stream, _likeliest_layout(stream), _CASE_LIMIT_CHARS)
    rows = []
    for line, row in records:
        if isinstance(row, Unreadable):
            reason = "too_large" if row.reason == "too_large" else "bad_row"
            raise UsageError(str(Reject(member.name, line, reason)))
        rows.append({composed(name): composed(as_text(cell).strip()) for name, cell in row.items()})
    return rows[:-1] if rows and _is_total(list(rows[-1].values())) else rows


def _is_total(cells: list[str]) -> bool:
    """A spreadsheet's last row of sums: a label, then only numbers."""
    label, *rest = [each for each in cells if each] or [""]
    has_words = any(re.search(r"[^\W\d]{2}", each) for each in rest)
    return bool(_TOTAL.fullmatch(label)) and not has_words


def _likeliest_layout(stream: TextStream) -> Layout:
    """With no column name to look for, the header is the first row as wide as the table."""
    best, layout = (0.0, 0), Layout(",", 0)
    for separator in _separators(stream):
        rows = _first_rows(stream, separator)
        lengths = Counter(len(row) for row in rows if any(map(str.strip, row)))
        if not lengths:
            continue
        length, count = max(lengths.items(), key=lambda each: (each[1], each[0]))
        filled = [sum(bool(cell.strip()) for cell in row) for row in rows]
        width = max(n for n, row in zip(filled, rows, strict=True) if len(row) == length)
        needed = width if width < 3 else max(2, width - 1)  # an index column has no name
        above = next(n for n, cells in enumerate(filled) if cells >= needed)
        # Decimal commas split every row but the header, so an early header counts too.
        score = ((length > 1) * (count / lengths.total() - above / len(rows) / 100), length)
        if score > best:
            best, layout = score, Layout(separator, above)
    return layout


def _separators(stream: TextStream) -> Sequence[str]:
    if hint := _SEPARATOR_HINT.match(stream.text, stream.at):
        return hint[1]
    return SEPARATORS


def _first_rows(stream: TextStream, separator: str) -> list[list[str]]:
    start = _SEPARATOR_HINT.sub("\n", stream.text[stream.at : stream.at + 100_000], count=1)
    rows: list[list[str]] = []
    try:
        rows.extend(islice(_reader(io.StringIO(start, newline="\n"), separator), 200))
    except (csv.Error, ValueError):
        return rows
    return rows


def _reader(lines: Any, separator: str, *, strict: bool = False) -> Iterator[list[str]]:
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)


def _rows(
    stream: TextStream, separator: str, limit: int
) -> Iterator[tuple[int, list[str] | Unreadable]]:
    """Strict about quotes: a stray one would otherwise swallow the rows after it unseen."""
    csv.field_size_limit(max(limit, csv.field_size_limit()))
    size = 0

    def next_line() -> str:
        nonlocal size
        line = stream.read_line(limit)
        size += len(line or "")
        if line is None or size > limit:
            raise Unreadable("too_large")
        return line

    reader = _reader(iter(next_line, ""), separator, strict=True)
    while True:
        line, size = stream.line, 0
        try:
            yield line, next(reader)
        except StopIteration:
            return
        except Unreadable as error:
            yield line, error
        except csv.Error as error:
            is_last = "end of data" in str(error) and stream.text[-1:] != "\n"
            yield line, Unreadable("unfinished" if is_last else "bad_row")
            for swallowed in range(line + 1, stream.line - ("end of data" in str(error))):
                yield swallowed, Unreadable("bad_row")
