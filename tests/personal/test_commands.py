"""`distill cards`, `explain` and `correct`, and the file by which an app asks the same."""

import json
import shutil
from pathlib import Path

import pytest
from click.testing import CliRunner

from distill import Snapshot
from distill.cli.personal import cards, correct, explain
from distill.errors import UsageError
from distill.pipeline.run import Request, run
from distill.workspace import Workspace
from tests.support import distil, only_steps

SAMPLES = Path(__file__).parents[2] / "data" / "samples" / "people.jsonl"


@pytest.fixture(scope="module")
def distilled(tmp_path_factory):
    folder = tmp_path_factory.mktemp("people")
    logs = [json.loads(line) for line in SAMPLES.read_bytes().splitlines()]
    distil(folder, logs, only_steps("reflection"))
    return folder


@pytest.fixture
def folder(distilled, tmp_path):
    return shutil.copytree(distilled, tmp_path / "copy")


def call(command, folder, *arguments):
    done = CliRunner().invoke(command, [*arguments, "-w", str(folder)], catch_exceptions=False)
    assert done.exit_code == 0, done.output
    return done.output


def memories(folder, user, word, kind="card"):
    found = Snapshot.open(folder / "indexes").memories(user, kinds=[kind])
    return [each for each in found if word in each.text]


def test_the_sample_traveller_is_warned_of_her_passport(distilled):
    snapshot = Snapshot.open(distilled / "indexes")
    context = snapshot.context("What should I check before my trip?", user="maya", budget=300)
    assert "passport expires" in context.text
    assert "9 days after the trip to Tokyo" in context.text
    assert memories(distilled, "maya", "aisle seat", "preference")


def test_the_four_views_hold_both_cars_and_nobody_elses_cards(distilled):
    for mode in ("simple", "enhanced", "json", "advanced"):
        shown = call(cards, distilled, "--user", "tomas", "--mode", mode, "--json")
        assert "Octavia" in shown
        assert "Leaf" in shown
        assert "Tokyo" not in shown
    whole = json.loads(call(cards, distilled, "--user", "tomas", "--json"))
    assert whole == Snapshot.open(distilled / "indexes").cards("tomas")


def test_explain_shows_quotes_history_and_premises(distilled):
    [phone] = memories(distilled, "ruth", "0858")
    shown = call(explain, distilled, phone.id)
    assert '"My new phone number is 0117 496 0858"' in shown
    assert "2025-03-01 to 2025-05-27  The user's phone number is 0117 496 0321." in shown
    [risk] = memories(distilled, "maya", "passport", "insight")
    assert len(json.loads(call(explain, distilled, risk.id, "--json"))["premises"]) == 2


def test_a_correction_outlasts_a_rebuild_and_removes_the_risk(folder):
    [passport] = memories(folder, "maya", "passport")
    call(correct, folder, passport.id, "--text", "The user's passport expires on 2 May 2031.")
    with (folder / "distill.toml").open("a") as settings:
        settings.write("[personal]\nmax_resident = 3\n")
    run(Workspace(folder), Request(()))
    [corrected] = memories(folder, "maya", "passport")
    assert (corrected.id, corrected.data["dates"]) == (passport.id, ["2031-05-02"])
    assert not memories(folder, "maya", "passport", "insight")


def test_an_apps_retraction_restores_what_the_card_had_replaced(folder):
    [phone] = memories(folder, "ruth", "0858")
    entries = [
        {"action": "retract", "user": "ruth", "target": {"memory": phone.id}},
        {"action": "retract", "user": "maya", "target": {"memory": phone.id}},
    ]
    inbox = Workspace(folder).inbox
    inbox.mkdir(exist_ok=True)
    (inbox / "app.jsonl").write_text("\n".join(map(json.dumps, entries)))
    report = run(Workspace(folder), Request(()))
    assert not memories(folder, "ruth", "0858")
    assert memories(folder, "ruth", "0321")
    assert report.step("reflection").dropped["correction_unmatched"] == 1


def test_wrong_usage_names_the_cause(distilled):
    [phone] = memories(distilled, "ruth", "0858")
    with pytest.raises(UsageError, match="no memory"):
        call(explain, distilled, phone.id, "--user", "maya")
    with pytest.raises(UsageError, match="--retract alone"):
        call(correct, distilled, phone.id)
    with pytest.raises(UsageError, match="600 characters"):
        call(correct, distilled, phone.id, "--text", "x" * 601)
