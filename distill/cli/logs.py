"""The commands that look at logs, store them, and give them back."""

import json
from typing import Any

import click

from distill.cli.common import command, say, say_json, warn
from distill.cli.rights import export_memories
from distill.errors import UsageError
from distill.workspace import Workspace

_paths = click.argument("paths", nargs=-1)
_owner = click.option("--user", metavar="ID", help="The owner of logs that name no user.")


@command()
@_paths
@_owner
def ingest(paths: tuple[str, ...], user: str | None, workspace: Workspace, as_json: bool) -> None:
    """Store logs with their secrets masked, and distil nothing yet.

    PATHS are files, folders, globs or URLs. With none, `sources` and each [[database]] in
    distill.toml are read.
    """
    from functools import partial

    from distill.cli.progress import watching
    from distill.config.loading import load_settings
    from distill.ingest.run import ingest
    from distill.pipeline.lock import hold
    from distill.pipeline.tabulating import update_tables
    from distill.store.tombstones import Tombstones
    from distill.store.warehouse import Warehouse

    settings = load_settings(workspace)
    _require_sources(paths or settings.sources or settings.database)
    with (
        hold(workspace, "ingest", 0.5),
        Warehouse.open(workspace.warehouse) as warehouse,
        watching() as observer,
    ):
        screen, progress = (
            Tombstones.known_to(warehouse, workspace.erasures).screen,
            partial(observer.progress, "ingest"),
        )
        done = ingest(
            workspace, warehouse, settings, paths, user=user, screen=screen, progress=progress
        )
        warnings = update_tables(workspace, warehouse, settings)
    for note in (*done.notes, *warnings):
        warn(note)
    if as_json:
        say_json(done.to_dict())
        return
    say(f"Conversations new or updated: {done.conversations:,}, with {done.messages:,} messages")
    say(f"Records: {_balance(done.to_dict())}")
    say(f"Files: {done.files - done.unchanged_files:,} read, {done.unchanged_files:,} unchanged")
    if done.databases:
        say(f"Databases: {done.databases:,} read")


@command()
@_paths
@_owner
def inspect(paths: tuple[str, ...], user: str | None, workspace: Workspace, as_json: bool) -> None:
    """Show what logs hold and what would be rejected, without storing anything."""
    from distill.config.loading import load_settings
    from distill.ingest.inspection import inspect_logs

    settings = load_settings(workspace)
    _require_sources(paths or settings.sources or settings.database)
    found = inspect_logs(workspace, settings, paths, user)
    if as_json:
        say_json(found.to_dict())
        return
    counts = found.counts
    largest = ", ".join(f"{id_} ({n:,})" for id_, n in found.largest_users.items())
    span = f"{found.first} to {found.last}" if found.first else "none given"
    for label, value in (
        ("Format", ", ".join(counts["formats"]) or "none recognised"),
        ("Files", f"{counts['files']:,}"),
        ("Records", _balance(counts, stored="to store")),
        ("Conversations", f"{counts['conversations']:,}, of which {found.undated:,} undated"),
        ("Messages", f"{counts['messages']:,}, with {found.attachments:,} attachments"),
        ("Users", f"{found.users:,}" + (f"; most conversations: {largest}" if largest else "")),
        ("Times", span),
    ):
        say(f"{label:<15}{value}")
    if sample := found.sample:
        say(f"\nConversation {sample['id']} of user {sample['user_id']} begins:")
        for message in sample["messages"]:
            say(f"  {message['role']}: {' '.join(message['content'].split())}")
    if warnings := counts["notes"] + found.warnings:
        say("\n" + "\n".join(warnings))


@click.group()
def export() -> None:
    """Print what is stored or published."""


@command("conversations")
@click.option("--user", metavar="ID", help="Only this user's.")
def export_conversations(user: str | None, workspace: Workspace, as_json: bool) -> None:
    """Print the stored conversations as a native log. `ingest` reads it back unchanged."""
    from distill.config.loading import load_settings
    from distill.pipeline.lock import hold
    from distill.store.conversations import all_conversations, keys_of, load_conversations
    from distill.store.warehouse import Warehouse

    Warehouse.require(workspace.warehouse)
    with hold(workspace, "export", 0.5), Warehouse.open(workspace.warehouse) as warehouse:
        conversations = all_conversations(warehouse)
        if user is not None:
            if not (keys := keys_of(warehouse, load_settings(workspace).logs.ids_of(user))):
                raise UsageError(f"Nothing is stored of user {user!r}.")
            conversations = iter(load_conversations(warehouse, keys))
        click.echo("[" if as_json else "", nl=False)
        for number, each in enumerate(conversations):
            click.echo(("," if as_json and number else "") + json.dumps(each.to_native()))
        click.echo("]" if as_json else "", nl=as_json)


def _require_sources(sources: tuple[object, ...]) -> None:
    if not sources:
        raise UsageError("Give the paths of logs, or list them as `sources` in distill.toml.")


def _balance(counts: dict[str, Any], stored: str = "stored") -> str:
    terms = [(counts["stored"], stored), (counts["duplicates"], "duplicate")]
    terms += [(counts["rejected"], "rejected")]
    terms += [(n, reason.replace("_", " ")) for reason, n in counts["left_out"].items()]
    return f"{counts['read']:,} read = " + " + ".join(f"{n:,} {what}" for n, what in terms)


export.add_command(export_conversations)
export.add_command(export_memories)
COMMANDS = [ingest, inspect, export]
