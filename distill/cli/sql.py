"""The command that queries the operator's tables."""

import csv
import io
import math
import sys
from datetime import date, time
from decimal import Decimal
from typing import Any

import click

from distill.cli.common import command, say, say_json, say_table, warn
from distill.errors import UsageError
from distill.wording import counted
from distill.workspace import Workspace

MAX_SHOWN_ROWS = 200
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "\n")


@command()
@click.argument("query", required=False)
@click.option("--csv", "as_csv", is_flag=True, help="Print all rows as CSV.")
def sql(query: str | None, as_csv: bool, workspace: Workspace, as_json: bool) -> None:
    """Query conversations, messages, memories, cases and runs, also during a run.

    QUERY is DuckDB's SQL, or - for standard input. Without one, it lists the tables and their
    columns. A query can change nothing, and reads no other file or address.
    """
    from distill.pipeline.tabulating import require_tables
    from distill.tables.layout import SEGMENTED, WHOLE
    from distill.tables.query import run_query

    if as_csv and as_json:
        raise UsageError("Give only one of --csv and --json.")
    if query is None:
        columns = ["table", "columns"]
        rows = [(name, ", ".join(each.names)) for name, each in (SEGMENTED | WHOLE).items()]
    else:
        require_tables(workspace)
        text = sys.stdin.read() if query == "-" else query
        columns, rows = run_query(workspace.tables, text)
    if as_json:
        if len(set(columns)) < len(columns):
            raise UsageError("Two columns have the same name. Rename one with AS.")
        say_json([_plain(dict(zip(columns, row, strict=True))) for row in rows])
    elif as_csv:
        for row in (columns, *rows):
            say(_csv_line(row))
    else:
        say_table(columns, rows[:MAX_SHOWN_ROWS])
        more = f", of which {MAX_SHOWN_ROWS} are shown. --csv and --json print all"
        warn(f"{counted(len(rows), 'row', grouped=True)}{more * (len(rows) > MAX_SHOWN_ROWS)}.")


def _plain(value: Any) -> Any:
    """As JSON can hold it."""
    if isinstance(value, dict):
        return {str(key): _plain(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(each) for each in value]
    if isinstance(value, float | Decimal):
        return float(value) if math.isfinite(value) else None
    if isinstance(value, date | time):
        return value.isoformat()
    return value if isinstance(value, str | int | None) else str(value)


def _csv_line(row: Any) -> str:
    """A spreadsheet would run a text that begins like a formula, unless it has a leading quote."""
    line = io.StringIO()
    csv.writer(line, lineterminator="\n").writerow(
        f"'{cell}" if isinstance(cell, str) and cell.startswith(_FORMULA_STARTS) else cell
        for cell in row
    )
    return line.getvalue().removesuffix("\n")


COMMANDS = [sql]
