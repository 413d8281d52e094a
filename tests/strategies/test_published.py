"""Strategies as agents and operators meet them."""

import json
from pathlib import Path

import pytest

from tests.strategies.runs import USERS, run
from tests.support import distil, distill_command, only_steps

SAMPLE = Path(__file__).parents[2] / "data" / "samples" / "agent_runs.jsonl"
ERROR = "Error: the pager is muted for this rota"


@pytest.fixture(scope="module")
def published(tmp_path_factory):
    folder = tmp_path_factory.mktemp("strategies")
    runs = [json.loads(line) for line in SAMPLE.read_text(encoding="utf-8").splitlines()]
    runs += [run("ana", ("page_rota", {}, ERROR)).to_native() for _ in range(2)]
    return folder, distil(folder, runs, only_steps("strategies"))[1]


def test_an_error_finds_its_warning_before_the_procedure_that_names_it(published):
    error = "build bld-5150 does not exist in the registry"
    [hit] = published[1].search(error, user="new", kinds=["strategy"], k=1)
    assert (hit.data["polarity"], hit.data["tools"], hit.sources) == ("avoid", ["deploy_build"], [])


def test_a_context_holds_one_strategy_or_none(published):
    [given] = published[1].context("Deploy the latest build of billing-api", user="new").memories
    assert given.data["tools"][0] == "deploy_build"
    assert published[1].context("What goes well with roast lamb?", user="new").memories == []


def test_a_users_own_strategy_reaches_nobody_else(published):
    assert "pager" in published[1].context(ERROR, user="ana").text
    assert "pager" not in published[1].context(ERROR, user="dev-imran").text


def test_the_command_lists_strategies_with_their_evidence(published):
    listing = distill_command(published[0], "strategies", "--tool", "get_metrics").stdout
    assert "3 succeeded, 0 failed" in listing and "deploy-19/m3" in listing
    assert "deploy_build" not in listing
    own = distill_command(published[0], "strategies", "--user", "ana", "--json").stdout
    assert [each["user"] for each in json.loads(own)].count("ana") == 1


def test_feedback_changes_which_strategy_is_ranked_first(tmp_path):
    errors = ("Error: the north gate is locked", "Error: the south gate is locked")
    runs = [
        run(user, ("open_gate", {}, error), outcome=outcome)
        for user in USERS
        for error in errors
        for outcome in ("success", "failure")
    ]
    _, snapshot = distil(tmp_path, [each.to_native() for each in runs], only_steps("strategies"))
    first, second = snapshot.search("open the gate", kinds=["strategy"])
    runs += [run(user, memories=[first.id], outcome="failure") for user in USERS]
    runs += [run(user, memories=[second.id]) for user in USERS]
    _, snapshot = distil(tmp_path, [each.to_native() for each in runs])
    ranked = snapshot.search("open the gate", kinds=["strategy"])
    assert [each.id for each in ranked] == [second.id, first.id]
