"""The commands that show and correct a user's memories. They read the live snapshot."""

from collections.abc import Mapping
from typing import Any

import click

from distill.cli.common import command, say, say_json, warn_if_unknown
from distill.errors import UsageError
from distill.memory import CORRECTABLE, Memory
from distill.workspace import Workspace


@command()
@click.option("--user", required=True, metavar="ID", help="Whose cards to show.")
@click.option(
    "--mode",
    type=click.Choice(["simple", "enhanced", "json", "advanced"]),
    help="Sentences, paragraphs, values or whole cards (default: advanced with --json, else a list"
    " with ids).",
)
def cards(user: str, mode: str | None, workspace: Workspace, as_json: bool) -> None:
    """Show what is known of a user."""
    from distill.snapshot.card_views import card_view

    memories = list(_memories(workspace, user).values())
    view = card_view(memories, mode or "advanced")
    if as_json or mode in ("json", "advanced"):
        say_json(view)
    elif mode:
        say(("\n" if mode == "simple" else "\n\n").join(view))
    elif active := [
        each for each in memories if each.status == "active" and each.kind in CORRECTABLE
    ]:
        for memory in sorted(active, key=lambda each: CORRECTABLE.index(each.kind)):
            disputed = " (disputed)" if memory.data.get("conflicts") else ""
            corrected = " (corrected)" if memory.data.get("correction") else ""
            say(f"{memory.id:<27} {memory.text}{disputed}{corrected}")
    elif memories:
        say(f"No card was distilled from the logs of {user!r}. `distill search` finds their words.")


@command()
@click.argument("memory_id", metavar="ID")
@click.option("--user", metavar="ID", help="Whose memory it is. Without it, all are searched.")
def explain(memory_id: str, user: str | None, workspace: Workspace, as_json: bool) -> None:
    """Show a memory with its quotes, premises and history."""
    memory, owned = _find(workspace, memory_id, user)
    related = {
        name: [owned[id_] for id_ in memory.data.get(name, ()) if id_ in owned]
        for name in ("premises", "parts", "conflicts")
    }
    related["history"] = _history(memory, owned)
    if as_json:
        lists = {name: [each.to_dict() for each in found] for name, found in related.items()}
        say_json({"memory": memory.to_dict(), **lists})
        return
    say(memory.text)
    say()
    for name, value in _facts(memory).items():
        say(f"{name + ':':<14}{value}")
    say("\nQuotes" if memory.user is not None else f"\nIt rests on {len(memory.sources)} sources.")
    for source in memory.sources if memory.user is not None else ():
        quote = f': "{" ".join(source.quote.split())}"' if source.quote else ""
        say(f"  {source.conversation_id} {source.message_id or ''}{quote}")
    for name, found in related.items():
        if found:
            say(f"\n{name.capitalize()}")
        for each in found:
            say(f"  {each.id}  {_period(each)}  {each.text}")


@command()
@click.argument("memory_id", metavar="ID")
@click.option("--user", metavar="ID", help="Whose memory it is. Without it, all are searched.")
@click.option("--text", help="The sentence that the memory should say.")
@click.option("--value", help="A card's new value (default: the sentence).")
@click.option("--polarity", type=click.Choice(["like", "dislike"]), help="A preference's new sign.")
@click.option("--retract", is_flag=True, help="Withdraw the memory instead.")
def correct(
    memory_id: str,
    user: str | None,
    text: str | None,
    value: str | None,
    polarity: str | None,
    retract: bool,
    workspace: Workspace,
    as_json: bool,
) -> None:
    """Fix or retract a memory. It takes effect with the next run, and outlasts every rebuild."""
    from distill.pipeline.decisions import memory_entry
    from distill.store.journal import post

    changes = {
        name: said
        for name, said in (("text", text), ("value", value), ("polarity", polarity))
        if said
    }
    if retract == bool(changes) or not (retract or (text or "").strip()):
        raise UsageError("Give either --text with the right sentence, or --retract alone.")
    entry = memory_entry(_find(workspace, memory_id, user)[0], changes)
    post(workspace, [entry])
    if as_json:
        say_json(entry.to_dict())
    else:
        say(f"{memory_id} will be {entry.action}ed by the next `distill run`.")


def _memories(workspace: Workspace, user: str | None) -> dict[str, Memory]:
    from distill import Snapshot

    snapshot = Snapshot.open(workspace.indexes)
    warn_if_unknown(snapshot, user)
    return {each.id: each for each in snapshot.memories(user, history=True)}


def _find(
    workspace: Workspace, memory_id: str, user: str | None
) -> tuple[Memory, dict[str, Memory]]:
    """A memory, and all those of its owner."""
    owned = _memories(workspace, user if user is not None else _owner(workspace, memory_id))
    if memory_id not in owned:
        whose = f" of user {user!r}" if user is not None else ""
        raise UsageError(
            f"The live snapshot has no memory {memory_id!r:.80}{whose}. "
            "`distill cards --user ID` and `distill search` show ids."
        )
    return owned[memory_id], owned


def _owner(workspace: Workspace, memory_id: str) -> str | None:
    import json

    from distill.snapshot.contents import Contents, read_lines
    from distill.snapshot.manifest import read_manifest

    needle, manifest = json.dumps(memory_id).encode(), read_manifest(workspace.indexes)
    for slot in Contents(workspace.indexes, manifest).slots:
        lines = read_lines(workspace.indexes, manifest.parts[slot])
        for record in (json.loads(line) for line in lines if needle in line):
            if record["id"] == memory_id:
                return Memory.from_dict(record).user
    return None


def _history(memory: Memory, owned: Mapping[str, Memory]) -> list[Memory]:
    """The versions that it replaced and that replaced it, oldest first."""
    import networkx

    from distill.times import EARLIEST

    chains = networkx.Graph(
        (id_, each.data["superseded_by"])
        for id_, each in owned.items()
        if each.data.get("superseded_by") in owned
    )
    ids = networkx.node_connected_component(chains, memory.id) if memory.id in chains else ()
    versions = (owned[id_] for id_ in sorted(ids))
    return sorted(versions, key=lambda each: (each.status == "active", each.valid_from or EARLIEST))


def _facts(memory: Memory) -> dict[str, Any]:
    data = memory.data
    correction = data.get("correction")
    facts = {
        "user": memory.user,
        "status": f"{memory.status}, {_period(memory)}",
        "about": "person" in data and f"{data['person']} ({data['relationship']})",
        "asserted by": data.get("asserted_by"),
        "step": data.get("step"),
        "scope": data.get("scope"),
        "importance": data.get("importance"),
        "backstory": data.get("backstory"),
        "corrected": correction and f'{correction["at"][:10]}, from "{correction["was"]}"',
    }
    return {name: value for name, value in facts.items() if value}


def _period(memory: Memory) -> str:
    start = memory.valid_from.date() if memory.valid_from else "undated"
    if memory.status == "active":
        return f"since {start}" if memory.valid_from else "undated"
    return f"{start} to {memory.valid_to.date() if memory.valid_to else 'undated'}"


COMMANDS = [cards, explain, correct]
