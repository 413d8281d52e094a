"""The commands that set up a workspace and run the pipeline."""

import math
import re
import sys
import time
from collections.abc import Callable
from typing import Any

import click

from distill.cli.common import command, say, say_json
from distill.errors import UsageError
from distill.workspace import Workspace

PAUSED = 3
_SECONDS_IN = {"": 1, "s": 1, "m": 60, "h": 3600}


def _duration_s(context: click.Context, option: click.Parameter, text: str | None) -> float | None:
    if text is None:
        return None
    if match := re.fullmatch(r"(\d+(?:\.\d+)?)([smh]?)", text.strip()):
        return float(match[1]) * _SECONDS_IN[match[2]]
    raise click.BadParameter("give seconds, or a number with a unit, such as 45m or 6h.")


def finite(context: click.Context, option: click.Parameter, cost: float | None) -> float | None:
    if cost is not None and not math.isfinite(cost):
        raise click.BadParameter("give an amount in dollars.")
    return cost


def _run_options(function: Callable[..., None]) -> Callable[..., None]:
    options = (
        click.argument("paths", nargs=-1),
        click.option("--user", metavar="ID", help="The owner of logs that name no user."),
        click.option(
            "--max-cost",
            type=click.FloatRange(min=0),
            callback=finite,
            metavar="USD",
            help="Pause before spending more than this.",
        ),
        click.option(
            "--max-calls",
            type=click.IntRange(min=0),
            metavar="N",
            help="Pause before sending more requests than this to the chat model.",
        ),
        click.option(
            "--max-time",
            callback=_duration_s,
            metavar="TIME",
            help="Pause after this long, such as 90s, 45m or 6h.",
        ),
        click.option("--stage", is_flag=True, help="Build and audit, but leave it to `promote`."),
    )
    for option in reversed(options):
        function = option(function)
    return function


@command()
def init(workspace: Workspace, as_json: bool) -> None:
    """Write commented settings, the Prefect flows and prefect.yaml. Existing files are kept."""
    from distill.scaffold import write_workspace

    written = write_workspace(workspace)
    if as_json:
        say_json({"written": [name for name, is_new in written.items() if is_new]})
        return
    for name, is_new in written.items():
        say(f"{'Wrote' if is_new else 'Kept '} {workspace.root / name}")
    say("Next: list your logs as `sources` in distill.toml, and run `distill run`.")


@command()
@_run_options
@click.option("--no-ingest", is_flag=True, help="Read no logs: only go on with what is stored.")
def run(workspace: Workspace, as_json: bool, no_ingest: bool, **options: Any) -> None:
    """Ingest logs, distil all that is stored, and publish.

    PATHS are files, folders, globs or URLs. With none, `sources` in distill.toml are read.
    """
    if no_ingest and options["paths"]:
        raise click.UsageError("--no-ingest reads no logs, so it takes no paths.")
    _run(workspace, as_json, command="run", ingest=not no_ingest, **options)


@command()
@_run_options
@click.option("--from", "start", metavar="DATE", help="The first day of the window, in UTC.")
@click.option("--to", "end", metavar="DATE", help="Its last day, which is included.")
@click.option("--only-user", "users", multiple=True, metavar="ID", help="Distil only this user.")
@click.option("--step", "steps", multiple=True, help="Do only this step and those tied to it.")
def backfill(
    workspace: Workspace, as_json: bool, start: str | None, end: str | None, **options: Any
) -> None:
    """Run the same pipeline over a window of history.

    It stores the conversations that start in the window, and distils their users, the most recently
    active first. If it is paused or stopped, the same command resumes.
    """
    from distill.pipeline.window import parse_window

    _run(workspace, as_json, command="backfill", window=parse_window(start, end), **options)


def _run(
    workspace: Workspace,
    as_json: bool,
    *,
    paths: tuple[str, ...],
    user: str | None,
    max_cost: float | None,
    max_calls: int | None,
    max_time: float | None,
    **request: Any,
) -> None:
    from distill.analysts.choosing import Limits
    from distill.cli.progress import show_notes, show_pause, show_report, watching
    from distill.pipeline import run as pipeline

    if not paths and not workspace.root.exists():  # a misspelt -w should leave no folder behind
        raise UsageError(f"There is no workspace at {workspace.root}. `distill init` makes one.")
    limits = Limits(max_cost, max_calls, None if max_time is None else time.time() + max_time)
    with watching() as observer:
        report = pipeline.run(workspace, pipeline.Request(paths, user, limits, **request), observer)
    show_notes(report)
    if as_json:
        say_json(report.to_dict())
    else:
        show_report(report)
    if report.paused:
        show_pause(report)
        sys.exit(PAUSED)


COMMANDS = [init, run, backfill]
