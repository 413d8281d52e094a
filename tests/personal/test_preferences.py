import pytest

from tests.personal.support import Known, said, talk


def preferences(known):
    return [each for each in known.find(kind="preference") if "premises" not in each.data]


@pytest.mark.parametrize(
    ("message", "polarity", "scope"),
    [
        ("I love Georgian food.", "like", None),
        ("For papers I prefer a formal tone.", "like", "for papers"),
        ("In the kitchen I use ounces.", "like", "in the kitchen"),
        ("Karaoke is my idea of hell.", "dislike", None),
        ("Never book me a red-eye.", "dislike", None),
        ("I used to love skiing but I can't face it any more.", "dislike", None),
    ],
)
def test_a_stated_taste_has_a_polarity_and_a_scope(message, polarity, scope):
    [taste] = preferences(said(message))
    assert (taste.data["polarity"], taste.data["scope"]) == (polarity, scope)
    assert taste.data["boundary"] is message.startswith("Never")


@pytest.mark.parametrize(
    "message",
    [
        "I'd like to book a flight to Riga.",
        "My uncle never learned to swim.",
        "I take atorvastatin for cholesterol.",
        "Oh great, another meeting, just what I love.",
    ],
)
def test_a_wish_a_fact_or_irony_is_no_taste(message):
    assert preferences(said(message)) == []


def test_tastes_with_different_scopes_stand_together():
    known = Known(
        talk("2025-01-01", "For papers I prefer a formal tone."),
        talk("2025-02-01", "For birthday cards I prefer a silly tone."),
    )
    assert len(preferences(known)) == 2


def test_a_reversed_taste_is_superseded():
    known = Known(talk("2025-01-01", "I love olives."), talk("2025-06-01", "I hate olives now."))
    assert known.one("olives", kind="preference").data["polarity"] == "dislike"
    assert known.one("olives", kind="preference", status="superseded").data["polarity"] == "like"


def orders(*messages):
    return Known(*(talk(f"2025-0{n}-01", text, "Ordered.") for n, text in enumerate(messages, 1)))


def test_a_choice_in_three_conversations_is_a_habit():
    messages = (
        "Order me an iced chai latte.",
        "iced chai latte please",
        "Get me an iced chai latte.",
    )
    assert preferences(orders(*messages[:2])) == []
    [habit] = preferences(orders(*messages))
    assert (habit.data["value"], habit.data["support"]) == ("iced chai latte", 3)


def test_a_record_with_a_code_is_no_habit():
    assert preferences(orders(*["Let's go ahead with train TGV4417."] * 3)) == []


def test_choices_for_somebody_else_are_no_habit():
    messages = [f"Order an iced chai latte for my {who}." for who in ("niece", "boss", "niece")]
    assert preferences(orders(*messages)) == []


def test_choices_against_a_taste_weaken_it_and_then_end_it():
    dislike, order = "I don't like oat milk.", "Order me a latte with oat milk."
    firm = orders(dislike).one("oat milk", kind="preference")
    weakened = orders(dislike, order).one("oat milk", kind="preference")
    assert weakened.data["importance"] < firm.data["importance"]
    assert orders(dislike, order, order, order).one("like", kind="preference", status="superseded")
