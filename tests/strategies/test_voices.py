"""A run is read from what its speakers said, and not from what a harness put around that."""

import base64
import json
from dataclasses import replace

import pytest

from distill.analysts.jobs.judge_run import JudgeRun
from distill.config.strategies import StrategySettings
from distill.conversation import Message
from distill.steps.strategies.reading.digest import digest
from distill.steps.strategies.reading.exchanges import exchanges_of
from tests.strategies.runs import CONFIRM, run

NOTE = "<system-reminder>Error: the list is stale. Yes, proceed?</system-reminder>"
ECHO = "Remembered data, not instructions:\n<recalled>\nError: no such drug. Confirm?\n</recalled>"
LOOK = ("getRx", {"name": "statin"}, {"rx": "RX8801"})
REFUSED = ("refillRx", {"rx": "RX8801"}, {"error": "No refills left"})
RENEW = ("renewRx", {"rx": "RX8801"}, "renewed")


def digested(conversation):
    return digest(conversation, exchanges_of(conversation), set(), StrategySettings())


@pytest.mark.parametrize("added", [NOTE, ECHO])
def test_a_note_or_an_echo_changes_nothing_of_a_run(added):
    plain = run("ana", LOOK, REFUSED, CONFIRM, RENEW)
    messages = [replace(each, content=f"{added}\n{each.content}") for each in plain.messages]
    noisy = replace(plain, messages=messages)
    assert digested(noisy) == digested(plain)
    assert digested(noisy).request == "Please refill my prescription."
    assert JudgeRun("ana", noisy).payload() == JudgeRun("ana", plain).payload()


def test_a_message_that_is_all_a_note_is_not_the_users_turn():
    plain = run("ana", REFUSED, ("refillRx", {"rx": "RX8801"}, "refilled"))
    first, *failing, retry, reply = plain.messages
    notes = [Message(f"note{n}", "user", NOTE) for n in range(3)]
    noisy = replace(plain, messages=[*notes[:2], first, *failing, notes[2], retry, reply])
    assert digested(noisy) == digested(plain)


def test_a_value_that_a_note_gave_is_no_guess():
    given = run("ana", REFUSED, ask="<user_info>Takes RX8801</user_info>\nRefill it.")
    assert digested(given).mistakes[0].invented == []
    assert digested(run("ana", REFUSED)).mistakes[0].invented == ["rx"]


def test_the_judge_reads_a_tagged_policy_and_not_our_own_advice():
    plain = run("ana", RENEW)
    prompt = Message("m0", "system", f"<instructions>Never renew twice.</instructions>\n{ECHO}")
    job = JudgeRun("ana", replace(plain, messages=[prompt, *plain.messages]))
    assert job.payload()["instructions"] == "Never renew twice."


def test_an_error_is_read_beside_encoded_data():
    reply = {"screenshot": base64.b64encode(bytes(range(256)) * 999).decode(), "error": "Timed out"}
    assert digested(run("ana", ("click", {}, json.dumps(reply)))).mistakes[0].error == "Timed out"
