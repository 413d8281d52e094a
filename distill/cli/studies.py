"""The commands that list studies and rules, govern rules, and apply them."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

import click

from distill.cli.cases import assignments, cases
from distill.cli.common import command, say, say_json, say_table, warn, warn_if_unknown
from distill.cli.review import review
from distill.errors import UsageError
from distill.workspace import Workspace

if TYPE_CHECKING:
    from distill.tables.studies import StoredStudy

_DONE = {"approve": "approved", "pin": "pinned", "block": "blocked", "release": "released"}
_WAITING = {
    "draft": "Draft, not served until you adopt its study or approve it",
    "in review": "Waits for `distill rules approve`",
    "held back": "Held back, since labels show that its cases are misread",
    "pinned": "The cases now show",
}


@command()
@click.option("--suggest", is_flag=True, help="Print the discovered studies as TOML to adopt.")
def studies(suggest: bool, workspace: Workspace, as_json: bool) -> None:
    """List the declared and the discovered studies, as the last run left them."""
    found = [each.record for each in _stored(workspace)]
    if suggest:
        proposed = {e["study"]: e["definition"] for e in found if e["discovered"] and e["cases"]}
        if as_json:
            say_json(list(proposed.values()))
        elif proposed:
            say("\n\n".join(map(_as_toml, proposed.values())))
        else:
            warn(
                'Nothing was discovered. Beside declared studies, set [discovery] mode = "always".'
            )
    elif as_json:
        say_json(found)
    elif found:
        header = ["study", "origin", "cases", "users", "labelled", "statistics", "rule"]
        say_table(header, map(_row, found))
        for each in found:
            for note in each["notes"]:
                say(f"{_title(each)}: {note}.")
    else:
        say("No study is declared in distill.toml, and none was discovered.")


@command()
@click.argument("action", required=False, type=click.Choice(list(_DONE)))
@click.argument("study", required=False)
@click.option("--user", metavar="ID", help="Whose rule it is, where it is not shared.")
def rules(
    action: str | None, study: str | None, user: str | None, workspace: Workspace, as_json: bool
) -> None:
    """List the rules, or decide about one. A decision takes effect with the next run.

    \b
    approve  serve the rule that waits for review, or is a draft
    pin      keep serving the present rule, whatever later cases show
    block    serve no rule for the study
    release  undo a pin or a block
    """
    found = _stored(workspace)
    if action is None:
        _list_rules([each.record for each in found if each.record["state"] != "none"], as_json)
        return
    if study is None:
        raise UsageError(f"Name the study: distill rules {action} STUDY.")
    from distill.pipeline.decisions import rule_entry
    from distill.store.journal import post
    from distill.tables.studies import find_study

    chosen = find_study(found, study, user)
    entry = rule_entry(chosen, action)
    post(workspace, [entry])
    if as_json:
        say_json(entry.to_dict())
    else:
        title = _title(chosen.record)
        say(f"The rule of {title} is {_DONE[action]} from the next `distill run` on.")


@command()
@click.argument("study")
@click.argument("case", nargs=-1, metavar="FIELD=VALUE...")
@click.option("--user", metavar="ID", help="Prefer this user's own rule to the shared one.")
def decide(
    study: str, case: tuple[str, ...], user: str | None, workspace: Workspace, as_json: bool
) -> None:
    """Apply a study's rule to a new case, and give the reason."""
    from distill import Snapshot

    snapshot = Snapshot.open(workspace.indexes)
    warn_if_unknown(snapshot, user)
    decision = snapshot.decide(study, assignments(case), user)
    if as_json:
        say_json({"outcome": decision.outcome, "reason": decision.reason})
    else:
        say(decision.reason)


@command()
@click.argument("study")
@click.argument("where", nargs=-1, metavar="[FIELD=VALUE]...")
@click.option("--by", metavar="FIELD", help='Break it down by a field, "week" or "month".')
@click.option("--since", metavar="DATE", help="The first day to count.")
@click.option("--until", metavar="DATE", help="The last day to count.")
@click.option("--user", metavar="ID", help="Also reach this user's own studies.")
def count(
    study: str, where: tuple[str, ...], workspace: Workspace, as_json: bool, **options: str | None
) -> None:
    """Count a study's cases in the live snapshot. Name a field again to allow several values."""
    from distill import Snapshot

    snapshot, values = Snapshot.open(workspace.indexes), dict[str, list[str | None]]()
    warn_if_unknown(snapshot, options["user"])
    for name, value in (pair for each in where for pair in assignments([each]).items()):
        values.setdefault(name, []).append(value or None)
    found = snapshot.count(study, values, **options)
    if as_json:
        say_json(asdict(found))
    else:
        say(found.text)


def _stored(workspace: Workspace) -> list["StoredStudy"]:
    from distill.pipeline.tabulating import open_tables
    from distill.tables.studies import stored_studies

    with open_tables(workspace) as tables:
        return stored_studies(tables)


def _list_rules(found: Sequence[Mapping[str, Any]], as_json: bool) -> None:
    if as_json:
        say_json([{k: e[k] for k in ("study", "user", "state", "rule", "waiting")} for e in found])
        return
    blocks = []
    for each in found:
        lines = [f"{_title(each)} ({each['state']})"]
        lines += [f"  {each['rule']['text']}"] if each["rule"] else []
        if each["waiting"]:
            lines.append(f"  {_WAITING[each['state']]}: {each['waiting']['text']}")
        blocks.append("\n".join(lines))
    say("\n\n".join(blocks) or "No study has a rule. `distill studies` says why.")


def _title(record: Mapping[str, Any]) -> str:
    return str(record["study"]) + (f" of user {record['user']}" if record["user"] else "")


def _row(record: Mapping[str, Any]) -> list[object]:
    origin = "discovered" if record["discovered"] else "declared"
    right = {name: f" ({share:.0%} right)" for name, share in record.get("accuracy", {}).items()}
    statistics = ", ".join(name + right.get(name, "") for name in record["statistics"])
    sizes = record["cases"], record["users"], record.get("checked", 0)
    return [_title(record), origin, *sizes, statistics, record["state"]]


def _as_toml(study: Mapping[str, Any]) -> str:
    lines = ["[[study]]", *(f"{key} = {_toml(study[key])}" for key in ("name", "about"))]
    for name, field in study.get("fields", {}).items():
        lines.append(f"fields.{name if name.isascii() else _toml(name)} = {_toml(field)}")
    lines += [f"outcome = {_toml(study['outcome'])}"] if "outcome" in study else []
    return "\n".join(lines)


def _toml(value: object) -> str:
    if isinstance(value, Mapping):
        return f"{{ {', '.join(f'{key} = {_toml(each)}' for key, each in value.items())} }}"
    return json.dumps(value, ensure_ascii=False)


COMMANDS: list[click.Command] = [studies, cases, review, rules, decide, count]
