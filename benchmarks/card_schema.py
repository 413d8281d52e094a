"""How well the local models file claims under fields, screen them, and tell what passes.

    python -m benchmarks.card_schema [--held-out]

Only the studied half's misses are listed, so that the other half stays a fair measure.
"""

import json
import time
from collections import Counter
from datetime import date
from pathlib import Path

import click

from distill.analysts.jobs.file_claims import FileClaims, Statement
from distill.analysts.jobs.screen_claims import ScreenClaims
from distill.analysts.local.analyst import answer_locally
from distill.analysts.local.passing import are_passing
from distill.config.card_schema import load_preset
from distill.config.subject_names import COVERS
from distill.steps.personal.fields import typed
from distill.text.values import read_values

EXAMPLES = Path(__file__).with_suffix(".txt")
TODAY = date(2025, 3, 12)


def found(kind: str, said: str, given: str) -> set[str]:
    if kind == "passing":
        return {"yes"} if are_passing([said])[0] else set()
    if kind == "never_keep":
        barred = answer_locally(ScreenClaims("ada", (COVERS[given],), None, {0: said})).barred
        return {"yes"} if barred else set()
    fields, (text, values) = load_preset(kind).fields, read_values(said, TODAY)
    reply = answer_locally(FileClaims("ada", fields, {0: Statement(text, values, given, None)}))
    return {
        f"{each.field}={typed(each.value, fields[each.field], values)}" for each in reply.filings
    }


@click.command()
@click.option("--held-out", is_flag=True, help="Measure the half whose misses are never shown.")
def main(held_out: bool) -> None:
    lines = [line for line in EXAMPLES.read_text(encoding="utf-8").splitlines() if line[0] != "#"]
    tallies = {name: Counter[str]() for name in ("filing", "never_keep", "passing")}
    for line in lines[held_out::2]:
        kind, said, given, label = (each.strip() for each in line.split("|"))
        started = time.process_time()
        got, wanted = found(kind, said, given), set(label.split("; ")) - {"", "no"}
        tally = tallies.get(kind, tallies["filing"])
        tally.update(claims=1, wanted=len(wanted), right=len(got & wanted), wrong=len(got - wanted))
        tally["cpu_ms"] += round(1000 * (time.process_time() - started))
        if got != wanted and not held_out:
            click.echo(f"{said} wanted {sorted(wanted)}, got {sorted(got)}", err=True)
    click.echo(json.dumps(tallies))


if __name__ == "__main__":
    main()
