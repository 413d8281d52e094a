"""A table of cases, from CSV or Parquet, plain or in an archive."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from distill.decoding import composed
from distill.errors import DistillError, UsageError
from distill.records.archives import DAMAGE, Allowance, Member, unpack
from distill.records.delimited import csv_records, layouts
from distill.records.fields import as_text
from distill.records.jsonstream import Located
from distill.records.parquet import is_parquet, parquet_records
from distill.records.rejects import NotALog, Reject, Unreadable
from distill.records.textstream import TextStream

_TOTAL = re.compile(r"(?:grand )?totals?:?|sum(?:me)?:?|gesamt|合计", re.IGNORECASE)
_CASE_LIMIT_CHARS = 64 << 20
_CASE_EXPANSION = 500


class Table(NamedTuple):
    rows: list[dict[str, str]]
    """By column name, with every cell as stripped text."""
    assumed_encoding: str = ""
    """What it was read as, if it is not Unicode."""


def read_table(path: Path, encoding: str | None = None) -> Table:
    """`encoding` is for a file that is not Unicode."""
    try:
        with path.open("rb") as stream:
            allowance = Allowance(str(path), path.stat().st_size, _CASE_EXPANSION)
            members = unpack(Member(str(path), stream), allowance)
            tables = [_table(each, encoding) for each in members]
    except (*DAMAGE, Unreadable):
        raise UsageError(f"{path} is damaged. Export it again.") from None
    except OSError as error:
        raise UsageError(f"The table {path} cannot be read: {error.strerror}.") from None
    except DistillError as error:
        raise UsageError(str(error)) from None
    if len(tables) != 1:
        raise UsageError(f"{path} holds {len(tables)} files. Give one table.")
    return tables[0]


def _table(member: Member, encoding: str | None) -> Table:
    if is_parquet(member.stream):
        allowance = Allowance(member.name, _CASE_LIMIT_CHARS, _CASE_EXPANSION)
        return Table(_cases(member.name, parquet_records(member.stream, allowance)))
    try:
        stream = TextStream(member.name, member.stream, encoding)
    except NotALog:
        raise UsageError(f"{member.name} is not a table. Save it as CSV.") from None
    if not (likeliest := layouts(stream)):
        return Table([])
    rows = _cases(member.name, csv_records(member.name, stream, likeliest[0], _CASE_LIMIT_CHARS))
    return Table(rows, stream.assumed_encoding)


def _cases(file: str, records: Iterator[Located]) -> list[dict[str, str]]:
    rows = []
    for line, row in records:
        if isinstance(row, Unreadable):
            reason = "too_large" if row.reason == "too_large" else "bad_row"
            raise UsageError(str(Reject(file, line, reason)))
        rows.append({composed(name): composed(as_text(cell).strip()) for name, cell in row.items()})
    return rows[:-1] if rows and _is_total(list(rows[-1].values())) else rows


def _is_total(cells: list[str]) -> bool:
    """A spreadsheet's last row of sums: a label, then only numbers."""
    label, *rest = [each for each in cells if each] or [""]
    has_words = any(re.search(r"[^\W\d]{2}", each) for each in rest)
    return bool(_TOTAL.fullmatch(label)) and not has_words
