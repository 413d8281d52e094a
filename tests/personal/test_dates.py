from datetime import date, timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from distill.text.dates import resolve_dates, resolve_phrase
from distill.text.english.grammar import is_past

WEDNESDAY = date(2025, 3, 12)


@pytest.mark.parametrize(
    ("text", "days"),
    [
        ("The user flies next Friday.", ["2025-03-14"]),
        ("The user fell last Tues.", ["2025-03-11"]),
        ("The user fell on Monday.", ["2025-03-10"]),
        ("The user flies on Monday.", ["2025-03-17"]),
        ("The user starts a week on Monday.", ["2025-03-24"]),
        ("The user fell the day before yesterday.", ["2025-03-10"]),
        ("The user's exam is in two weeks.", ["2025-03-26"]),
        ("The user's lease ends at the end of next month.", ["2025-04-30"]),
        ("The user adopted a cat last month.", ["2025-02-01", "2025-02-28"]),
        ("The user sails from 3 to 9 January.", ["2026-01-03", "2026-01-09"]),
        ("The user married on 4 October.", ["2024-10-04"]),
        ("The user booked a room in Oslo on 4 October.", ["2025-10-04"]),
        ('The user asked: "Book me a room on 4 October".', ["2025-10-04"]),
        ("The user would like to come back 24 October.", ["2025-10-24"]),
        ("The user was born on 23/04/1980.", ["1980-04-23"]),
        ("The user was born on 03/04/1980.", []),
        ("The user swims every Friday.", []),
        ("The user finished it in two days.", []),
        ("The user flies on 31 February.", []),
    ],
)
def test_dates_are_resolved_against_the_day_of_the_message(text, days):
    assert resolve_dates(text, WEDNESDAY, is_past(text)).dates == days


def test_a_relative_date_is_replaced_and_a_spelt_one_is_kept():
    dated = resolve_dates("Tomorrow the user pays for 3 May.", WEDNESDAY)
    assert dated.text == "On 2025-03-13 the user pays for 3 May (2025-05-03)."


def test_an_undated_message_resolves_only_full_dates():
    assert resolve_dates("tomorrow, or 3 May 2026", None).dates == ["2026-05-03"]


def test_date_words_of_other_languages_are_resolved():
    assert resolve_phrase("übermorgen", WEDNESDAY, past=False) == "2025-03-14"


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.dates(date(1990, 1, 1), date(2090, 1, 1)))
def test_next_friday_is_a_friday_within_the_coming_week(today):
    day = date.fromisoformat(resolve_dates("next Friday", today).dates[0])
    assert day.weekday() == 4
    assert today < day <= today + timedelta(days=7)
