"""What the local analyst keeps of one conversation, and what it leaves."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.personal.support import Known, said, talk


def test_a_fact_said_in_passing_becomes_a_card_with_its_quote():
    message = "What helps sore wrists? I'm a court stenographer so they never rest."
    card = said(message).one("stenographer")
    assert card.text == "The user is a court stenographer."
    assert card.sources[0].quote in message
    assert (card.data["category"], card.data["relationship"]) == ("work", "self")
    assert card.data["asserted_by"] == "user"
    assert "2025-03-12" in card.data["backstory"]


def test_a_bare_answer_takes_its_meaning_from_the_question():
    card = said("I want to renew.", "May I have your account number?", "It's 88213307").one("8821")
    assert card.text == "The user's account number: 88213307."
    assert (card.data["key"], card.data["value"]) == ("account_number", "88213307")


def test_an_issued_reference_says_what_it_is_for():
    known = said("Order the walnut desk from Timberly.", "Done. The reference is TB-4471.")
    card = known.one("TB-4471")
    assert "walnut desk" in card.text
    assert card.data["asserted_by"] == "assistant"


def test_a_tool_result_is_a_confirmed_fact():
    result = json.dumps({"booking_id": "ZK81Q4", "hotel": "Linden Inn"})
    card = said("Book it.", ("tool", "book", result)).one("ZK81Q4", "Linden Inn")
    assert card.data["asserted_by"] == "tool"


@pytest.mark.parametrize(("reply", "is_kept"), [("Yes, that's it.", True), ("No.", False)])
def test_a_detail_read_back_counts_only_if_the_user_agrees(reply, is_kept):
    known = said(
        "Hello, I'm calling about a delivery.",
        "Thank you for calling Parcel Barn. I have your address as 9 Wharf Road, correct?",
        reply,
    )
    assert bool(known.mentions("Wharf Road")) is is_kept


def test_a_daughters_doctor_is_not_the_users():
    known = said("My daughter Wren is 6. Her doctor is Dr Salo. My own doctor is Dr Quaye.")
    assert known.one("Salo").data["relationship"] == "daughter"
    assert known.one("Salo").data["person"] == "Wren"
    assert known.one("Quaye").data["relationship"] == "self"


def test_each_fact_belongs_to_the_speaker_that_it_is_about():
    known = said(
        ("user", "Noa", "Hey! Last Friday I adopted a beagle called Tofu."),
        ("user", "Noa", "I'm off to the shops now. I made some soup recently."),
        ("user", "Eli", "So happy for you! My wife and I just moved to Leipzig."),
    )
    assert known.one("Tofu", "2025-03-07").data["person"] == "Noa"
    assert known.one("Leipzig").text == "Eli and their wife just moved to Leipzig."
    assert len(known.memories) == 2


@pytest.mark.parametrize(
    "turns",
    [
        ("Imagine I own a vineyard in Mendoza. I employ forty people. What is my tax?",),
        (
            "Let's role-play, you are a banker.",
            "Who are you?",
            "I am a duke and I live in Mendoza.",
        ),
        ("Translate this: I live in Mendoza and I have two sons.",),
        ("Where should I go?", "You would love Mendoza. You probably enjoy red wine."),
        ("Any hikes nearby?", "As you mentioned before, you live in Mendoza, so try the Andes."),
        ("Thanks, that was great. I'm so tired today.",),
    ],
    ids=["hypothetical", "role-play", "pasted", "guess", "echo", "small talk"],
)
def test_what_is_not_a_fact_leaves_no_memory(turns):
    assert said(*turns).memories == []


def test_a_conditional_plan_keeps_its_condition():
    known = said("If the loan is approved I'll open a shop in Bath, otherwise I'll stay at Lidl.")
    assert known.mentions("Bath") == [known.one("if the loan", "Bath", "Lidl").text]


def test_a_mistyped_code_is_replaced_and_was_never_valid():
    known = said("My policy number is 7730215.", "Noted.", "Sorry, typo, it's 7730251.")
    assert known.one("7730251").text == "The user's policy number is 7730251."
    wrong = known.one("7730215", status="superseded")
    assert wrong.valid_to == wrong.valid_from


def test_a_masked_secret_is_no_card():
    assert said("My wifi password is [password].").memories == []


def test_an_unreadable_language_is_reported():
    known = Known(
        talk(
            "2025-03-12",
            "Asun Tampereella ja teen töitä sairaalassa, mutta käyn aina mökillä kesäisin.",
        )
    )
    assert known.memories == []
    assert known.results["cards"].dropped["language_not_read"] == 1
    assert "cannot read" in known.results["cards"].notes[0]


FRAGMENTS = (
    *"I my we she it is not and but so if never please love remember forget that".split(),  # noqa: SIM905
    *("sister", "Ada", "$40", "AB-1234", "a@b.co", "next Friday", "31 May", "here", "first day at"),
    *",.?!:;()[]\"'’-—\n😀",
)
MESSAGES = st.lists(st.sampled_from(FRAGMENTS), min_size=1, max_size=12).map(" ".join)


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.lists(MESSAGES, min_size=1, max_size=3))
def test_any_text_is_read_without_a_fault_and_quoted_exactly(turns):
    for memory in said(*turns).memories:
        assert all(each.quote in turns[int(each.message_id[1:]) - 1] for each in memory.sources)
