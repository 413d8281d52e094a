"""What real providers do: cut prompts, trickle, bill apart, and word their errors loosely."""

import inspect
import json
import re
import time
from pathlib import Path
from typing import get_args

import pytest
from openai.types.shared import chat_model

from distill.analysts.chat import probe
from distill.analysts.chat.dialects import Dialects
from distill.analysts.chat.intake import Intake
from distill.analysts.chat.replies import Completion
from distill.analysts.chat.requests import Composer, Task, chat_endpoint
from distill.analysts.choosing import Limits
from distill.config import Settings
from distill.config.chat import ChatSettings
from distill.errors import DistillError
from distill.models.remote.budget import Budget
from distill.models.remote.endpoint import OPENAI_URL, Endpoint
from distill.models.remote.troubles import Kind, Trouble
from tests import mock_openai
from tests.chat.bench import Echo, MemoryLedger, echoes
from tests.mock_openai import error, text

ROOT = Path(__file__).parents[2]
GOOD = '{"lines":["line 0 of u0"]}'
NO_ROOM = error(
    400,
    "Could not finish the message because max_tokens or model output limit was reached. Please "
    "try again with higher max_tokens.",
)


def composed(dialects=None, **chat):
    """A request for this provider, which is not sent, and the intake that would price it."""
    chat = ChatSettings(**{"base_url": OPENAI_URL} | chat)
    dialects = dialects or Dialects(chat.base_url)
    task = Task.of("key", echoes()[0], "echoes", "Repeat the lines.")
    intake = Intake(chat, chat_endpoint(chat), MemoryLedger(), Budget(), dialects)
    return Composer(Settings(), chat, dialects).compose([task]), intake


def test_the_models_that_docs_and_examples_name_are_current():
    deprecated = inspect.getsource(chat_model).partition("Deprecated values")[2]
    current = set(get_args(chat_model.ChatModel)) - set(re.findall(r'"(.+?)"', deprecated))
    files = [ROOT / "README.md", *ROOT.glob("docs/*.md"), *ROOT.glob("examples/**/*.py")]
    written = " ".join(file.read_text(encoding="utf-8") for file in files)
    named = set(re.findall(r"(?<!runs of )\bgpt-\d[\w.-]*(?<!\.)", written))
    assert deprecated and named and named <= current


@pytest.mark.parametrize("context", [3000, 4096])
def test_a_prompt_cut_to_half_the_context_gives_no_answer(bench, server, context):
    job = Echo("u", tuple(f"this is line number {n} of a long talk" for n in range(400)))
    usage = {"prompt_tokens": context // 2 + 2, "completion_tokens": 9}
    server.always = lambda chat: text(GOOD, usage=usage) if chat.tokens > context else None
    assert bench.run([job]).echoed([job])


def test_a_thrifty_tokenizer_is_not_taken_for_a_cut(bench, server):
    job = Echo("u", tuple(f"สวัสดีครับ {n} " + "-" * 60 for n in range(40)))
    server.count = lambda words: len(words) // 8
    assert bench.run([job]).echoed([job]) and len(server.chats) == 1


def test_a_reply_that_trickles_runs_out_of_time(server):
    server.always = mock_openai.TRICKLE
    with pytest.raises(Trouble) as raised:
        probe.post(Endpoint("chat", server.url, "NO_KEY", 0.3), {"model": "m", "messages": []})
    assert raised.value.kind == Kind.TIMEOUT


def test_max_time_ends_a_request_that_trickles(bench, server, monkeypatch):
    monkeypatch.setattr(probe, "GRACE_S", 0)
    server.always = mock_openai.TRICKLE
    outcome = bench.run(echoes(), limits=Limits(deadline=time.time() + 1), retries=0)
    assert "--max-time" in outcome.paused and not outcome.analyst.failed


def test_reasoning_that_only_the_total_counts_is_billed(bench, server):
    usage = {"prompt_tokens": 100, "completion_tokens": 10, "total_tokens": 910}
    server.always = text(GOOD, usage=usage)
    price = "prices.mock = { input = 0, output = 100 }"
    outcome = bench.run(echoes(users=30), price, Limits(max_cost=1))
    assert outcome.paused and len(server.chats) * 810 * 100 / 1e6 <= 1


@pytest.mark.parametrize("dearer", [{"written": 1000}, {"tier": "priority"}])
def test_cache_writes_and_service_tiers_are_billed_and_reserved(dearer):
    def bill(written=0, tier="default"):
        request, intake = composed(model="gpt-6-luna")
        ticket, worst = request.ticket, intake.worst_cost(request.ticket)
        usage = {
            "prompt_tokens": ticket.max_input_tokens,
            "completion_tokens": ticket.max_output_tokens,
            "prompt_tokens_details": {"cache_write_tokens": written},
        }
        body = text(GOOD, usage=usage).body | {"service_tier": tier}
        return intake.bill(ticket, Completion.from_body(body)), worst

    (usual, _), (cost, reserved) = bill(), bill(**dearer)
    assert usual < cost <= reserved


@pytest.mark.parametrize("cut_off", [NO_ROOM, text("", "length")])
def test_room_for_reasoning_grows_after_a_cut_off(bench, server, cut_off):
    server.always = lambda chat: cut_off if chat.body.get("max_tokens", 0) < 8500 else None
    jobs = echoes(users=6)
    assert bench.run(jobs, reasoning_tokens=4000, concurrency=1).echoed(jobs)
    assert len(server.chats) <= 8, "later jobs start with more room"


def test_room_for_reasoning_is_a_setting():
    def limit(**chat):
        return composed(model="gpt-6-luna", **chat)[0].body["max_completion_tokens"]

    assert (limit(), limit(reasoning_tokens=20_000)) == (5000, 21_000)
    assert limit(max_reply_tokens=2000) == 2000


@pytest.mark.parametrize(
    "refusal",
    [
        error(403, 'This model requires moderation. Your input was flagged for "violence".', 403),
        error(403, "<html>Request blocked.</html>"),
        error(400, "Cannot parse 'I went over budget and have insufficient funds'."),
    ],
)
def test_a_refusal_of_one_text_stops_no_other(bench, server, refusal):
    server.always = lambda chat: refusal if "u0" in str(chat.data) else None
    assert [reply is None for reply in bench.run(echoes(users=3)).replies] == [True, False, False]


@pytest.mark.parametrize(
    ("refusal", "message"),
    [
        (error(403, "Forbidden."), "refused the key"),
        (error(400, "Budget has been exceeded! Current cost: 26, Max budget: 25"), "quota"),
    ],
)
def test_a_refusal_of_every_text_stops_the_run(bench, server, refusal, message):
    server.always = refusal
    with pytest.raises(DistillError, match=message):
        bench.run(echoes(users=20))
    assert len(server.chats) == 2


def test_a_budget_for_thinking_is_not_a_lack_of_credit(bench, server):
    too_small = error(400, "`max_tokens` must be greater than `thinking.budget_tokens`.")
    server.always = lambda chat: too_small if chat.body["max_tokens"] <= 1024 else None
    assert bench.run(echoes()).echoed(echoes())


def test_a_number_counts_where_a_string_was_asked_for(bench, server):
    server.script = [text(json.dumps({"lines": [7, 2.5, "x"], "remark": 1984}))]
    [reply] = bench.run(echoes()).replies
    assert (reply.lines, reply.remark, len(server.chats)) == (["7", "2.5", "x"], "1984", 1)


@pytest.mark.parametrize(
    ("host", "model", "store"),
    [
        ("eu.api.openai.com", "gpt-6-luna", False),
        ("acme.openai.azure.com", "prod-gpt-6-luna", None),
    ],
)
def test_openais_other_hosts_get_what_reasoning_models_take(host, model, store):
    dialects = Dialects(url := f"https://{host}/v1")
    dialects.replace(model, ["store"])  # as the first release remembered it
    body = composed(dialects, model=model, base_url=url)[0].body
    assert body.get("store") is store and "max_completion_tokens" in body
    assert not {"temperature", "max_tokens"} & body.keys()
