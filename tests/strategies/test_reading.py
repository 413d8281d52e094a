"""From a log to a run's calls, errors and outcome."""

import json
import random
from dataclasses import replace

import pytest

from distill.analysts.jobs.transcript import MAX_CHARACTERS, transcript_of
from distill.config.strategies import StrategySettings
from distill.conversation import Conversation, Message
from distill.steps.strategies.reading.exchanges import exchanges_of
from distill.steps.strategies.reading.outcomes import recorded_verdict
from distill.text.tool_use.error_templates import error_template
from distill.text.tool_use.errors import error_in
from distill.text.tool_use.shell import with_program
from distill.text.tool_use.tool_names import role_of
from tests.strategies.runs import USERS, bank, call, run


@pytest.mark.parametrize(
    ("reply", "error"),
    [
        ("Error: shelf is empty", "Error: shelf is empty"),
        ('{"error": {"message": "Card declined"}}', "Card declined"),
        ("{'ok': False, 'message': 'No refills left'}", "No refills left"),
        ('{"status": 429}', "HTTP 429"),
        ('{"detail": [{"loc": ["body", "zip"], "msg": "Field required"}]}', "zip: Field required"),
        ('{"isError": true, "content": [{"type": "text", "text": "Busy"}]}', "Busy"),
        ('{"exit_code": 2, "stderr": "no rule for target"}', "no rule for target"),
        ("Traceback (most recent call last):\n  File x\nKeyError: 'id'", "KeyError: 'id'"),
        ("(sqlite.errors.Locked) busy\nLINE 1", "(sqlite.errors.Locked) busy"),
        ("503 Service Unavailable", "503 Service Unavailable"),
        ("错误：库存不足", "错误：库存不足"),
    ],
)
def test_errors_are_read_in_many_shapes(reply, error):
    assert error_in(reply) == error


@pytest.mark.parametrize(
    "reply",
    [
        '{"error": null, "rows": 3}',
        '{"errors": []}',
        '{"payment_id": "p1", "status": "failed"}',
        '{"ok": true, "message": "The old key is no longer needed"}',
        "No errors: 0 found",
        "The order has been cancelled and cannot be restored.",
        "12:00 up\nTraceback (most recent call last):\nKeyError: 'x'\n12:01 the worker restarted",
        "404",
        "",
    ],
)
def test_what_only_mentions_trouble_is_no_error(reply):
    assert error_in(reply, acts=True) is None


@pytest.mark.parametrize(
    "reply", ["That slot is already taken.", "To origin\nerror: failed to push\nhint: pull first"]
)
def test_weak_signs_count_only_for_tools_that_act(reply):
    assert error_in(reply, acts=True) and error_in(reply) is None


def test_a_thought_about_an_error_is_none():
    thought = run("ana", ("think", {}, "Error: I must have mistyped it"))
    assert exchanges_of(thought)[0].error is None


def test_an_errors_particulars_are_masked():
    error = "Error: Ana owes $1,200.50 on RX88213 since 2025-03-04, see https://x.example/ana"
    masked = error_template(error, [("rx", "RX88213")], {"Ana"})
    assert masked == "<name> owes <n> on <rx> since <date>, see <url>"


def test_replies_find_their_calls_whatever_the_ids():
    messages = [
        Message("m1", "assistant", "", tool_calls=[call("lost", {}, "a")]),
        Message("m2", "assistant", "", tool_calls=[call("pay", {}, "a"), call("ship", {}, "b")]),
        Message("m3", "tool", "Error: no van", tool_call_id="b"),
        Message("m4", "tool", "paid", tool_call_id="a"),
        Message("m5", "assistant", "", tool_calls=[call("mail", {}, None)]),
        Message("m6", "tool", "sent"),
    ]
    exchanges = exchanges_of(Conversation("c", "ana", messages))
    pairs = {each.tool: each.reply and each.reply.id for each in exchanges}
    assert pairs == {"lost": None, "pay": "m4", "ship": "m3", "mail": "m6"}


@pytest.mark.parametrize(
    ("command", "name"),
    [
        ("cd app && git push origin main", "sh(git push)"),
        ("CI=1 python -m pytest -q", "sh(pytest)"),
        (["bash", "-lc", "npm run build"], "sh(npm run build)"),
        ("git ana-sync", "sh(git)"),
        ("gitana", "sh"),
        ("./ana_backup.sh", "sh"),
    ],
)
def test_a_shell_call_goes_by_a_well_known_program(command, name):
    assert with_program("sh", {"command": command}) == name


@pytest.mark.parametrize(
    ("tool", "role"),
    [
        ("patientLookup", "lookup"),
        ("mcp__search__delete_index", "action"),
        ("Bash(git status)", "lookup"),
        ("transfer_money", "action"),
        ("escalateToNurse", "ending"),
    ],
)
def test_a_tools_name_gives_its_role(tool, role):
    assert role_of(tool) == role


@pytest.mark.parametrize(
    ("outcome", "metadata", "settings", "verdict"),
    [
        ("Passed", {"feedback": "down"}, {}, ("success", "outcome")),
        ("0.0", {}, {}, ("failure", "outcome")),
        ("9/10", {}, {}, ("success", "outcome")),
        ("1", {}, {"top_rating": 5}, ("failure", "outcome")),
        ("Churned", {}, {"failure": ["churned"]}, ("failure", "outcome")),
        (None, {"Thumbs Up": False}, {}, ("failure", "feedback")),
        (None, {"rating": 1}, {}, ("failure", "feedback")),
        (None, {"rating": 3}, {}, None),
        ("refunded", {}, {}, None),
    ],
)
def test_outcomes_come_before_feedback(outcome, metadata, settings, verdict):
    conversation = run("ana", outcome=outcome, **metadata)
    assert recorded_verdict(conversation, StrategySettings(**settings)) == verdict


def test_huge_output_gives_a_short_warning_and_a_short_transcript():
    reply = "Error: disk is full\n" + "noise 123 " * 500_000
    runs = [run(user, ("save", {"text": "x" * 100_000}, reply)) for user in USERS]
    [warning] = bank(runs)
    assert warning.data["error"] == "disk is full"
    assert sum(map(len, transcript_of(runs[0]))) <= MAX_CHARACTERS


def test_the_tidy_warning_survives_any_junk_around_it():
    chance = random.Random(0)
    keys = ["error", "detail", "loc", "msg", "status", "content", "command", "name", "arguments"]

    def junk(depth=3):
        plain = [None, True, 0, 404, 1.5, "", "Error", "{", "(", "<x", "a\nb", "RX-1234"]
        if depth == 0 or chance.random() < 0.4:
            return chance.choice(plain)
        items = {chance.choice(keys): junk(depth - 1) for _ in range(chance.randrange(3))}
        return items if chance.random() < 0.7 else list(items.values())

    runs = [run(user, ("save", {}, "Error: disk is full")) for user in USERS]
    for _ in range(150):
        steps = [(chance.choice(["put", "get", ""]), junk(), json.dumps(junk())) for _ in range(4)]
        each = run(chance.choice(USERS), *steps, outcome=chance.choice(["1", "0"]), task="t")
        odd = Message("odd", "assistant", "", tool_calls=[{"id": junk(), "function": junk()}])
        runs.append(replace(each, messages=[*each.messages, odd]))
    found = bank(runs, "error", strategies={"max_strategies": 1000})
    assert "disk is full" in [each.data["error"] for each in found]
