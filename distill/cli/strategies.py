"""The command that lists strategies."""

from typing import TYPE_CHECKING

import click

from distill.cli.common import command, say, say_json, warn_if_unknown
from distill.workspace import Workspace

if TYPE_CHECKING:
    from distill.memory import Memory

SHOWN_SOURCES = 5
_JUDGES = {"outcome": "recorded outcome", "feedback": "feedback", "analyst": "the analyst"}


@command()
@click.option("--user", metavar="ID", help="Also list the strategies that are this user's alone.")
@click.option("--polarity", type=click.Choice(["do", "avoid"]), help="List only these.")
@click.option("--tool", metavar="NAME", help="List only those that concern this tool.")
@click.option("--history", is_flag=True, help="Also list the retired ones.")
def strategies(
    workspace: Workspace,
    as_json: bool,
    user: str | None,
    polarity: str | None,
    tool: str | None,
    history: bool,
) -> None:
    """List what agents' runs have taught, with the evidence."""
    from distill import Snapshot

    snapshot = Snapshot.open(workspace.indexes)
    warn_if_unknown(snapshot, user)
    owners = dict.fromkeys([None, user])
    held = [m for owner in owners for m in snapshot.memories(owner, ["strategy"], history)]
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
    else:
        say(
            "No strategies. They are learned from runs with tool calls, and are shared once "
            "enough users stand behind them; --user ID lists one user's own."
        )


def _described(memory: "Memory") -> str:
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
