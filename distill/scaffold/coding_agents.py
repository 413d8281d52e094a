"""Where coding agents keep their sessions, and the settings that give them a memory."""

import glob
import json
import os
import shlex
import sys
from pathlib import Path
from typing import NamedTuple

from distill.workspace import Workspace


class CodingAgent(NamedTuple):
    name: str
    home: str
    home_variable: str
    sessions: str
    """A glob under its home."""

    @property
    def source(self) -> str:
        home = Path(os.environ.get(self.home_variable) or self.home).expanduser().absolute()
        return f"{glob.escape(str(home))}/{self.sessions}"


CLAUDE_CODE = CodingAgent("Claude Code", "~/.claude", "CLAUDE_CONFIG_DIR", "projects/*/*.jsonl")
CODEX = CodingAgent("Codex", "~/.codex", "CODEX_HOME", "sessions/**/*.jsonl")
GEMINI_CLI = CodingAgent("Gemini CLI", "~/.gemini", "", "tmp/*/chats/session-*.json*")
AGENTS = (CLAUDE_CODE, CODEX, GEMINI_CLI)


def count_sessions() -> dict[CodingAgent, int]:
    """Of the agents that have any. No file is opened."""
    found = {each: len(glob.glob(each.source, recursive=True)) for each in AGENTS}  # noqa: PTH207
    return {agent: count for agent, count in found.items() if count}


def settings_for(agents: list[CodingAgent], user: str) -> str:
    sources = "".join(f"    {_quoted(each.source)},\n" for each in agents)
    return (
        f"sources = [\n{sources}]\n\n[logs]\nowner = {_quoted(user)}\n"
        "## Give a project a memory of its own:\n"
        '# projects = { shop = "~/src/shop" }\n'
    )


def advice_for(agent: CodingAgent, workspace: Workspace, user: str) -> dict[str, str]:
    """What to add to the agent's own settings, by where it goes."""
    where = ["-w", str(workspace.root.resolve())]
    mcp = ["-m", "distill", "mcp", "--user", user, *where]
    if agent is CODEX:
        table = f"command = {_quoted(sys.executable)}\nargs = {_quoted(mcp)}"
        return {"add to ~/.codex/config.toml": f"[mcp_servers.distill]\n{table}"}
    if agent is GEMINI_CLI:
        servers = {"mcpServers": {"distill": {"command": sys.executable, "args": mcp}}}
        return {"add to ~/.gemini/settings.json": json.dumps(servers, indent=2)}
    hook = [sys.executable, "-m", "distill", "hook", "--user", user, *where]
    commands = {"SessionStart": hook, "UserPromptSubmit": [*hook, "--no-profile"]}
    hooks = {
        event: [{"hooks": [{"type": "command", "command": shlex.join(line)}]}]
        for event, line in commands.items()
    }
    add = ["claude", "mcp", "add", "--scope", "user", "distill", "--", sys.executable, *mcp]
    return {
        "add to ~/.claude/settings.json": json.dumps({"hooks": hooks}, indent=2),
        "for the tools too, run": shlex.join(add),
    }


def _quoted(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)
