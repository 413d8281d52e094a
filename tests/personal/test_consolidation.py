import pytest

from benchmarks.consolidation import measure
from tests.personal.support import Known, talk


def in_turn(*messages):
    return Known(*(talk(f"2025-0{n}-01", text) for n, text in enumerate(messages, 1)))


def test_a_paraphrase_adds_evidence_to_one_card():
    card = in_turn("I live in Tampere.", "I'm based in Tampere.").one("Tampere")
    assert len(card.sources) == 2


@pytest.mark.parametrize(
    ("before", "after", "old", "new"),
    [
        ("I live in Tampere.", "I live in Oulu now.", "Tampere", "Oulu"),
        ("I work at Kestrel Print.", "I left Kestrel and now work at Nuvo.", "Print", "Nuvo"),
        ("I take 10 mg of lisinopril.", "My lisinopril dose is now 20 mg.", "10 mg", "20 mg"),
        ("My rent is $900 a month.", "My rent went up to $980.", "$900", "$980"),
        ("My mobile is 202-555-0111.", "My new number is 202-555-0190.", "0111", "0190"),
        ("I drive a Seat Ibiza.", "I traded the Ibiza for a Kia Ceed.", "Seat", "Ceed"),
    ],
)
def test_a_change_supersedes_and_history_stays(before, after, old, new):
    known = in_turn(before, after)
    replaced, current = known.one(old, status="superseded"), known.one(new)
    assert replaced.valid_to == current.valid_from > replaced.valid_from
    assert replaced.data["superseded_by"] == current.id


@pytest.mark.parametrize(
    "messages",
    [
        ("I drive a Seat Ibiza.", "I just bought a Kia Ceed."),
        ("I'm learning the cello.", "I'm learning Finnish now."),
        ("My son Arlo is 9.", "My son Jude is 4."),
        ("I take 10 mg of lisinopril.", "I now take 20 mg of omeprazole."),
        ("My home phone is 202-555-0111.", "My work phone is 202-555-0190."),
        ("My loan balance is $4,000.", "I bought a new laptop for $900."),
        ("I work at Kestrel Print.", "I also work as a lifeguard at Aqua Park on Sundays."),
    ],
)
def test_what_can_be_true_together_is_kept(messages):
    assert [each.status for each in in_turn(*messages).memories] == ["active", "active"]


def test_a_late_mention_of_the_past_does_not_bring_it_back():
    known = in_turn("I live in Tampere.", "I live in Oulu now.", "I used to live in Tampere.")
    assert known.one("Oulu")
    assert not known.find("lives in Tampere")


def test_moving_back_is_a_new_card():
    known = in_turn("I live in Tampere.", "I live in Oulu now.", "I live in Tampere.")
    assert known.one("Tampere").valid_from.month == 3
    assert known.one("Oulu", status="superseded")


def test_a_conflict_that_time_cannot_settle_is_kept_and_flagged():
    known = in_turn("My date of birth is 4 June 1980.", "My date of birth is 9 May 1982.")
    first, second = known.one("1980"), known.one("1982")
    assert (first.data["conflicts"], second.data["conflicts"]) == ([second.id], [first.id])


def test_undated_conversations_supersede_nothing():
    known = Known(talk(None, "I live in Tampere."), talk(None, "These days I live in Oulu."))
    assert known.one("Tampere").data["conflicts"] == [known.one("Oulu").id]


def test_forget_that_removes_the_memory_and_its_history():
    known = in_turn("I live in Oulu. My salary is 48,000.", "Forget what I said about my salary.")
    assert not known.mentions("48,000")
    assert known.one("Oulu")


def test_a_long_history_is_not_compared_pair_by_pair():
    figures = measure(110)
    assert figures["pairs_judged"] <= 4 * figures["conversations"]
    assert (figures["active_homes"], figures["active_doses"]) == (1, 1)
    assert figures["active_purchases"] == figures["purchases"]
