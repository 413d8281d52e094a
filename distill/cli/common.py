"""What every command has: a workspace, and output as text or as JSON."""

import json
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from distill.memory import TIERS
from distill.wording import printable
from distill.workspace import Workspace

if TYPE_CHECKING:
    from distill import Snapshot

exclude_tiers = click.option(
    "--exclude",
    type=click.Choice(TIERS, case_sensitive=False),
    multiple=True,
    metavar="TIER",
    help=f"Leave out a sensitivity tier; may be repeated. Tiers: {', '.join(TIERS)}.",
)


def command(name: str | None = None) -> Callable[[Callable[..., None]], click.Command]:
    """Make a command of a function that takes `workspace` and `as_json`."""

    def decorate(function: Callable[..., None]) -> click.Command:
        made = click.command(name, context_settings={"help_option_names": ["-h", "--help"]})(
            function
        )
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


def warn_if_unknown(snapshot: "Snapshot", user: str | None) -> None:
    """A misspelt id reads as a user with no memories, who still gets the shared ones."""
    if user is not None and not snapshot.knows(user):
        warn(f"The snapshot has no memory of a user {user!r}. Ids are case-sensitive.")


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
    with console.capture() as drawn:
        console.print(table)
    click.echo("\n".join(line.rstrip() for line in drawn.get().splitlines()))
