"""The command that lists strategies, and decides about shared ones."""

from typing import NamedTuple

import click

from distill.cli.common import command, say, say_json, warn_if_unknown
from distill.errors import UsageError
from distill.journal import Entry
from distill.memory import Memory
from distill.workspace import Workspace

SHOWN_SOURCES = 5
_DONE = {"approve": "Approved", "block": "Blocked", "release": "Released"}
_JUDGES = {"outcome": "recorded outcome", "feedback": "feedback", "analyst": "the analyst"}


@command()
@click.argument("action", required=False, type=click.Choice(list(_DONE)))
@click.argument("ids", nargs=-1, metavar="[ID]...")
@click.option("--waiting", is_flag=True, help="List those that wait for review instead.")
@click.option("--user", metavar="ID", help="Also list the strategies that are this user's alone.")
@click.option("--polarity", type=click.Choice(["do", "avoid"]), help="List only these.")
@click.option("--tool", metavar="NAME", help="List only those that concern this tool.")
@click.option("--history", is_flag=True, help="Also list the retired ones.")
def strategies(
    workspace: Workspace,
    as_json: bool,
    action: str | None,
    ids: tuple[str, ...],
    waiting: bool,
    user: str | None,
    polarity: str | None,
    tool: str | None,
    history: bool,
) -> None:
    """List what agents' runs have taught, with the evidence, or decide about shared strategies.

    A decision takes effect with the next run.

    \b
    approve  serve these, which wait for review
    block    never serve these
    release  undo a block
    """
    if action:
        _decide(workspace, action, ids, as_json)
        return
    held = _stored(workspace).waiting if waiting else _published(workspace, user, history)
    chosen = [
        each
        for each in held
        if polarity in (None, each.data["polarity"]) and tool in (None, *each.data["tools"])
    ]
    chosen.sort(key=lambda m: (m.status, m.data["polarity"], -m.data["importance"], m.id))
    if as_json:
        say_json([each.to_dict() for each in chosen])
    elif chosen:
        say("\n\n".join(map(_described, chosen)))
    elif held:
        say(f"None of the {len(held)} strategies matches.")
    elif waiting:
        say("No strategy waits for review.")
    else:
        say(
            "No strategies. They are learned from runs with tool calls, and are shared once "
            "enough users stand behind them; --user ID lists one user's own."
        )


def _published(workspace: Workspace, user: str | None, history: bool) -> list[Memory]:
    from distill import Snapshot

    snapshot = Snapshot.open(workspace.indexes)
    warn_if_unknown(snapshot, user)
    owners = dict.fromkeys([None, user])
    return [m for owner in owners for m in snapshot.memories(owner, ["strategy"], history)]


class _Bank(NamedTuple):
    served: list[Memory]
    waiting: list[Memory]
    blocked: set[str]


def _stored(workspace: Workspace) -> _Bank:
    from distill.pipeline.lock import hold
    from distill.steps.strategies.bank.decisions import ACTIONS, Decisions
    from distill.store.journal import load_entries
    from distill.store.results import step_memories, step_records
    from distill.store.warehouse import Warehouse

    Warehouse.require(workspace.warehouse)
    # Held as `status` holds it, so that a run that starts meanwhile waits instead of failing.
    with hold(workspace, "status"), Warehouse.open(workspace.warehouse) as warehouse:
        return _Bank(
            [each for each in step_memories(warehouse, "strategies") if each.user is None],
            [Memory.from_dict(each) for _, each in step_records(warehouse, "strategies")],
            Decisions.of([e for e in load_entries(warehouse) if e.action in ACTIONS]).blocked,
        )


def _decide(workspace: Workspace, action: str, ids: tuple[str, ...], as_json: bool) -> None:
    from distill.steps.strategies.bank.decisions import wording_of
    from distill.store.journal import post

    if not ids:
        raise UsageError(f"Name the strategies: distill strategies {action} ID.")
    bank = _stored(workspace)
    waiting = {each.id: wording_of(each) for each in bank.waiting}
    shared = waiting.keys() | {each.id for each in bank.served} | bank.blocked
    values = waiting if action == "approve" else {each: {} for each in shared}
    if unknown := [each for each in ids if each not in values]:
        which = "that waits for review" if action == "approve" else "that is shared"
        raise UsageError(f"{unknown[0]!r} is not the id of a strategy {which}.")
    entries = [Entry(f"{action}_strategy", None, {"strategy": each}, values[each]) for each in ids]
    post(workspace, entries)
    if as_json:
        say_json([entry.to_dict() for entry in entries])
    else:
        say(f"{_DONE[action]} from the next `distill run` on: {', '.join(ids)}.")


def _described(memory: Memory) -> str:
    data = memory.data
    runs = f"{data['successes']} succeeded, {data['failures']} failed, {data['unknown']} unknown"
    judges = [f"{_JUDGES[by]} ({n})" for by, n in data["judged_by"].items() if by in _JUDGES]
    sources = [f"{each.conversation_id}/{each.message_id}" for each in memory.sources]
    rows = {
        "when": data["when"],
        "advice": data["advice"],
        "runs": runs + (f"; {data['recovered']} recovered" if "recovered" in data else ""),
        "judged by": ", ".join(judges),
        "users": str(data["users"]) if memory.user is None else f"{memory.user} alone",
        "when given": "{successes} succeeded, {failures} failed".format(**data["given"])
        if any(data["given"].values())
        else "",
        "retired": data.get("retired_for", ""),
        "seen in": ", ".join(sources[:SHOWN_SOURCES]) + (", …" if sources[SHOWN_SOURCES:] else ""),
        "id": memory.id,
    }
    lines = [f"  {label:<11}{value}" for label, value in rows.items() if value]
    return "\n".join([f"{data['polarity'].upper()}: {data['title']}", *lines])


COMMANDS: list[click.Command] = [strategies]
