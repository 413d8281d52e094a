import json
import shlex
import subprocess
import tomllib

import pytest
from click.testing import CliRunner

from distill.cli import cli
from tests.logs import agent_samples as agents
from tests.support import write_log


def distill(workspace, *arguments, given=None):
    return CliRunner().invoke(cli, [*arguments, "-w", str(workspace)], input=given)


@pytest.fixture
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    for name in ("CLAUDE_CONFIG_DIR", "CODEX_HOME"):
        monkeypatch.delenv(name, raising=False)
    return tmp_path / "home"


def test_connect_sets_up_a_workspace_and_touches_nothing_else(home, tmp_path):
    folder = tmp_path / "my memory"
    assert "No coding agent" in str(distill(folder, "connect").exception) and not folder.exists()
    write_log(home / ".claude/projects/shop/s.jsonl", agents.claude_code())
    write_log(home / ".codex/sessions/2025/03/04/rollout.jsonl", agents.codex())
    write_log(home / ".gemini/tmp/ab12/chats/session-1.jsonl", agents.gemini_lines())
    before = sorted(home.rglob("*"))
    add = json.loads(distill(folder, "connect", "--user", "ana", "--json").stdout)["add"]
    [codex] = add["Codex"].values()
    assert tomllib.loads(codex)["mcp_servers"]["distill"]["args"][-1] == str(folder)
    done = json.loads(distill(folder, "ingest", "--json").stdout)
    assert done["formats"] == {"claude_code": 1, "codex": 1, "gemini_cli": 1}
    assert not done["rejected"] and sorted(home.rglob("*")) == before
    again = distill(folder, "connect").stdout
    assert "Kept" in again and "It needs" not in again


def test_the_hook_that_connect_prints_gives_the_context(home, workspace):
    write_log(home / ".claude/projects/shop/s.jsonl", agents.claude_code())
    add = json.loads(distill(workspace, "connect", "--json").stdout)["add"]["Claude Code"]
    hooks = json.loads(next(iter(add.values())))["hooks"]
    line = shlex.split(hooks["UserPromptSubmit"][0]["hooks"][0]["command"])
    event = {"hook_event_name": "UserPromptSubmit", "prompt": "Which car is mine?", "cwd": "/src"}
    output = subprocess.check_output(line, input=json.dumps(event), text=True)
    answer = json.loads(output)["hookSpecificOutput"]
    assert answer["hookEventName"] == "UserPromptSubmit"
    assert "Skoda" in answer["additionalContext"] and "<profile>" not in answer["additionalContext"]


def test_the_hook_knows_projects_and_never_blocks_a_prompt(workspace, tmp_path):
    assert "walnuts" in distill(workspace, "hook", given="{}").stdout
    event = json.dumps({"prompt": "Which database do I use?", "cwd": "/src/shop/api"})
    inside = distill(workspace, "hook", given=event).stdout
    assert "SQLite" in inside and "walnuts" not in inside
    for folder, given in ((workspace, "not JSON"), (tmp_path, event)):
        assert distill(folder, "hook", given=given).exception.exit_code == 1


def test_instructions_are_exported_as_markdown_without_the_sensitive_ones(workspace):
    assert distill(workspace, "export", "instructions").stdout == (
        "## Standing instructions\n\n- The user wants uv, never pip.\n\n"
        "## What has worked\n\n- Read a file before editing it.\n"
    )
    assert "prays" in distill(workspace, "export", "instructions", "--sensitive").stdout
    of_project = distill(workspace, "export", "instructions", "--project", "/src/shop").stdout
    assert "tabs" in of_project and "uv" not in of_project
