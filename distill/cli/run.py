"""The commands that run the pipeline."""

import sys

import click

from distill.cli.common import command, say, say_json, say_table, warn
from distill.workspace import Workspace


@command()
@click.argument("paths", nargs=-1)
@click.option("--user", metavar="ID", help="The owner of logs that name no user.")
@click.option("--max-cost", type=float)
@click.option("--max-calls", type=int)
def run(
    paths: tuple[str, ...],
    user: str | None,
    max_cost: float | None,
    max_calls: int | None,
    workspace: Workspace,
    as_json: bool,
) -> None:
    """Ingest the logs at PATHS, distil all that is stored, and publish."""
    from distill.models.analysts import Limits
    from distill.pipeline import run as pipeline

    report = pipeline.run(workspace, pipeline.Request(paths, user, Limits(max_cost, max_calls)))
    if as_json:
        say_json(report.to_dict())
    else:
        rows = [
            (n, s.kept, dict(s.dropped), s.model_calls, f"{s.seconds:.1f}")
            for n, s in report.steps.items()
        ]
        say_table(("step", "kept", "dropped", "model calls", "seconds"), rows)
        say(f"Snapshot {report.snapshot}")
    for step in report.steps.values():
        for note in step.notes:
            warn(note)
    if report.paused:
        warn(report.paused)
        sys.exit(3)


COMMANDS = [run]
