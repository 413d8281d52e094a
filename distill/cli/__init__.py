"""The `distill` command. Heavy imports stay inside each command, so that it starts quickly."""

import os
import sys

import click

from distill.cli import (
    analyst,
    coding,
    console,
    evaluate,
    logs,
    operate,
    personal,
    report,
    rights,
    run,
    serve,
    sql,
    strategies,
    studies,
    topics,
)
from distill.errors import DistillError
from distill.wording import printable


@click.group(context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(package_name="distill-memory")
def cli() -> None:
    """Distil conversation logs into checked, versioned memory that agents read.

    Exit status: 0 done; 1 failed, and the last snapshot stands; 2 wrong usage or settings;
    3 paused, and the same command resumes.
    """


AREAS = (run, logs, serve, personal, studies, topics, strategies, analyst, operate, rights)
for module in (*AREAS, coding, report, console, sql, evaluate):
    for each in module.COMMANDS:
        cli.add_command(each)


def main() -> None:
    os.umask(0o077)  # memories are personal data
    try:
        cli(prog_name="distill")
    except (DistillError, OSError) as error:
        if os.environ.get("DISTILL_DEBUG") and isinstance(error, OSError):
            raise
        click.echo(f"Error: {printable(str(error))}", err=True)
        sys.exit(error.exit_code if isinstance(error, DistillError) else 1)
