"""The command that lists a study's cases and corrects them."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

import click

from distill.cli.common import command, say, say_json, say_table
from distill.errors import UsageError
from distill.journal import Entry
from distill.workspace import Workspace

if TYPE_CHECKING:
    from distill.config.studies import Study
    from distill.steps.studies.cases import Cases
    from distill.store.warehouse import Warehouse

Record = dict[str, Any]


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
    record = find_study(stored_studies(workspace), study, user)
    if changes or is_case is not None:
        if conversation is None:
            raise UsageError(f"Name the conversation to correct: distill cases {study} ID --set …")
        entries = _correct(workspace, record, conversation, user, assignments(changes), is_case)
        if as_json:
            say_json([each.to_dict() for each in entries])
        else:
            say(f"{conversation} will be corrected by the next `distill run`.")
        return
    contradicting = set(map(tuple, record["against"]))
    chosen = [
        each
        for each in _listed(_load_cases(workspace, record))
        if user in (None, each["user"])
        and conversation in (None, each["id"])
        and (not against or (each["user"], each["id"]) in contradicting)
        and (not unknown or None in each["values"].values())
    ]
    if as_json:
        say_json(chosen)
    elif chosen:
        say_table(["case", "user", "date", *chosen[0]["values"], "quotes"], map(_row, chosen))
    else:
        say(f"None of the {record['cases']} cases of {study} matches.")


def stored_studies(workspace: Workspace) -> list[Record]:
    """How each study stood after the last run."""
    return [each for each in _records(workspace, "studies", "discovery") if "definition" in each]


def find_study(found: Sequence[Record], name: str, user: str | None) -> Record:
    named = [each for each in found if each["study"] == name]
    if not named:
        known = ", ".join(dict.fromkeys(each["study"] for each in found)) or "none"
        raise UsageError(f"The last run had no study {name!r:.80}. Its studies: {known}.")
    own = [each for each in named if user is None or each["user"] in (None, user)]
    if len(own) != 1:
        users = " or ".join(str(each["user"]) for each in named)
        raise UsageError(f"The cases of {name!r} are not shared. Give --user {users}.")
    return own[0]


def assignments(arguments: Sequence[str]) -> dict[str, str]:
    if odd := [each for each in arguments if "=" not in each[1:]]:
        raise UsageError(f"{odd[0]!r:.80} is not of the form FIELD=VALUE, as plan=gold is.")
    return {name.strip(): value.strip() for name, value in (e.split("=", 1) for e in arguments)}


@contextmanager
def opened(workspace: Workspace) -> Iterator["Warehouse"]:
    from distill.pipeline.lock import hold
    from distill.store.warehouse import Warehouse

    Warehouse.require(workspace.warehouse)
    # Held as `status` holds it, so that a run that starts meanwhile waits instead of failing.
    with hold(workspace, "status"), Warehouse.open(workspace.warehouse) as warehouse:
        yield warehouse


def _records(workspace: Workspace, *steps: str) -> list[Record]:
    from distill.store.results import step_records

    with opened(workspace) as warehouse:
        return [record for step in steps for _, record in step_records(warehouse, step)]


def _study(record: Record) -> "Study":
    from distill.config.studies import Study

    return Study.model_validate(record["definition"])


def _load_cases(workspace: Workspace, record: Record) -> "Cases":
    from distill.steps.studies.cases import StudyError
    from distill.steps.studies.gathering import final_records, recorded_cases
    from distill.steps.studies.synonyms import merge_synonyms
    from distill.steps.studies.tables import table_cases

    study = _study(record)
    steps = ("discovery", "") if record["discovered"] else ("cases", "teaching")
    records = final_records(*(_records(workspace, step) for step in steps)).get(study.name, [])
    read = [e for e in records if "values" in e and record["user"] in (None, e["user"])]
    try:
        if study.table:
            return table_cases(study, workspace.root, [])
        return merge_synonyms(recorded_cases(study, read, []), record["synonyms"])
    except StudyError as error:
        raise UsageError(f"Study {study.name!r}: {error}.") from None


def _listed(found: "Cases") -> list[Record]:
    from distill.times import to_iso

    return [
        {
            "id": origin.id,
            "user": origin.user,
            "at": to_iso(origin.at),
            "values": {name: column[row] for name, column in found.columns.items()},
            "quotes": {n: {"message_id": m, "quote": q} for n, (m, q) in origin.quotes.items()},
            "in_doubt": list(origin.doubts),
            "corrected": dict(origin.corrected),
            "given_rule": origin.primed,
        }
        for row, origin in enumerate(found.origins)
    ]


def _row(case: Mapping[str, Any]) -> list[object]:
    from distill.wording import spell_number

    values = [
        "unknown" if each is None else each if isinstance(each, str) else spell_number(each)
        for each in case["values"].values()
    ]
    for place, name in enumerate(case["values"]):
        if name in case["corrected"]:
            values[place] += f" (corrected from {case['corrected'][name] or 'unknown'})"
    quotes = dict.fromkeys(f'"{each["quote"]}"' for each in case["quotes"].values())
    return [case["id"], case["user"], (case["at"] or "")[:10], *values, " ".join(quotes)]


def _correct(
    workspace: Workspace,
    record: Record,
    conversation: str,
    user: str | None,
    changes: Mapping[str, str],
    is_case: bool | None,
) -> list[Entry]:
    from distill.steps.studies.reading.corrections import correction_entries
    from distill.store.journal import post

    study = _study(record)
    if study.table:
        raise UsageError(
            f"The cases of {study.name!r} are rows of {study.table}. Correct it there."
        )
    with opened(workspace) as warehouse:
        rows = warehouse.rows("SELECT user_id FROM conversations WHERE id = ?", conversation)
    owners = [owner for (owner,) in rows if user in (None, owner)]
    if not owners:
        raise UsageError(f"There is no conversation {conversation!r:.80}.")
    if len(owners) > 1:
        raise UsageError(f"{len(owners)} users have a conversation {conversation!r}. Give --user.")
    entries = correction_entries(study, owners[0], conversation, changes, is_case)
    post(workspace, entries)
    return entries
