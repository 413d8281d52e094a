from tests.personal.support import Known, said, talk

OLD = talk(
    "2015-01-01",
    "I'm allergic to walnuts. I love jigsaw puzzles. We went kayaking on Lake Bled.",
    "Noted.",
    "Remember that my bike lock is in the blue shed.",
)
RECENT = talk("2021-01-01", "I love Baltic folk music.")


def test_tastes_fade_but_an_allergy_and_what_was_to_be_remembered_do_not():
    resident = " ".join(each.text for each in Known(OLD, RECENT).memories if each.data["resident"])
    assert all(word in resident for word in ("walnuts", "blue shed", "Baltic"))
    assert "jigsaw" not in resident


def test_ages_are_counted_from_the_latest_message_and_not_the_clock():
    taste = Known(OLD).one("jigsaw", kind="preference")
    assert (taste.data["age_days"], taste.data["resident"]) == (0, True)


def test_trivia_expires_only_by_a_setting():
    assert Known(OLD, RECENT).mentions("kayaking")
    known = Known(OLD, RECENT, expire_trivia_days=365)
    assert not known.mentions("kayaking")
    assert known.mentions("walnuts")
    assert known.results["cards"].dropped["trivia_expired"] == 1


def test_having_no_allergy_is_no_boundary():
    assert not said("I'm not allergic to penicillin.").one("penicillin").data["boundary"]
