"""The command that measures the memory on cases with known answers."""

import sys
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from distill.cli.common import command, say_json, warn
from distill.cli.run import PAUSED, finite
from distill.errors import UsageError
from distill.workspace import Workspace

if TYPE_CHECKING:
    from distill.evaluate.cases import Suite
    from distill.evaluate.run import Plan


@command()
@click.argument("cases", required=False, type=click.Path(path_type=Path))
@click.option(
    "--case", "names", multiple=True, metavar="NAME", help="Run only this id, user, level or tag."
)
@click.option(
    "--budget", type=click.IntRange(min=1), metavar="TOKENS", help="The size of a context."
)
@click.option(
    "--snapshot",
    metavar="VERSION",
    help='Ask this snapshot of the workspace, or "live" or "staged", and ignore the cases\' logs.',
)
@click.option(
    "--against", metavar="VERSION", help='Compare the staged snapshot with this one, or "live".'
)
@click.option(
    "--threshold",
    "thresholds",
    multiple=True,
    metavar="[[LEVEL.]MEASURE=]PERCENT",
    help="Exit with 1 below this. The measure is `passed` unless one is named.",
)
@click.option(
    "--max-worse",
    type=click.IntRange(min=0),
    metavar="N",
    help="With --against, exit with 1 if more cases than this got worse.",
)
@click.option("--ablate", is_flag=True, help="Also run the baselines, and leave out each part.")
@click.option(
    "--only", multiple=True, metavar="NAME", help="Run just this ablation, such as top-k."
)
@click.option("--tune", is_flag=True, help="Fit the ranking weights on half the cases.")
@click.option("--distil-locally", is_flag=True, help="Use the chat model only to answer and judge.")
@click.option("--no-answers", is_flag=True, help="Use the chat model only to distil.")
@click.option(
    "--dialogues",
    type=click.Choice(["model", "script", "flat"]),
    default="model",
    help="Have the model play the user (default), use the case's words, or ask all at once.",
)
@click.option(
    "--tool-rounds",
    type=click.IntRange(0, 10),
    default=2,
    metavar="N",
    help="How often the agent may call tools before each answer (default: 2).",
)
@click.option(
    "--max-cost",
    type=click.FloatRange(min=0),
    callback=finite,
    metavar="USD",
    help="Pause before spending more than this.",
)
@click.option(
    "--max-calls", type=click.IntRange(min=0), metavar="N", help="Pause after so many requests."
)
def evaluate(workspace: Workspace, as_json: bool, cases: Path | None, **options: Any) -> None:
    """Measure how well the memory serves questions with known answers.

    CASES is a TOML or JSON file of cases, or LoCoMo's own file. With none, the cases that come with
    distill are run. With [chat] in distill.toml, a model also answers and judges them.
    """
    from distill.cli.progress import watching
    from distill.cli.scoreboard import show_results
    from distill.evaluate import run
    from distill.evaluate.answering import Paused
    from distill.evaluate.figures import by_group
    from distill.evaluate.thresholds import Threshold

    thresholds = [Threshold.parse(each) for each in options["thresholds"]]
    suite = _suite(cases, options)
    try:
        with watching() as observer:
            results = run.evaluate(workspace, suite, _plan(suite, options), observer)
    except Paused as reason:
        if as_json:
            say_json({"paused": str(reason)})
        warn(f"Paused. {reason}")
        sys.exit(PAUSED)
    groups, most = by_group(results.outcomes), options["max_worse"]
    shortfalls = [found for each in thresholds if (found := each.shortfall(groups))]
    if results.comparison and most is not None and (worse := len(results.comparison.worse)) > most:
        shortfalls.append(f"Cases that got worse: {worse}, and --max-worse allows {most}.")
    if as_json:
        say_json(results.to_dict() | {"shortfalls": shortfalls})
    else:
        show_results(results)
    for line in (*results.notes, *shortfalls):
        warn(line)
    sys.exit(1 if shortfalls else 0)


def _suite(path: Path | None, options: dict[str, Any]) -> "Suite":
    from distill.evaluate.casefile import SHIPPED, load_suite

    if path is None and (options["snapshot"] or options["against"]):
        raise UsageError("Name a file of cases about your own users: see docs/evaluation.md.")
    suite, names = load_suite(path or SHIPPED), set(options["names"])
    known = {name for case in suite.cases for name in case.names}
    if unknown := sorted(names - known):
        raise UsageError(f"--case: no case has the id, user, level or tag {unknown[0]!r}.")
    chosen = tuple(case for case in suite.cases if names & case.names)
    return replace(suite, cases=chosen or suite.cases)


def _plan(suite: "Suite", options: dict[str, Any]) -> "Plan":
    from distill.analysts.choosing import Limits
    from distill.evaluate import ablations
    from distill.evaluate.agent import Staging
    from distill.evaluate.run import Plan

    if options["max_worse"] is not None and not options["against"]:
        raise UsageError("--max-worse needs --against.")
    ablations.check_names(options["only"])
    return Plan(
        Staging(options["budget"] or suite.budget, options["tool_rounds"], options["dialogues"]),
        snapshot=options["snapshot"],
        against=options["against"],
        ablate=options["only"] or (ablations.NAMES if options["ablate"] else ()),
        tune=options["tune"],
        distil_locally=options["distil_locally"],
        answer=not options["no_answers"],
        limits=Limits(options["max_cost"], options["max_calls"]),
    )


COMMANDS = [evaluate]
