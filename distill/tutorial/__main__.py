"""What the tutorial needs and a real project would have: logs, and somebody to label them."""

import csv
import json
import shutil
from pathlib import Path
from typing import TextIO

import click

HERE = Path(__file__).parent


@click.group()
def main() -> None:
    """The tutorial's data."""


@main.command()
def logs() -> None:
    """Write a bicycle shop's logs into logs/."""
    if Path("logs").exists():
        raise click.ClickException("logs/ exists already. Start in an empty folder.")
    shutil.copytree(HERE / "logs", "logs")


@main.command()
@click.argument("sample", type=click.File(encoding="utf-8"))
def label(sample: TextIO) -> None:
    """Print SAMPLE, from `distill review --next`, with the answers filled in."""
    with (HERE / "answers.csv").open(encoding="utf-8", newline="") as table:
        answers = {row.pop("id"): row for row in csv.DictReader(table)}
    try:
        drawn = [(each["user"], each["id"]) for each in map(json.loads, sample)]
    except (ValueError, KeyError, TypeError):
        raise click.ClickException(f"{sample.name} is not from `distill review --next`.") from None
    for user, id_ in drawn:
        answer = {"is_case": id_ in answers, "values": answers.get(id_, {})}
        click.echo(json.dumps({"user": user, "id": id_, **answer}))


if __name__ == "__main__":
    main()
