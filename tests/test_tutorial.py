"""docs/tutorial.md, followed in an empty folder.

TUTORIAL_BIN names the bin/ of another environment to follow it with.
"""

import csv
import json
import os
import re
import shlex
import subprocess
import sys
from collections import Counter
from pathlib import Path

import pytest

from distill import Snapshot
from tests.integrations.model import Model
from tests.support import command

ROOT = Path(__file__).parent.parent
PAGE = (ROOT / "docs" / "tutorial.md").read_text(encoding="utf-8")
FILES = {"toml": "distill.toml", "python": "agent.py"}
OTHER_BIN = os.environ.get("TUTORIAL_BIN")


def enter(line):
    """What a command prints. In this environment `distill` runs in the process, to save starts."""
    if line.startswith("distill ") and not OTHER_BIN:
        typed, _, file = line.partition(" > ")
        done = command(".", *shlex.split(typed)[1:])
        if file:
            Path(file).write_text(done.stdout, encoding="utf-8")
            done.stdout = ""
    else:
        done = subprocess.run(line, shell=True, capture_output=True, encoding="utf-8", check=False)
    assert done.returncode == 0, f"{line}\n{done.stderr}"
    return done.stdout


def is_as_shown(printed, shown):
    """An ellipsis stands for any text. Spacing may differ, and so may figures with a per cent."""

    def plain(text):
        return re.sub(r"[\d.]+%", "%", "".join(text.split()))

    return re.fullmatch(".*".join(map(re.escape, plain(shown).split("…"))), plain(printed))


@pytest.fixture
def model(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", OTHER_BIN or str(Path(sys.executable).parent), prepend=os.pathsep)
    monkeypatch.setenv("PYTHONPATH", "" if OTHER_BIN else str(ROOT))
    monkeypatch.setenv("OPENAI_API_KEY", "unused")
    with Model() as server:
        monkeypatch.setenv("OPENAI_BASE_URL", server.url)
        yield server
        server.shutdown()


def test_the_tutorial_leads_from_logs_through_a_checked_study_to_an_agent(model):
    for language, block in re.findall(r"```(\w+)\n(.*?)```", PAGE, re.S):
        if language != "console":
            Path(FILES[language]).write_text(block, encoding="utf-8")
            continue
        for step in re.split(r"^\$ ", block, flags=re.M)[1:]:
            line, _, shown = step.partition("\n")
            printed = enter(line)
            assert is_as_shown(printed, shown), f"{line}\n{printed}"

    with (ROOT / "distill" / "tutorial" / "answers.csv").open(encoding="utf-8") as answers:
        truth = Counter(row["condition"] for row in csv.DictReader(answers))
    statistics = Snapshot.open("indexes").memories(kinds=["statistic"])
    [estimates] = [e.data["estimates"] for e in statistics if e.data["field"] == "condition"]
    for value, cases in truth.items():
        assert estimates[value]["low"] <= cases / truth.total() <= estimates[value]["high"]

    asked, followed_up = model.requests
    prompt = asked["messages"][0]["content"]
    assert "latex" in prompt and "Refused when condition is used" in prompt
    assert "decide" in json.dumps(asked["tools"]) and followed_up["messages"][-1]["role"] == "tool"
