"""Bad replies are repaired, retried, split or set aside, and never stored."""

import json

import pytest

from distill.analysts.chat.intake import MAX_ATTEMPTS
from distill.errors import DistillError
from tests.chat.bench import Echo, echoes
from tests.mock_openai import Response, error, text

GOOD = '{"lines":["line 0 of u0"]}'
REPAIRABLE = [
    f"```json\n{GOOD}\n```",
    f"Sure! Here it is:\n{GOOD}\nAnything else?",
    f"I fill in {{lines}}:\n```\n{GOOD}\n```",
    f'<think>Perhaps {{"lines":[]}}? No.</think>\n{GOOD}',
    f'Perhaps {{"lines":[]}}? No.</think>```json\n{GOOD}```',
    '{"lines":["line 0 of u0",],"remark":"a, ] and\na </think> stay",}',
    f'{{"job1":{GOOD}}}',
    [{"type": "text", "text": GOOD}],
]
UNUSABLE = [
    ("cut off", text('{"lines":["line 0', "length")),
    ("cut off", text('{"lines":[' + '"again",' * 500, "length")),
    ("cut off", text('<think>Perhaps {"lines":[]} or', "length")),
    ("not JSON", text('{"lines":["line 0"]')),
    ("not JSON", text("I'm sorry, but I can't help with that.")),
    ("not JSON", text('{"lines":' + "[" * 100_000)),
    ("loops", text(json.dumps({"lines": ["and so on " * 200]}))),
    ("refused", text(None, refusal="No.")),
    ("refused", text('{"lines":[]}', "content_filter")),
    ("refused", error(400, "Filtered.", "content_filter")),
    ("empty", text("")),
    ("empty", text(None)),
    ("empty", Response(200, {"choices": []})),
    ("misses the schema", text("{}")),
    ("misses the schema", text('{"remark":"nothing"}')),
    ("misses the schema", text('{"error":"busy"}')),
    ("misses the schema", text('{"lines":"one"}')),
]


@pytest.mark.parametrize("content", REPAIRABLE)
def test_a_wrapped_or_sloppy_reply_is_repaired_without_another_request(bench, server, content):
    server.script = [text(content)]
    assert bench.run(echoes()).echoed(echoes())
    assert len(server.chats) == 1


@pytest.mark.parametrize(("reason", "response"), UNUSABLE)
def test_an_unusable_reply_is_set_aside_and_tried_again_next_run(bench, server, reason, response):
    server.always = response
    outcome = bench.run(echoes())
    assert outcome.replies == [None]
    assert list(outcome.analyst.failed.values()) == [f"echo: {reason}"]
    assert len(server.chats) <= MAX_ATTEMPTS
    assert not bench.ledger.entries
    server.always = None
    assert bench.run(echoes()).echoed(echoes())


def test_an_honest_empty_list_is_an_answer(bench, server):
    server.script = [text('{"lines":[]}')]
    assert bench.run(echoes()).replies[0].lines == []


def test_a_retry_says_what_was_wrong_and_leaves_more_room(bench, server):
    server.script = [text('{"lines":["li', "length")]
    assert bench.run(echoes()).echoed(echoes())
    first, second = (chat.body for chat in server.chats)
    assert second["max_tokens"] == 2 * first["max_tokens"]
    assert "cut off" in second["messages"][0]["content"]


def test_the_whole_replies_before_a_cut_are_kept(bench, server):
    def cut_in_the_third(chat):
        whole = json.dumps(server.good_reply(chat))
        return text(whole[: whole.index("line 2") + 4], "length")

    server.script, jobs = [cut_in_the_third], echoes(each=4)
    assert bench.run(jobs).echoed(jobs)
    asked_again = sorted(p["lines"][0] for chat in server.chats[1:] for _, p in chat.jobs)
    assert asked_again == ["line 2 of u0", "line 3 of u0"]


def test_one_bad_job_does_not_spoil_its_pack(bench, server):
    server.always = lambda chat: text(None, refusal="No.") if "line 1" in str(chat.data) else None
    replies = bench.run(echoes(each=3)).replies
    assert [reply is None for reply in replies] == [False, True, False]


def test_a_job_whose_reply_is_always_cut_off_is_split(bench, server):
    server.always = lambda chat: (
        text("{", "length") if len(chat.data.get("lines", "")) > 2 else None
    )
    job = Echo("u", tuple("abcd"))
    assert bench.run([job]).echoed([job])


def test_splitting_a_hopeless_job_is_bounded(bench, server):
    server.always = text("{", "length")
    assert bench.run([Echo("u", tuple(map(str, range(64))))]).replies == [None]
    assert len(server.chats) <= 6


def test_a_model_that_cannot_do_packs_gets_single_jobs(bench, server):
    server.always = lambda chat: text(GOOD) if chat.packed else None
    jobs = echoes(users=40, each=2)
    assert bench.run(jobs, concurrency=1, jobs_per_request=2).echoed(jobs)
    assert sum(chat.packed for chat in server.chats) == 4


def test_a_useless_model_stops_the_run_before_it_has_cost_much(bench, server):
    server.always = text("Blah.")
    with pytest.raises(DistillError, match=r"stopped spending.*not JSON"):
        bench.run(echoes(users=1000), concurrency=2)
    assert len(server.chats) < 100
