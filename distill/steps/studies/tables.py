"""Cases from a table that the operator supplies."""

import difflib
from collections.abc import Sequence
from datetime import datetime
from pathlib import Path

from distill.conditions import Value, plain
from distill.config.studies import Study, StudyField
from distill.errors import UsageError
from distill.files import checksum
from distill.records.rejects import Unreadable
from distill.records.table import read_table
from distill.records.timestamps import AmbiguousDate, is_day_first, read_time
from distill.steps.studies.cases import Cases, Origin, StudyError
from distill.steps.studies.columns import clean
from distill.text.english.blanks import is_formula_error


def table_digest(study: Study, root: Path) -> str | None:
    try:
        return checksum(root / (study.table or ""))
    except OSError:
        return None


def table_cases(study: Study, root: Path, notes: list[str]) -> Cases:
    try:
        rows, encoding = read_table(root / (study.table or ""), study.encoding)
    except UsageError as error:
        raise StudyError(str(error).rstrip(".")) from None
    if encoding:
        notes.append(
            f"{study.table} is not Unicode, and was read as {encoding}. If its letters come out "
            "wrong, set `encoding` in the study"
        )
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
    day_first, times = is_day_first(set(cells)), dict[str, datetime | None]()
    for number, cell in enumerate(cells, 1):
        try:
            if cell not in times:
                given = None if is_formula_error(cell) else cell
                times[cell] = read_time(given, day_first=day_first, is_exact=False)
        except AmbiguousDate:
            raise StudyError(
                f"the dates in {heading!r} may be day first or month first. "
                "Write them as 2025-03-31"
            ) from None
        except Unreadable:
            raise StudyError(
                f"{heading!r} in row {number} is no date. Write it as 2025-03-31"
            ) from None
    return [times[cell] for cell in cells]
