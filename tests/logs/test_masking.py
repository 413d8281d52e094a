import json
from pathlib import Path

import pytest

from benchmarks.masking import is_right, labelled_lines, masked
from distill.config.logs import MaskSettings
from distill.memory import Memory, Source
from distill.steps.sensitivity import with_tiers
from distill.text.english.tiers import tiers_of
from tests.support import chat

LINES = labelled_lines(Path(__file__).with_name("secrets.txt"))
ONE_OF_EACH = {
    "passwords": "password: hunter2",
    "pins": "PIN 4821",
    "security_codes": "CVV 314",
    "api_keys": "api_key=9f8e7d6c5b4a39281706",
    "national_ids": "SSN 512-44-8790",
    "cards": "Visa 4111 1111 1111 1111",
}


def test_secrets_are_masked_and_other_numbers_stay():
    assert [masked(each) for each in LINES if not is_right(each)] == []


def test_masking_twice_changes_nothing():
    once = [masked(each) for each in LINES]
    assert [masked(each) for each in once] == once


def test_a_card_keeps_its_last_four_digits():
    assert masked("My card is 5555 5555 5555 4444.") == "My card is [card ending 4444]."


@pytest.mark.parametrize("setting", ONE_OF_EACH)
def test_each_class_is_a_setting(setting):
    settings = MaskSettings(**{setting: False})
    assert [n for n, text in ONE_OF_EACH.items() if masked(text, settings) == text] == [setting]


def test_secrets_are_masked_in_echoes_tool_calls_and_metadata(store):
    arguments = {"pin": 4821, "user": {"newPassword": "daisy"}, "order_id": "4111111111111111"}
    arguments |= {"cardNumber": 4012888888881881, "note": "said 4821", "page_token": "a1b2c3d4e5f6"}
    call = {"id": "k", "function": {"name": "verify", "arguments": json.dumps(arguments)}}
    talk = chat("c", "ana", "Hi", "Your PIN?", "4821", "4821 it is.", metadata={"ssn": "512448790"})
    talk["messages"] += [
        {"role": "assistant", "content": None, "tool_calls": [call]},
        {"role": "tool", "tool_call_id": "k", "content": '{"access_token": "z9y8x7w6v5u4t3"}'},
    ]
    store.add([talk])
    [stored] = store.conversations
    *_, echo, called, result = stored.messages
    assert (echo.content, stored.metadata) == ("[PIN] it is.", {"ssn": "[national id]"})
    assert json.loads(called.tool_calls[0]["function"]["arguments"]) == arguments | {
        "pin": "[PIN]",
        "user": {"newPassword": "[password]"},
        "cardNumber": "[card ending 1881]",
        "note": "said [PIN]",
    }
    assert json.loads(result.content) == {"access_token": "[API key]"}


@pytest.mark.parametrize(
    ("text", "tiers"),
    [
        ("I take lisinopril, and I am allergic to nuts.", ["health"]),
        ("My salary barely covers the mortgage and my insulin.", ["finance", "health"]),
        ("We go to the mosque on Fridays.", ["religion"]),
        ("Her passport expires before the custody hearing.", ["identity", "legal"]),
        ("Thomas is sick of kidney beans, and is saving a seat in April.", []),
    ],
)
def test_tiers_of_a_text(text, tiers):
    assert tiers_of(text) == tiers


def test_a_memory_takes_the_tiers_of_its_quotes_and_premises():
    quoted = Memory("a", "card", "u", "Avoids sugar.", sources=[Source("c", "m", "I am diabetic")])
    inferred = Memory("b", "insight", "u", "Skip the cake.", data={"premises": ["a"]})
    plain = Memory("c", "card", "u", "Rows.")
    found = [each.data.get("sensitivity") for each in with_tiers([quoted, inferred, plain])]
    assert found == [["health"], ["health"], None]
