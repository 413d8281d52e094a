"""The commands that look ahead of a run: its cost, its models and its prompts."""

import sys
from dataclasses import asdict
from typing import TYPE_CHECKING

import click

from distill.cli.common import command, say, say_json, say_table
from distill.errors import UsageError
from distill.workspace import Workspace

if TYPE_CHECKING:
    from distill.analysts.chat.planning import Spending
    from distill.pipeline.plan import Plan

COLUMNS = "`new` and `again` count the users that a step sees for the first time, or once more."


@command()
@click.argument("paths", nargs=-1)
@click.option("--user", metavar="ID", help="The owner of logs that name no user.")
def plan(paths: tuple[str, ...], user: str | None, workspace: Workspace, as_json: bool) -> None:
    """Show the work that `run` would do, with its tokens and price. Nothing is sent or stored."""
    from distill.pipeline.plan import make_plan

    made = make_plan(workspace, paths, user)
    if as_json:
        say_json(made.to_dict())
        return
    say(f"Analyst: {made.analyst}. New or updated conversations: {made.conversations:,}.")
    if not made.steps:
        say("Nothing is pending.")
    elif made.total.requests:
        _show_spending(made)
    else:
        say_table(("step", "new", "again"), ((n, s.new, s.again) for n, s in made.steps.items()))
        say(f"{COLUMNS} No paid request is needed.")
    for note in made.notes:
        say(note)


def _show_spending(made: "Plan") -> None:
    rows: list[tuple[object, ...]] = []
    for name, step in made.steps.items():
        parts = (step.counted, ""), (step.estimated, "~")
        lines = [_cells(spending, mark) for spending, mark in parts if spending.requests]
        rows.append((name, step.new, step.again, step.jobs or "", *(lines[0] if lines else ())))
        rows += [("  and later", "", "", "", *line) for line in lines[1:]]
    rows.append(("total", "", "", "", *_cells(made.total, "~")))
    say_table(("step", "new", "again", "jobs", "requests", "tokens in", "tokens out", "cost"), rows)
    say(
        f"{COLUMNS}\nFigures with ~ depend on answers to come, and are scaled from typical logs.\n"
        "The length of every reply is a guess, and leaves out any reasoning.\n"
        "`distill run --max-cost` is the hard limit."
    )
    if made.total.cost is None:
        say("A price is unknown: give it in `prices` under [chat], or `price` under [encoder].")


def _cells(spending: "Spending", mark: str) -> tuple[str, ...]:
    from distill.models.remote.prices import format_cost

    counts = spending.requests, spending.input_tokens, spending.output_tokens
    cost = "unknown" if spending.cost is None else mark + format_cost(spending.cost)
    return (*(f"{mark}{count:,.0f}" for count in counts), cost)


@command()
def doctor(workspace: Workspace, as_json: bool) -> None:
    """Check the settings, the models and the endpoint, with a short and a long request a model."""
    from distill.pipeline.doctor import examine

    findings = []
    for finding in examine(workspace):
        findings.append(finding)
        if not as_json:
            say(f"{finding.verdict:8} {finding.check}: {finding.detail}")
    healthy = all(finding.verdict != "failed" for finding in findings)
    if as_json:
        say_json({"ok": healthy, "checks": [asdict(finding) for finding in findings]})
    sys.exit(0 if healthy else 1)


@command()
@click.option("--copy", "job", metavar="JOB", help="Copy this job's prompt to prompts/ to edit it.")
def prompts(job: str | None, workspace: Workspace, as_json: bool) -> None:
    """List the chat analyst's jobs, each with the version and file of its prompt."""
    from distill.analysts.chat.checks import check_job_name
    from distill.analysts.chat.prompts import job_names, load_prompt, override_path
    from distill.files import write_atomically

    if job is not None:
        check_job_name(job, "--copy")
        if (path := override_path(workspace, job)).exists():
            raise UsageError(f"{path} exists already. Delete it to start again from the built-in.")
        write_atomically(path, f"{load_prompt(workspace, job).text}\n".encode())
    found = {name: load_prompt(workspace, name) for name in ([job] if job else job_names())}
    rows = [(n, p.version, str(p.path) if p.overridden else "built in") for n, p in found.items()]
    header = ("job", "version", "prompt")
    if as_json:
        say_json([dict(zip(header, row, strict=True)) for row in rows])
    else:
        say_table(header, rows)


COMMANDS = [plan, doctor, prompts]
