from datetime import date, timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from distill.text.dates import periods_asked_for, resolve_dates, resolve_foreign, with_dates

WEDNESDAY = date(2025, 3, 12)


def labels(text, today=WEDNESDAY):
    return [each.period.label for each in resolve_dates(text, today)]


CERTAIN = [
    ("The user flies next Friday.", "2025-03-14"),
    ("The user fell last Tues.", "2025-03-11"),
    ("The user fell on Monday.", "2025-03-10"),
    ("The user flies on Monday.", "2025-03-17"),
    ("I've got a scan on Monday.", "2025-03-17"),
    ("I have been ill since Monday.", "2025-03-10"),
    ("The user starts a week on Monday.", "2025-03-24"),
    ("A fortnight today I sit the exam.", "2025-03-26"),
    ("We sail a week tomorrow.", "2025-03-20"),
    ("We sail ten days from now.", "2025-03-22"),
    ("I quit four weeks ago.", "2025-02-12"),
    ("I quit twenty five days ago.", "2025-02-15"),
    ("I quit a year and a half ago.", "2023-09"),
    ("The user fell the day before yesterday.", "2025-03-10"),
    ("The user's exam is in two weeks.", "2025-03-26"),
    ("The user's lease ends at the end of next month.", "2025-04-30"),
    ("The user adopted a cat last month.", "2025-02"),
    ("I moved to Leeds last April.", "2024-04"),
    ("I moved last March.", "2024-03"),
    ("I moved last January.", "2025-01"),
    ("I retire next March.", "2026-03"),
    ("The user will sail from 3 to 9 January.", "2026-01-03 to 2026-01-09"),
    ("The user married on 4 October.", "2024-10-04"),
    ("The user booked a room in Oslo on 4 October.", "2025-10-04"),
    ('The user asked: "Book me a room on 4 October".', "2025-10-04"),
    ("The user would like to come back 24 October.", "2025-10-24"),
    ("I've paid the deposit for the hall on 20 May.", "2025-05-20"),
    ("The charge on 3 March is wrong.", "2025-03-03"),
    ("On Friday Noa flies home.", "2025-03-14"),
    ("In January Noa moved.", "2025-01"),
    ("We are moving on 3 January.", "2026-01-03"),
    ("The hall is booked for 3 January.", "2026-01-03"),
    ("The vet comes Tuesday the 18th.", "2025-03-18"),
    ("The user was born on 23/04/1980.", "1980-04-23"),
]


@pytest.mark.parametrize(("text", "label"), CERTAIN)
def test_a_card_and_a_query_resolve_a_date_alike(text, label):
    assert labels(text) == [label]
    assert label in [period.label for period in periods_asked_for(text, WEDNESDAY)]


@pytest.mark.parametrize(
    "text",
    [
        "The user was born on 03/04/1980.",
        "The user flies on 31 February.",
        "The user swims every Friday.",
        "We camp in August each year.",
        "I train twice a week on Monday.",
        "I work on Monday and Thursday nights.",
        "I work Monday to Friday.",
        "I teach on Saturday mornings.",
        "I work at USA Today.",
        "I bought it on Black Friday.",
        "Cyber Monday is when I shop.",
        "i bought it on black friday",
        "I read the Sunday Times.",
        "I never miss Saturday Night Live.",
        "I am in April Okafor's class.",
        "Rents are mad in today's market.",
        "It is my last week at the bank.",
        "The user finished it in two days.",
        "I have not slept in two days.",
        "I left two or three weeks ago.",
        "I paid the deposit for the hall on 20 May.",
        "I am writing about the fee on 3 January.",
        "My question is about the fee on 3 January.",
    ],
)
def test_a_date_that_is_not_certain_stays_as_it_was_said(text):
    assert labels(text) == []


def test_each_clause_has_its_own_tense():
    assert labels("I fell on Monday and I see a doctor on Friday.") == ["2025-03-10", "2025-03-14"]


def test_a_date_is_added_beside_its_words_once():
    text = "Tomorrow the user pays for 3 May, not 2025-06-01."
    dated = with_dates(text, resolve_dates(text, WEDNESDAY))
    assert dated == "Tomorrow (2025-03-13) the user pays for 3 May (2025-05-03), not 2025-06-01."
    assert with_dates(dated, resolve_dates(dated, WEDNESDAY)) == dated


def test_an_undated_message_resolves_only_full_dates():
    assert labels("tomorrow, or 3 May 2026", None) == ["2026-05-03"]


def test_date_words_of_other_languages_are_resolved():
    text = "Ana fliegt übermorgen nach Wien."
    dated = with_dates(text, resolve_foreign("übermorgen", text, WEDNESDAY))
    assert dated == "Ana fliegt übermorgen (2025-03-14) nach Wien."


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.dates(date(1990, 1, 1), date(2090, 1, 1)))
def test_last_and_next_lie_on_their_own_side_of_today(today):
    def period(text):
        return resolve_dates(text, today)[0].period

    friday = period("next Friday").first
    assert friday.weekday() == 4 and today < friday <= today + timedelta(7)
    assert today - timedelta(366) < period("last April").last < today < period("next April").first
