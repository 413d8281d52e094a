import pytest

from distill.conversation import Conversation, Message
from distill.text.english.privacy import identifiers, scrub
from distill.text.names import personal_names


def talk(*turns, name=None):
    messages = [
        Message(f"m{n}", "assistant" if n % 2 else "user", text, None if n % 2 else name)
        for n, text in enumerate(turns)
    ]
    return Conversation("c", "u", messages)


@pytest.mark.parametrize(
    ("turns", "names"),
    [
        (["Hello, my name is Ingrid O'Leary and I moved."], {"Ingrid", "O'Leary"}),
        (["my name is priya and my parcel is late"], {"priya"}),
        (["I saw Dr. Okafor with my sister Bea."], {"Okafor", "Bea"}),
        (["This is Zoë Müller-Roth."], {"Zoë", "Müller-Roth"}),
        (["Help", "Thanks, Tariq! One moment."], {"Tariq"}),
        (["Help", "What is your full name?", "Sure, it's Ana J. Brown."], {"Ana", "Brown"}),
        (["你好，我叫王小明。"], {"王小明"}),
        (["I'm Canadian. It's Monday, and I am Gold.", "Hi, this is Polar Airlines."], set()),
        (["Who is my provider?", "It's Zappit."], set()),
    ],
)
def test_names_are_found_by_their_cues(turns, names):
    assert personal_names(talk(*turns)) == names


def test_a_speaker_is_a_person_unless_the_name_is_a_role():
    assert personal_names(talk("Hi", name="Mark")) == {"Mark"}
    assert personal_names(talk("Hi", name="Project Manager")) == set()
    assert personal_names(talk("Hi", name="User")) == set()


def test_names_in_tool_results_count():
    record = Message("t", "tool", '{"name": {"first_name": "Mia", "last_name": "Li"}}')
    assert personal_names(Conversation("c", "u", [record])) == {"Mia", "Li"}


@pytest.mark.parametrize(
    "code",
    ["a.b@mail.example", "ZFA04Y", "KB-51793", "mia_li_3668", "+44 20 7946 0958", "(614) 555-0142"],
)
def test_identifiers_are_found_whole(code):
    assert identifiers(f"Use {code}, please.") == [code]


def test_amounts_dates_and_measures_are_not_identifiers():
    text = "On 2025-03-04, 90 of 1,200 paid $45.50 or 20000 for 500mg in 2019-2021, 3rd, 100-day."
    assert identifiers(text) == []


def test_scrub_keeps_an_ordinary_word_that_is_also_a_name():
    text = "Bill paid the bill for ana's order AB-12345."
    assert scrub(text, {"Bill", "Ana"}) == "… paid the bill for …'s order …."
