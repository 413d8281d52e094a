"""The commands for coding agents: setting up, the hook, and instructions for AGENTS.md."""

import json
import sys
import tomllib
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING

import click

from distill.cli.common import command, exclude_tiers, say, say_json, warn, warn_if_unknown
from distill.cli.logs import export
from distill.decoding import decode
from distill.errors import DistillError, UsageError
from distill.files import write_atomically
from distill.memory import TIERS, Memory
from distill.projects import in_project
from distill.workspace import Workspace

if TYPE_CHECKING:
    from distill import Snapshot

MAX_HOOK_TOKENS = 1900
"""A token is at most five characters, and Claude Code shows 10,000 of a hook's output."""

_user = click.option("--user", metavar="ID", help="Whose memory (default: `owner` in [logs]).")


@command()
@click.option("--user", metavar="ID", help="Your id in the memory (default: your login name).")
def connect(user: str | None, workspace: Workspace, as_json: bool) -> None:
    """Set up a workspace that reads the sessions of Claude Code, Codex and Gemini CLI.

    It prints the hook and MCP settings to add to them, and edits none of their files.
    """
    import getpass
    import shlex

    from distill.config.loading import load_settings
    from distill.ingest.run import checked_owner
    from distill.scaffold import IGNORED, coding_agents

    settings = load_settings(workspace)
    user = checked_owner(user) or settings.logs.owner or getpass.getuser()
    if settings.logs.is_guest(user):
        raise UsageError(f"{user!r} is a guest id, which gets no memory. Give another with --user.")
    if not (found := coding_agents.count_sessions()):
        places = ", ".join(each.source for each in coding_agents.AGENTS)
        raise UsageError(f"No coding agent has sessions here. They are looked for at {places}.")
    wanted = coding_agents.settings_for(list(found), user)
    if is_new := not workspace.settings_file.exists():
        write_atomically(workspace.settings_file, wanted.encode())
    if not (ignored := workspace.root / ".gitignore").exists():
        write_atomically(ignored, IGNORED.encode())
    advice = {each.name: coding_agents.advice_for(each, workspace, user) for each in found}
    if as_json:
        sessions = {each.name: count for each, count in found.items()}
        say_json({"user": user, "written": is_new, "sessions": sessions, "add": advice})
        return
    say("Sessions: " + ", ".join(f"{each.name} {count:,}" for each, count in found.items()))
    is_set_up = settings.logs.owner == user and {each.source for each in found} <= {
        *settings.sources
    }
    say(f"{'Wrote' if is_new else 'Kept'} {workspace.settings_file}")
    if not (is_new or is_set_up):
        say(f"\nIt needs these settings:\n\n{wanted.rstrip()}")
    for name, steps in advice.items():
        for where, what in steps.items():
            say(f"\n{name}: {where}\n\n{what}")
    folder = shlex.quote(str(workspace.root.resolve()))
    say(f"\nNext: run `distill run -w {folder}`, now and each night.")


@command()
@_user
@click.option("--budget", type=int, default=1000, show_default=True,
              help=f"Tokens, up to {MAX_HOOK_TOKENS:,}.")  # fmt: skip
@click.option("--no-profile", is_flag=True, help="Leave out the part that SessionStart has given.")
@exclude_tiers
def hook(
    user: str | None,
    budget: int,
    no_profile: bool,
    exclude: tuple[str, ...],
    workspace: Workspace,
    as_json: bool,
) -> None:
    """Answer Claude Code's SessionStart or UserPromptSubmit hook with the context.

    It reads the hook's JSON on standard input. A failure exits with 1, which blocks no prompt.
    """
    from distill import Snapshot

    event = _hook_event()
    prompt = event.get("prompt", "")
    try:
        user = _whose(workspace, user, event.get("cwd"))
        snapshot = Snapshot.open(workspace.indexes, exclude=exclude)
        found = snapshot.context(prompt, user, min(budget, MAX_HOOK_TOKENS), datetime.now(UTC))
    except UsageError as error:  # its exit status of 2 would discard what the person typed
        raise DistillError(str(error)) from None
    name = event.get("hook_event_name") or ("UserPromptSubmit" if prompt else "SessionStart")
    context = found.recalled if no_profile else found.text
    say_json({"hookSpecificOutput": {"hookEventName": name, "additionalContext": context}})


@command("instructions")
@_user
@click.option("--project", type=click.Path(path_type=Path), metavar="DIR",
              help="A folder that `projects` in [logs] gives a memory of its own.")  # fmt: skip
@click.option("--sensitive", is_flag=True, help="Keep those that touch a sensitivity tier.")
def export_instructions(
    user: str | None, project: Path | None, sensitive: bool, workspace: Workspace, as_json: bool
) -> None:
    """Print a user's standing instructions and strategies as Markdown, fit for AGENTS.md."""
    from distill import Snapshot
    from distill.serve.fence import as_data

    whose = _whose(workspace, user, str(project.expanduser().resolve()) if project else None)
    if project and whose == _whose(workspace, user, None):
        raise UsageError(f"{project} has no memory of its own. List it in `projects` under [logs].")
    snapshot = Snapshot.open(workspace.indexes, exclude=() if sensitive else TIERS)
    warn_if_unknown(snapshot, whose)
    sections = {title: own for title, own in _instructions(snapshot, whose).items() if own}
    if as_json:
        say_json([memory.to_dict() for own in sections.values() for memory in own])
    elif sections:
        lists = {title: [f"- {as_data(m.text)}" for m in own] for title, own in sections.items()}
        say("\n\n".join("\n".join([f"## {title}", "", *lines]) for title, lines in lists.items()))
    else:
        warn(f"No standing instructions or strategies are known for {whose!r}.")


def _instructions(snapshot: "Snapshot", user: str) -> dict[str, list[Memory]]:
    """In an order that a night seldom changes, so that the file's diffs stay small."""
    preferences = snapshot.memories(user, ["preference"])
    strategies = [each for owner in (user, None) for each in snapshot.memories(owner, ["strategy"])]
    sections = {
        "Standing instructions": [
            each for each in preferences if each.data.get("relationship", "self") == "self"
        ],
        "What has worked": [each for each in strategies if each.data["polarity"] == "do"],
        "What to avoid": [each for each in strategies if each.data["polarity"] == "avoid"],
    }
    return {title: sorted(own, key=lambda each: each.id) for title, own in sections.items()}


def _hook_event() -> dict[str, str]:
    try:
        event = json.loads(sys.stdin.buffer.read())
    except ValueError:
        event = None
    if not isinstance(event, dict):
        raise DistillError('A hook reads a JSON object on standard input, as in {"prompt": "…"}.')
    return {name: value for name, value in event.items() if isinstance(value, str)}


def _whose(workspace: Workspace, user: str | None, folder: str | None) -> str:
    """From three settings, read plainly: checking them all would take a third of a hook's time."""
    path = workspace.settings_file
    try:
        logs = tomllib.loads(decode(path.read_bytes())).get("logs", {}) if path.exists() else {}
        if not (user := user or logs.get("owner")):
            raise UsageError("Say whose memory with --user ID, or as `owner` under [logs].")
        kept: str = logs.get("aliases", {}).get(user, user)
        return in_project(kept, folder, logs.get("projects", {})) if folder else kept
    except (tomllib.TOMLDecodeError, AttributeError, TypeError):
        raise UsageError(f"{path} has a mistake. `distill doctor` says where.") from None


export.add_command(export_instructions)
COMMANDS = [connect, hook]
