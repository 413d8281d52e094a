"""Corrections find their cards after the reader has begun to quote other words."""

import pytest

from distill.journal import Entry
from tests.personal.scripted import claim, known, taste, told

MESSAGE = "Hello. Well, I live in Leeds and I keep bees. I hate jazz."
HOME = claim("The user lives in Leeds.", "home.residence", quote="Well, I live in Leeds")
BEES = claim("The user keeps bees.", quote="I keep bees")
JAZZ = taste("The user hates jazz.", "jazz", "dislike", quote="I hate jazz")
BATH = {"text": "The user lives in Bath.", "value": "Bath"}
targets = pytest.mark.parametrize("has_anchor", [True, False], ids=["anchor", "id_only"])


def read(*claims, **options):
    return known(told("2025-01-01", *claims, message=MESSAGE), **options)


def entry(old, has_anchor, value=None):
    [memory] = read(old).memories
    target = {"memory": memory.id} | (memory.data["anchor"] if has_anchor else {})
    return Entry("correct" if value else "retract", "ada", target, value or {})


def quoting(old, quote):
    return old.model_copy(update={"quote": quote})


def texts(found):
    return sorted(each.text for each in found.memories)


@targets
@pytest.mark.parametrize("quote", ["I live in Leeds", "Hello. Well, I live in Leeds", "live in L"])
def test_a_correction_follows_its_card_which_keeps_its_id(has_anchor, quote):
    correction = entry(HOME, has_anchor, BATH)
    found = read(quoting(HOME, quote), BEES, journal=[correction])
    assert texts(found) == [BEES.text, BATH["text"]]
    card = found.one("Bath")
    assert (card.id, card.data["subcategory"]) == (correction.target["memory"], "residence")
    assert not found.results["reflection"].dropped


@targets
def test_a_retraction_follows_a_taste_that_is_now_read_as_a_fact(has_anchor):
    fact = claim("The user hates jazz.", quote="hate jazz")
    assert texts(read(BEES, fact, journal=[entry(JAZZ, has_anchor)])) == [BEES.text]


def test_a_retracted_quote_that_has_become_two_claims_loses_both():
    both = quoting(HOME, "Well, I live in Leeds and I keep bees")
    assert texts(read(HOME, BEES, JAZZ, journal=[entry(both, True)])) == [JAZZ.text]


@targets
def test_a_corrected_text_outlasts_its_card_and_takes_no_other(has_anchor):
    correction = entry(HOME, has_anchor, BATH)
    found = read(BEES, journal=[correction])
    assert texts(found) == [BEES.text, BATH["text"]]
    card = found.one("Bath")
    assert (card.id, card.data["asserted_by"]) == (correction.target["memory"], "correction")
    assert card.sources[0].quote.startswith(HOME.quote)
    retraction = Entry("retract", "ada", {"memory": card.id})
    assert texts(read(BEES, journal=[correction, retraction])) == [BEES.text]


@targets
def test_a_retraction_whose_card_is_gone_takes_no_other_and_is_reported(has_anchor):
    found = read(BEES, journal=[entry(HOME, has_anchor)])
    assert texts(found) == [BEES.text]
    assert found.results["reflection"].dropped["correction_unmatched"] == 1


def test_a_correction_does_not_bring_back_what_is_switched_off():
    found = read(HOME, journal=[entry(HOME, True, BATH)], never_keep=["home"])
    assert texts(found) == []


def test_a_corrected_allergy_is_no_longer_a_boundary():
    allergy = claim("The user is allergic to bees.", "health.allergy", "bees", quote="I keep bees")
    denial = entry(allergy, False, {"text": "The user is not allergic to bees."})
    assert not read(allergy, journal=[denial]).one("bees").data["boundary"]


def test_a_habit_is_corrected_in_place():
    choice = taste("The user chose an aisle seat.", "aisle seat", "choice")
    scenes = [told(f"2025-0{n}-01", choice) for n in (1, 2, 3)]
    habit = known(*scenes).one("aisle", kind="preference")
    target = {"memory": habit.id, **habit.data["anchor"]}
    correction = Entry("correct", "ada", target, {"text": "The user likes any seat."})
    [memory] = known(*scenes, journal=[correction]).memories
    assert (memory.id, memory.text) == (habit.id, "The user likes any seat.")
