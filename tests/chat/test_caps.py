"""Caps are hard, and the report shows what was really spent."""

import time

import pytest

from distill.analysts.choosing import Limits
from distill.config.chat import PriceSettings
from distill.errors import UsageError
from distill.models.remote.endpoint import OPENAI_URL
from distill.models.remote.prices import Tokens, find_price
from tests.chat.bench import echoes
from tests.mock_openai import DROP, error, text

PRICE = "prices.mock = { input = 10, output = 100 }\n"


def test_the_call_cap_counts_requests_in_flight_and_the_next_run_resumes(bench, server):
    jobs = echoes(users=12)
    for calls in (5, 10):
        assert "--max-calls 5" in bench.run(jobs, limits=Limits(max_calls=5)).paused
        assert len(server.chats) == calls
    last = bench.run(jobs, limits=Limits(max_calls=2))
    assert last.echoed(jobs) and last.paused is None
    assert len(server.chats) == 12


def test_retries_count_as_calls(bench, server):
    server.always = error(500)
    assert bench.run(echoes(), limits=Limits(max_calls=3)).paused
    assert len(server.chats) == 3


def test_the_cost_cap_holds_when_every_reply_is_as_long_as_it_may_be(bench, server):
    def longest(chat):
        usage = {"prompt_tokens": 2 * chat.tokens, "completion_tokens": chat.body["max_tokens"]}
        return text('{"lines":[]}', usage=usage)

    server.always = longest
    outcome = bench.run(echoes(users=30), PRICE, Limits(max_cost=1), concurrency=30)
    assert "--max-cost 1" in outcome.paused
    assert 0.85 < outcome.analyst.usage()["echoes"]["cost"] <= 1


def test_what_a_request_did_not_use_is_free_for_the_next(bench):
    jobs = echoes(users=20)
    assert bench.run(jobs, PRICE, Limits(max_cost=0.25)).echoed(jobs)


@pytest.mark.parametrize("response", [DROP, text('{"lines":[]}', usage={})])
def test_a_request_without_a_bill_counts_at_its_worst(bench, server, response):
    server.always = response
    assert bench.run(echoes(users=9), PRICE, Limits(max_cost=0.25)).paused
    assert len(server.chats) == 2


def test_a_cap_below_one_request_says_so(bench, server):
    assert "Raise the cap" in bench.run(echoes(), PRICE, Limits(max_cost=0.01)).paused
    assert not server.chats


@pytest.mark.parametrize("mode", ["live", "batch", "files"])
def test_a_model_without_a_price_cannot_slip_past_a_cost_cap(bench, server, mode):
    with pytest.raises(UsageError, match="price of 'gpt-4o-mini' is not known"):
        bench.run(echoes(), limits=Limits(max_cost=5), mode=mode, model="gpt-4o-mini")
    assert not server.chats and not server.batches


def test_a_model_that_takes_no_limit_cannot_slip_past_a_cost_cap(bench, server):
    server.script = [error(400, "No max_tokens"), error(400, "No max_completion_tokens")]
    with pytest.raises(UsageError, match="takes no limit"):
        bench.run(echoes(), PRICE, Limits(max_cost=5))
    assert bench.run(echoes()).echoed(echoes())


def test_the_deadline_pauses_instead_of_waiting_for_the_pace(bench, server):
    limits = Limits(deadline=time.time() + 30)
    assert "--max-time" in bench.run(echoes(users=5), limits=limits, requests_per_minute=2).paused
    assert len(server.chats) == 2


def test_usage_is_the_servers_count_and_includes_wasted_replies(bench, server):
    usage = {"prompt_tokens": 1000, "completion_tokens": 10}
    server.script = [text("Blah.", usage=usage), text('{"lines":[]}', usage=usage)]
    spent = {"requests": 2, "input_tokens": 2000, "output_tokens": 20, "cost": 0.022}
    assert bench.run(echoes(), PRICE).analyst.usage()["echoes"] == pytest.approx(spent)


def test_an_unknown_price_is_not_reported_as_free(bench):
    assert "cost" not in bench.run(echoes()).analyst.usage()["echoes"]


def test_list_prices_know_cached_input_and_yield_to_the_operators():
    listed = find_price("gpt-4o-mini", OPENAI_URL, None)
    assert 0 < listed(Tokens(1000, 10, cached=900)) < listed(Tokens(1000, 10))
    assert find_price("no-such-model", OPENAI_URL, None) is None
    own = find_price("gpt-4o-mini", OPENAI_URL, PriceSettings(input=1, output=2))
    assert own(Tokens(10**6, 10**6)) == 3
