"""CSV as people save it, for logs and tables of cases: any separator, a title, empty rows."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from typing import Any, NamedTuple

from distill.errors import UsageError
from distill.records.jsonstream import Located
from distill.records.rejects import Unreadable
from distill.records.textstream import TextStream

SEPARATORS = ",;\t|"
_SEPARATOR_HINT = re.compile(r'"?sep=(.)"?[,;\t]*\r?\n', re.IGNORECASE)


class Layout(NamedTuple):
    separator: str
    rows_above: int
    """Titles and empty rows above the header."""
    header: list[str]


def layouts(stream: TextStream) -> list[Layout]:
    """Each separator with each row that could be the header, the likeliest first.

    That is the first row as wide as the table, under the separator that makes rows most alike in
    length. `csv.Sniffer` cannot stand in: a title or decimal commas mislead it.
    """
    hint = _SEPARATOR_HINT.match(stream.text, stream.at)
    ranked = []
    for separator in hint[1] if hint else SEPARATORS:
        rows = _first_rows(stream, separator)
        filled = {n: cells for n, row in enumerate(rows) if (cells := _filled_cells(row))}
        lengths = Counter(len(rows[n]) for n in filled)
        length = max(lengths, key=lambda each: (lengths[each], each), default=0)
        width = max((cells for n, cells in filled.items() if len(rows[n]) == length), default=0)
        needed = width if width < 3 else width - 1  # an index column has no name
        for n, cells in filled.items():
            # Decimal commas split every row but the header, so an early header counts too.
            evenness = (length > 1) * (lengths[length] / len(filled) - n / len(rows) / 100)
            ranked.append(((cells >= needed, evenness, length), Layout(separator, n, rows[n])))
    return [layout for _, layout in sorted(ranked, key=lambda each: each[0], reverse=True)]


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


def _filled_cells(row: list[str]) -> int:
    return sum(bool(cell.strip()) for cell in row)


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
