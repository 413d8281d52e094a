import json

import pytest

from distill.pipeline import plan as planning
from distill.pipeline.plan import make_plan
from tests.chat.desk import INSTRUMENTS, talk
from tests.support import only_steps, write_log

PRICED = {"toml": "prices.mock = { input = 2, output = 10 }", "encoder": "price = 1"}
USERS = len(INSTRUMENTS)


def plan(desk):
    return make_plan(desk.workspace, [str(desk.log)])


def test_a_plan_sends_nothing_and_leaves_nothing(desk, server):
    before = set(desk.folder.rglob("*"))
    assert plan(desk).total.requests
    assert set(desk.folder.rglob("*")) == before and not server.chats and not server.embedded


def test_a_plan_counts_the_requests_that_the_run_then_sends(desk, server):
    desk.configure(**PRICED)
    steps = plan(desk).steps
    desk.run()
    for step, job in ("summaries", "summarise_conversation"), ("cards", "read_cards"):
        sent, counted = [chat for chat in server.chats if chat.name == job], steps[step].counted
        assert (steps[step].new, steps[step].jobs, counted.requests) == (USERS, USERS, len(sent))
        words = sum(server.count(m["content"]) for chat in sent for m in chat.body["messages"])
        assert counted.input_tokens == words
        assert counted.cost == pytest.approx((2 * words + 10 * counted.output_tokens) / 1e6)
    assert steps["embed"].estimated.cost > 0


def test_a_plan_shows_only_what_a_change_makes_pending(desk):
    desk.run()
    assert not plan(desk).steps

    write_log(desk.log, [talk("di", "cello")])
    assert [plan(desk).steps["cards"].new for _ in range(2)] == [1, 1], "the first stored nothing"

    desk.configure(toml='models.read_cards = "large"')
    steps = make_plan(desk.workspace).steps
    assert (steps["cards"].again, steps["cards"].jobs) == (USERS, USERS)
    assert "summaries" not in steps


def test_the_batch_api_is_planned_at_half_price_and_an_open_batch_not_twice(desk):
    desk.configure(**PRICED)
    live = plan(desk).steps["cards"].counted.cost
    desk.configure(**PRICED, mode="batch")
    assert plan(desk).steps["cards"].counted.cost == pytest.approx(live / 2)

    desk.run()
    waiting = plan(desk)
    assert waiting.steps["cards"].jobs == 0 and "Open batches: 1" in waiting.notes[-1]


def test_a_large_backlog_is_scaled_from_a_sample(desk, monkeypatch):
    write_log(desk.log, [talk(f"user{n}", "cello") for n in range(30)])
    whole = plan(desk)
    monkeypatch.setattr(planning, "REHEARSED_MESSAGES", 10)
    sampled = plan(desk)

    assert (whole.steps["cards"].jobs, sampled.steps["cards"].jobs) == (30, 5)
    assert sampled.total.requests == whole.total.requests
    assert sampled.total.input_tokens == pytest.approx(whole.total.input_tokens, rel=0.01)


def test_an_unknown_price_is_not_shown_as_free(desk):
    assert json.loads(desk.command("plan", desk.log, "--json").stdout)["cost"] is None
    shown = desk.command("plan", desk.log).stdout
    assert "A price is unknown" in shown and "$" not in shown


def test_a_plan_without_logs_says_so(desk):
    shown = desk.command("plan").stdout
    assert "Nothing is pending" in shown and "Give the paths of logs" in shown


def test_a_plan_reads_the_sources_that_a_run_would_and_names_a_broken_line(desk):
    settings = desk.workspace.settings_file
    settings.write_text(f'sources = ["."]\n{settings.read_text()}')
    desk.run()
    write_log(desk.log, [talk(f"user{n}", "cello") for n in range(40)])
    desk.log.write_text("{broken\n" + desk.log.read_text())

    made = make_plan(desk.workspace)
    assert made.conversations == 40 and "log.jsonl" in made.notes[0]


def test_a_plan_warns_of_the_studies_that_it_cannot_foresee(desk, server):
    desk.workspace.settings_file.write_text(only_steps("discovery") + server.settings())
    assert f"up to {USERS} conversations" in plan(desk).notes[0]
