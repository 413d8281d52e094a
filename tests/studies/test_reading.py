import pytest

from distill.analysts.jobs.match_values import MatchValues
from distill.analysts.jobs.read_case import Line, Question, ReadCase
from distill.analysts.local.analyst import answer_locally
from tests.mock_openai import MockOpenAI
from tests.studies.desk import SETTINGS
from tests.support import chat, distil

PART = Question("part", "Which part of the bike is broken?", ("brakes", "chain", "tyre"))
BREED = Question("breed", "What breed is the dog?")
WEIGHT = Question("weight", "How many kilograms does the bag weigh?", (), True, "kilograms")
WAIVED = Question("outcome", "Was the fee waived?", ("waived", "charged"))
RENTED = Question("outcome", "Was the van rented?", ("rented", "not rented"))
TOWN = Question("town", "Which town is the customer sending the box to?")
SEATS = Question("seats", "How many people need a seat?", (), True)
ASKED = "Please waive my late fee."
MUSEUM = """
[[study]]
name = "museum"
about = "A visitor asks for free entry to the museum"
fields.job = { question = "What is the visitor's occupation?" }
outcome = { question = "Was the visitor let in for free?", values = ["granted", "refused"] }
"""


def read(question, *turns):
    lines = [Line(n + 1, "assistant" if n % 2 else "user", text) for n, text in enumerate(turns)]
    answers = answer_locally(ReadCase("ana", None, (question,), tuple(lines))).answers
    assert all(each.quote in turns[each.message - 1] for each in answers)
    return answers[0].value if answers else None


@pytest.mark.parametrize(
    ("question", "turns", "value"),
    [
        (PART, ["The tyres are fine, it's the chain that snapped."], "chain"),
        (PART, ["It's the brakes. Sorry, I mean the chain."], "chain"),
        (PART, ["I rode my bike over glass and got a puncture."], "tyre"),
        (PART, ["Fix my bike.", "What's wrong?", "No idea, my son was riding it."], None),
        (BREED, ["He's a beagle. My sister brings her spaniel to you."], "beagle"),
        (BREED, ["I'm Dana Whitlock.", "Which breed?", "We never found out."], None),
        (WEIGHT, ["I'm in seat 14, and my bag is twelve kilos."], "12"),
        (WEIGHT, ["My bag weighs 7500 grams."], "7.5"),
        (WAIVED, [ASKED, "I've removed it for you.", "Is the branch open?", "No."], "waived"),
        (
            WAIVED,
            [ASKED, "I can't do that.", "Oh well.", "Of course. Sorry about that."],
            "charged",
        ),
        (WAIVED, [ASKED, "Let me ask my manager and get back to you."], None),
        (WAIVED, [ASKED, "I've forwarded this to our fees team, who will contact you."], None),
        (WAIVED, ["Your colleague said that my fee was waived.", "What is your postcode?"], None),
        (WAIVED, [ASKED, "Sorry, I can't make the review go faster, but you'll hear soon."], None),
        (WAIVED, [ASKED, "Apologies. You can ask for that through our website."], None),
        (
            RENTED,
            ["I need a van.", "I found one for $40. Shall I reserve it?", "No."],
            "not rented",
        ),
        (RENTED, ["A van.", "That failed. Try noon?", "Yes.", "The van is reserved."], "rented"),
        (TOWN, ["I'm sending a box from Leeds to Dover tomorrow."], "Dover"),
        (TOWN, ["Where can I send a box?", "We deliver to Dover."], None),
        (SEATS, ["Seats for two people at 8 pm.", "Sure.", "Make it five people."], "5"),
    ],
)
def test_the_local_analyst_reads_what_finally_holds(question, turns, value):
    assert read(question, *turns) == value


def test_a_self_description_that_two_readings_accept_is_not_in_doubt():
    said = "I'm a veteran. Can I get the Xfinity discount on my internet plan?"
    question = Question("profession", "What is the customer's profession?")
    about = "A customer asks for the Xfinity discount"
    [answer] = answer_locally(ReadCase("ana", about, (question,), (Line(1, "user", said),))).answers
    assert (answer.value, answer.sure) == ("veteran", True)


def test_other_names_are_joined_and_similar_things_are_not():
    values = ("Lyon", "NYC", "New York", "Paris", "armchair", "couch", "sofa")
    groups = answer_locally(MatchValues(None, "What is it?", values)).groups
    assert groups == [["NYC", "New York"], ["couch", "sofa"]]


def test_conversations_become_a_rule_and_unrelated_ones_are_not_read(tmp_path):
    turns = [
        ("I'm a student. Do I get in free?", "You do. Here is your free museum ticket."),
        ("I'm a journalist. Is museum entry free for me?", "Yes, it's on the house."),
        ("I'm a plumber. Can I visit the museum without paying?", "I'm afraid not."),
        ("What time does the museum close on Sundays?", "At five."),
        ("My printer is jammed.", "Open the rear tray."),
    ]
    log = [chat(f"c{n}", f"u{n}", *each) for n, each in enumerate(turns)]
    report, snapshot = distil(tmp_path, log, SETTINGS + MUSEUM)
    assert +report.steps["cases"].dropped == {"unlike_study": 1, "not_a_case": 1}
    [top] = snapshot.search("I am a teacher. Can I get into the museum for free?", k=1)
    assert "Granted when job is journalist or student (2 cases)" in top.text
    assert snapshot.decide("museum", {"job": "teacher"}).outcome is None


def test_what_a_chat_model_makes_up_is_dropped(tmp_path):
    said = "My name is Ines Duarte, a pilot, badge AB123456. My free museum entry was granted."
    answers = [
        ("job", "pilot", "a pilot"),
        ("job", "surgeon", "I am a surgeon"),
        ("job", "Ines Duarte", "Ines Duarte"),
        ("job", "AB123456", "badge AB123456"),
        ("outcome", "granted", "was granted"),
    ]

    def answer(payload):
        name, value, quote = answers[int(payload["messages"][1][-1])]
        found = {"name": name, "value": value, "message": 1, "quote": quote}
        return {"is_case": True, "answers": [found]}

    log = [chat(f"c{n}", f"u{n}", said, f"Go to desk {n}") for n in range(len(answers))]
    with MockOpenAI() as server:
        server.answers["read_case"] = answer
        report, snapshot = distil(tmp_path, log, server.settings() + SETTINGS + MUSEUM)
    assert +report.steps["cases"].dropped == {
        "quote_not_in_message": 1,
        "name_or_identifier": 2,
        "outcome_claimed_by_user": 1,
    }
    statistic, _ = snapshot.memories()
    assert (statistic.data["counts"], statistic.data["unknown"]) == ({"pilot": 1}, 4)
