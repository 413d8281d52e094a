"""The command that lists a study's cases and corrects them."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import click

from distill.cli.common import command, say, say_json, say_table
from distill.errors import UsageError
from distill.wording import spell_number
from distill.workspace import Workspace

if TYPE_CHECKING:
    from distill.tables.reader import Tables


@command()
@click.argument("study")
@click.argument("conversation", required=False)
@click.option("--user", metavar="ID", help="Only this user's cases.")
@click.option("--against", is_flag=True, help="Only the cases that contradict the rule.")
@click.option("--unknown", is_flag=True, help="Only the cases with an unknown value.")
@click.option(
    "--set",
    "changes",
    multiple=True,
    metavar="FIELD=VALUE",
    help="Correct a value of CONVERSATION. An empty value makes it unknown.",
)
@click.option(
    "--include/--exclude",
    "is_case",
    default=None,
    help="Say that CONVERSATION is a case, or that it is none.",
)
def cases(
    study: str,
    conversation: str | None,
    user: str | None,
    against: bool,
    unknown: bool,
    changes: tuple[str, ...],
    is_case: bool | None,
    workspace: Workspace,
    as_json: bool,
) -> None:
    """List a study's cases with their quotes, or correct one.

    A correction takes effect with the next run, and outlasts every rebuild.
    """
    from distill.pipeline.decisions import case_entries, require_conversations
    from distill.pipeline.tabulating import open_tables
    from distill.store.journal import post
    from distill.tables.studies import Choice, find_study, list_cases, stored_studies

    with open_tables(workspace) as tables:
        found = find_study(stored_studies(tables), study, user)
        if changes or is_case is not None:
            if conversation is None:
                raise UsageError(
                    f"Name the conversation to correct: distill cases {study} ID --set …"
                )
            require_conversations(found)
            owner = _owner(tables, conversation, user)
            entries = case_entries(found, owner, conversation, assignments(changes), is_case)
            post(workspace, entries)
            if as_json:
                say_json([each.to_dict() for each in entries])
            else:
                say(f"{conversation} will be corrected by the next `distill run`.")
            return
        chosen = list_cases(tables, found, Choice(user, conversation, against, unknown))
    if not found.reading["columns"] and found.record["notes"]:
        raise UsageError(f"Study {study!r}: {found.record['notes'][-1]}.")
    if as_json:
        say_json(chosen)
    elif chosen:
        say_table(["case", "user", "date", *chosen[0]["values"], "quotes"], map(_row, chosen))
    else:
        say(f"None of the {found.record['cases']} cases of {study} matches.")


def assignments(arguments: Sequence[str]) -> dict[str, str]:
    if odd := [each for each in arguments if "=" not in each[1:]]:
        raise UsageError(f"{odd[0]!r:.80} is not of the form FIELD=VALUE, as plan=gold is.")
    return {name.strip(): value.strip() for name, value in (e.split("=", 1) for e in arguments)}


def _row(case: Mapping[str, Any]) -> list[object]:
    values = [
        "unknown" if each is None else each if isinstance(each, str) else spell_number(each)
        for each in case["values"].values()
    ]
    for place, name in enumerate(case["values"]):
        if name in case["corrected"]:
            values[place] += f" (corrected from {case['corrected'][name] or 'unknown'})"
    quotes = dict.fromkeys(f'"{each["quote"]}"' for each in case["quotes"].values())
    return [case["id"], case["user"], (case["at"] or "")[:10], *values, " ".join(quotes)]


def _owner(tables: "Tables", conversation: str, user: str | None) -> str:
    rows = tables.rows("SELECT user_id FROM conversations WHERE id = ?", conversation)
    owners = [owner for (owner,) in rows if user in (None, owner)]
    if not owners:
        raise UsageError(f"There is no conversation {conversation!r:.80}.")
    if len(owners) > 1:
        raise UsageError(f"{len(owners)} users have a conversation {conversation!r}. Give --user.")
    return str(owners[0])
