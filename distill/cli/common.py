"""What every command has: a workspace, and output as text or as JSON."""

import json
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any

import click

from distill.text import printable
from distill.workspace import Workspace


def command(name: str | None = None) -> Callable[[Callable[..., None]], click.Command]:
    """Make a command of a function that takes `workspace` and `as_json`."""

    def decorate(function: Callable[..., None]) -> click.Command:
        made = click.command(name)(function)
        made.params += [
            click.Option(
                ["-w", "--workspace"],
                type=click.Path(file_okay=False, path_type=Path),
                default=".",
                metavar="DIR",
                callback=lambda context, option, path: Workspace(path),
                help="The workspace (default: this folder).",
            ),
            click.Option(["--json", "as_json"], is_flag=True, help="Print one JSON value."),
        ]
        return made

    return decorate


def say(text: str = "") -> None:
    """Print a result. Users' text cannot steer the terminal."""
    click.echo(printable(text))


def warn(text: str) -> None:
    click.echo(printable(text), err=True)


def say_json(value: Any) -> None:
    click.echo(json.dumps(value, indent=2))


def say_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for title in header:
        table.add_column(Text(printable(title)), overflow="fold")
    for row in rows:
        table.add_row(*(Text(printable("" if cell is None else str(cell))) for cell in row))
    console = Console()
    if not console.is_terminal:
        console.width = 160
    console.print(table)
