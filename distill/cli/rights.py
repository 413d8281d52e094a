"""The commands that serve a person's rights: to see what is known of them, and to be forgotten."""

import json
from pathlib import Path

import click

from distill.cli.common import command, say, say_json, warn_if_unknown
from distill.decoding import decode
from distill.errors import DistillError, UsageError
from distill.journal import Entry
from distill.workspace import Workspace


@command()
@click.option("--user", metavar="ID", help="Erase this user, or say whose conversation is meant.")
@click.option("--conversation", metavar="ID", help="Erase one conversation.")
@click.option("--memory", metavar="ID", help="Erase a memory, with the spans that it quotes.")
@click.option(
    "--file",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="Erase the users whose ids are in this file, one a line.",
)
@click.option("--anew", is_flag=True, help="Start a new record, if erasures/ is lost for good.")
def forget(
    user: str | None,
    conversation: str | None,
    memory: str | None,
    file: Path | None,
    anew: bool,
    workspace: Workspace,
    as_json: bool,
) -> None:
    """Erase data for good, and publish a snapshot without it.

    While a run holds the workspace the request is queued, and that run or the next carries it out.
    """
    from distill.cli.progress import show_notes, show_receipt, watching
    from distill.pipeline.lock import Busy, describe_holder
    from distill.pipeline.run import erase
    from distill.store.journal import post
    from distill.store.warehouse import Warehouse

    requests = _requests(user, conversation, memory, file)
    Warehouse.require(workspace.warehouse)
    post(workspace, requests)
    try:
        with watching() as observer:
            report = erase(workspace, observer, anew=anew)
    except Busy:
        if as_json:
            say_json({"queued": True})
        else:
            say(f"Queued: the workspace is held by {describe_holder(workspace)}.")
        return
    show_notes(report)
    receipt = report.receipt or {}
    if as_json:
        say_json({"queued": False, **receipt})
    elif receipt:
        show_receipt(receipt)
    if receipt.get("unfinished"):
        raise DistillError(f"{receipt['unfinished']} The next run that can finishes the erasure.")
    erased = any(map(receipt.get, ("snapshot", "conversations", "messages")))
    if not erased and (memory or conversation):
        raise UsageError("Nothing was erased.")


def _requests(
    user: str | None, conversation: str | None, memory: str | None, file: Path | None
) -> list[Entry]:
    from distill.pipeline.inbox import ERASE

    if "" in (user, conversation, memory):
        raise UsageError("An id is empty, so nothing was erased.")
    target = {"conversation": conversation, "memory": memory}
    target = {name: id_ for name, id_ in target.items() if id_}
    if len(target) > 1 or bool(file) == bool(user or target):
        raise UsageError("Say what to erase with one of --user, --conversation, --memory, --file.")
    if not file:
        return [Entry(ERASE, user, target)]
    users = [line.strip() for line in decode(file.read_bytes()).splitlines() if line.strip()]
    if not users:
        raise UsageError(f"{file} holds no id. Write one user id a line.")
    return [Entry(ERASE, each) for each in users]


@command("memories")
@click.option("--user", metavar="ID", required=True, help="Whose memories.")
def export_memories(user: str, workspace: Workspace, as_json: bool) -> None:
    """Print all that is published of one person, with history and quotes."""
    from distill import Snapshot

    snapshot = Snapshot.open(workspace.indexes)
    warn_if_unknown(snapshot, user)
    memories = snapshot.memories(user, history=True)
    if as_json:
        say_json([memory.to_dict() for memory in memories])
    else:
        for memory in memories:
            click.echo(json.dumps(memory.to_dict()))


COMMANDS = [forget]
