"""Cases from a table that the operator supplies."""

import difflib
import re
from collections.abc import Sequence
from datetime import UTC, datetime
from pathlib import Path

from distill.conditions import Value, plain
from distill.config.studies import Study, StudyField
from distill.errors import UsageError
from distill.files import checksum
from distill.records.table import read_table
from distill.steps.studies.cases import Cases, Origin, StudyError
from distill.steps.studies.columns import clean
from distill.times import in_utc

_DAY_AND_MONTH = re.compile(r"(\d\d?)([./-])(\d\d?)\2\d{2,4}\b")


def table_digest(study: Study, root: Path) -> str | None:
    try:
        return checksum(root / (study.table or ""))
    except OSError:
        return None


def table_cases(study: Study, root: Path, notes: list[str]) -> Cases:
    try:
        rows = read_table(root / (study.table or ""))
    except UsageError as error:
        raise StudyError(str(error).rstrip(".")) from None
    if not rows:
        raise StudyError(f"it has no cases: {study.table} has no rows")
    header, fields = list(rows[0]), study.columns
    headings = {name: _heading(each.source or name, header) for name, each in fields.items()}
    date = study.date and _heading(study.date, header)
    if not study.fields:
        others = [each for each in header if each not in (*headings.values(), date, *fields)]
        fields = {name: StudyField() for name in others} | fields
        headings |= {name: name for name in others}
    dates = _dates([row[date] for row in rows], date) if date else [None] * len(rows)
    columns: dict[str, list[Value]] = {n: [row[headings[n]] for row in rows] for n in fields}
    origins = [Origin(None, str(number), at) for number, at in enumerate(dates, 1)]
    return clean(Cases(study, origins, columns), fields, notes)


def _heading(wanted: str, header: list[str]) -> str:
    known = {plain(each): each for each in header}
    if wanted in header or plain(wanted) in known:
        return wanted if wanted in header else known[plain(wanted)]
    close = difflib.get_close_matches(plain(wanted), known, n=1)
    advice = f"The nearest is {known[close[0]]!r}" if close else f"It has {len(header)} others"
    raise StudyError(f"its table has no column {wanted!r}. {advice}")


def _dates(cells: Sequence[str], heading: str) -> list[datetime | None]:
    from dateutil import parser

    day_first, parsed = _is_day_first(cells, heading), dict[str, datetime | None]({"": None})
    for number, cell in enumerate(cells, 1):
        if cell not in parsed:
            first = day_first and bool(_DAY_AND_MONTH.match(cell))
            try:
                # Twice, because the parser fills in from its default whatever a cell lacks.
                one, other = (
                    parser.parse(cell, default=datetime(year, 1, 1, tzinfo=UTC), dayfirst=first)
                    for year in (2000, 2004)
                )
            except (ValueError, OverflowError):
                one = None
            if one is None or one != other:
                raise StudyError(f"{heading!r} in row {number} is no date. Write it as 2025-03-31")
            parsed[cell] = in_utc(one)
    return [parsed[cell] for cell in cells]


def _is_day_first(cells: Sequence[str], heading: str) -> bool:
    found = [match for cell in set(cells) if (match := _DAY_AND_MONTH.match(cell))]
    day_first = any(int(each[1]) > 12 or each[2] == "." for each in found)
    month_first = any(int(each[3]) > 12 for each in found)
    if day_first == month_first and any(int(each[1]) != int(each[3]) for each in found):
        raise StudyError(
            f"the dates in {heading!r} may be day first or month first. Write them as 2025-03-31"
        )
    return day_first
