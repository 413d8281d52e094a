"""Live requests: their pace, the server's faults and its dialect."""

import threading
import time

import pytest

from distill.analysts.chat.pace import Pace
from distill.analysts.chat.plain import complete
from distill.config.chat import ChatSettings
from distill.errors import DistillError, UsageError
from distill.models.remote.troubles import Trouble
from tests.chat.bench import echoes
from tests.mock_openai import DROP, MockOpenAI, Response, error, text

KEY = "sk-test-0123456789abcdefghij"


def test_one_request_goes_alone_and_then_several_go_at_once(bench, server):
    together, seen = threading.Barrier(3, timeout=30), []

    def first(chat):
        time.sleep(0.1)
        seen.append(len(server.chats))

    def meet(chat):
        seen.append(len(server.chats))
        together.wait()

    server.script, server.always, jobs = [first], meet, echoes(users=7)
    assert bench.run(jobs, concurrency=3, retries=0).echoed(jobs)
    assert seen[0] == 1 and max(seen[1:4]) == 4


def test_the_pace_holds_requests_and_tokens_to_their_minute():
    pace = Pace(requests_per_minute=2, tokens_per_minute=1000)
    pace.note(600, now=0)
    assert (pace.wait_s(400, now=1), pace.wait_s(401, now=1)) == (0, 59)
    pace.note(1, now=10)
    assert (pace.wait_s(1, now=20), pace.wait_s(1, now=60)) == (40, 0)
    assert (pace.wait_s(5000, now=60), pace.wait_s(5000, now=70)) == (10, 0)


@pytest.mark.parametrize(
    "fault",
    [
        error(429),
        error(500),
        error(503),
        DROP,
        Response(200, b"<html>Bad gateway</html>"),
        Response(200, {"error": {"code": 502, "message": "Upstream failed."}}),
    ],
)
def test_a_passing_fault_is_retried(bench, server, fault):
    server.script = [fault] * 3
    assert bench.run(echoes()).echoed(echoes())
    assert len(server.chats) == 4


def test_a_time_out_is_retried(bench, server):
    release = threading.Event()
    server.script = [lambda chat: release.wait(30) and DROP]
    assert bench.run(echoes(), timeout_s=0.5).echoed(echoes())
    release.set()
    assert len(server.chats) >= 2


def test_retry_after_is_waited_for(bench, server):
    times = []
    server.script = [
        lambda chat: times.append(time.monotonic()) or error(429, headers={"Retry-After": "0.3"}),
        lambda chat: times.append(time.monotonic()),
    ]
    bench.run(echoes())
    assert times[1] - times[0] >= 0.3


def test_waits_double_and_a_date_is_understood():
    waits = [Trouble.from_response(500, None).wait_s(done, 1) for done in (0, 3, 19)]
    assert 0.75 <= waits[0] <= 1 and 6 <= waits[1] <= 8 and waits[2] <= 60
    headers = {
        "retry-after": "Tue, 04 Mar 2025 10:01:30 GMT",
        "date": "Tue, 04 Mar 2025 10:00:00 GMT",
    }
    assert Trouble.from_response(429, None, headers).wait_s(0, 1) == 90


def test_a_wait_of_hours_pauses_the_run(bench, server):
    server.script = [error(429, headers={"Retry-After": "7200"})]
    assert "120 minutes" in bench.run(echoes()).paused


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        (error(401, f"Incorrect API key provided: {KEY}"), "refused the key. Check OPENAI_API_KEY"),
        (error(404, "The model `mock` does not exist", "model_not_found"), "know the model 'mock'"),
        (error(400, "Invalid model name passed in model=mock"), "know the model 'mock'"),
        (error(429, "You exceeded your quota", "insufficient_quota"), "quota is exhausted"),
        (error(402, "Payment required"), "quota is exhausted"),
    ],
)
def test_a_lasting_fault_stops_the_run_at_once(bench, server, monkeypatch, fault, message):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    server.always = fault
    with pytest.raises(DistillError, match=message) as raised:
        bench.run(echoes(users=20))
    assert KEY not in str(raised.value)
    assert [chat.headers["authorization"] for chat in server.chats] == [f"Bearer {KEY}"]


def test_answers_in_flight_are_kept_when_the_quota_runs_out(bench, server):
    together = threading.Barrier(3, timeout=30)

    def late(chat):
        together.wait()
        time.sleep(0.1)

    def broke(chat):
        together.wait()
        return error(429, code="insufficient_quota")

    server.script = [None, late, late, broke]
    with pytest.raises(DistillError, match="quota"):
        bench.run(echoes(users=4))
    assert len(bench.ledger.entries) == 3


def test_a_server_that_always_fails_stops_the_run_without_repeating_a_users_text(bench, server):
    server.always = lambda chat: error(500, f"Cannot handle {chat.data}")
    with pytest.raises(DistillError, match="server error") as raised:
        bench.run(echoes(users=50), retries=2)
    assert "line 0" not in str(raised.value)
    assert len(server.chats) == 4


def test_a_server_that_is_down_is_named(bench):
    with MockOpenAI() as stopped:
        pass
    with pytest.raises(DistillError, match="cannot be reached"):
        bench.run(echoes(), base_url=stopped.url, retries=1)


@pytest.mark.parametrize("status", [400, 500])
def test_one_job_that_breaks_the_server_is_set_aside(bench, server, status):
    server.always = lambda chat: error(status) if "line 0" in str(chat.data) else None
    replies = bench.run(echoes(each=3), retries=1).replies
    assert [reply is None for reply in replies] == [True, False, False]
    assert all(chat.schema for chat in server.chats)


def test_a_model_that_rejects_temperature_and_max_tokens_works(bench, server):
    def reasoner(chat):
        if "max_tokens" in chat.body:
            return error(400, "'max_tokens' is not supported. Use 'max_completion_tokens' instead.")
        if "temperature" in chat.body:
            return error(400, "Unsupported value: 'temperature' does not support 0.")
        return None

    server.always, jobs = reasoner, echoes(users=5)
    assert bench.run(jobs[:4]).echoed(jobs[:4])
    assert bench.run(jobs).echoed(jobs)
    assert len(server.chats) == 2 + 5, "the second run remembers"
    assert "max_completion_tokens" in server.chats[-1].body


@pytest.mark.parametrize("complaint", ["response_format is not supported", "Bad request."])
@pytest.mark.parametrize("lacks", [{"json_schema"}, {"json_schema", "json_object"}])
def test_a_server_without_schemas_gets_the_shape_in_the_prompt(bench, server, lacks, complaint):
    def form(chat):
        return chat.body.get("response_format", {}).get("type")

    server.always = lambda chat: error(400, complaint) if form(chat) in lacks else None
    assert bench.run(echoes(each=2)).echoed(echoes(each=2))
    assert form(server.chats[-1]) == (None if len(lacks) == 2 else "json_object")
    assert '{"lines":[string]' in server.chats[-1].body["messages"][0]["content"]


def test_a_model_without_a_system_role_works(bench, server):
    rejection = error(400, "System role not supported")
    server.always = lambda chat: rejection if len(chat.body["messages"]) > 1 else None
    assert bench.run(echoes()).echoed(echoes())


def test_a_model_that_thinks_is_left_room_for_it(bench, server):
    out_of_room = text("", "length", reasoning_content="Let me see")
    server.always = lambda chat: out_of_room if chat.body["max_tokens"] < 4500 else None
    assert bench.run(echoes(users=3)).echoed(echoes(users=3))
    assert len(server.chats) == 4


@pytest.mark.parametrize("base_url", ["127.0.0.1:1/v1", f"http://me:{KEY}@127.0.0.1:1/v1"])
def test_a_malformed_address_is_refused_and_not_repeated(bench, base_url):
    with pytest.raises(UsageError, match="base_url") as raised:
        bench.run(echoes(), base_url=base_url)
    assert KEY not in str(raised.value)


def test_a_key_with_a_line_break_is_refused_and_not_repeated(bench, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", f"{KEY}\nmore")
    with pytest.raises(UsageError, match="line break") as raised:
        bench.run(echoes())
    assert KEY not in str(raised.value)


def test_a_plain_question_gets_plain_text(server):
    chat = ChatSettings(model="mock", base_url=server.url, backoff_s=0)
    server.script = [error(503), error(400, "No temperature here"), text("<think>Hm.</think> Yes.")]
    assert complete(chat, "Answer.", "Is it so?") == "Yes."
    server.script = [text("Ye", "length")]
    with pytest.raises(DistillError, match="cut off"):
        complete(chat, "Answer.", "Is it so?")
