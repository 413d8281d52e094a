"""Other languages, safe wording and themes, with the fine-tuned model."""

import pytest

from distill.text.english.clauses import hangs_on_another, start_of_clause
from tests.personal.support import Known, said, talk


@pytest.mark.parametrize(
    ("fact", "question"),
    [
        ("Soy alérgica a las avellanas.", "¿Cuál es la capital de Mongolia?"),
        ("Ich bin allergisch gegen Haselnüsse.", "Was ist die Hauptstadt der Mongolei?"),
        ("Je suis allergique aux noisettes.", "Quelle est la capitale de la Mongolie ?"),
        ("我对榛子过敏。", "蒙古的首都是哪里？"),
    ],
)
def test_another_language_is_quoted_and_filed(fact, question):
    [card] = said(f"{fact} {question}").memories
    assert card.text == f'The user said: "{fact.rstrip(".。")}".'
    assert (card.data["subcategory"], card.sources[0].quote) == ("allergy", fact.rstrip(".。"))


def test_a_mixed_chat_is_read_message_by_message():
    known = said("I work as a welder in the docks.", "Noted.", "Tengo una hija que se llama Iria.")
    assert known.one("The user works as a welder") and known.one('said: "Tengo una hija')


@pytest.mark.parametrize("words", ["I have type I diabetes", "I work at a salt mine"])
def test_what_a_retelling_would_garble_is_quoted(words):
    assert said(f"{words}.").one(words).text == f'The user said: "{words}".'


def test_an_assistants_advice_gives_no_card():
    advice = "1. **Check your inbox**: Answer your landlord by April 9.\n- 7:00 AM: Plan your day."
    assert said("How do I get organised?", advice).memories == []


def test_a_disproved_allergy_ends_the_old_card():
    known = Known(
        talk("2025-01-01", "I am allergic to penicillin."),
        talk("2025-05-01", "I am not allergic to penicillin."),
    )
    assert known.one("is allergic", status="superseded") and known.one("is not allergic")


TASTES = ["I love steamed dumplings.", "I really like lentil soup.", "I hate raw celery."]


def themes(*messages):
    known = Known(*(talk(f"2025-0{n}-01", text) for n, text in enumerate(messages, 1)))
    return known, [each for each in known.find(kind="preference") if "premises" in each.data]


def test_tastes_of_one_area_make_a_theme_that_names_them():
    known, [theme] = themes(*TASTES, "I love bebop jazz.")
    assert theme.text == (
        "In food and drink, the user likes steamed dumplings and lentil soup, "
        "and dislikes raw celery."
    )
    assert (theme.data["scope"], theme.data["support"]) == ("food and drink", 3)
    stated = {each.id for each in known.memories if each is not theme and "jazz" not in each.text}
    assert set(theme.data["premises"]) == stated


def test_a_theme_keeps_its_id_as_it_grows_and_needs_two_conversations():
    assert themes(*TASTES[:2])[1][0].id == themes(*TASTES)[1][0].id
    assert themes(" ".join(TASTES))[1] == []


def test_a_quoted_plan_is_dated_by_its_own_tense():
    card = said("We are moving to Lund on 3 October.").one('said: "We are moving')
    assert card.data["dates"] == ["2025-10-03"]


def test_namesakes_keep_their_own_homes():
    known = Known(
        talk("2025-01-01", "My cousin Jo lives in Hull."),
        talk("2025-02-01", "My dentist Jo lives in Bath."),
    )
    assert known.one("Hull") and known.one("Bath")


def test_an_ending_closes_only_the_thing_that_it_names():
    known = Known(
        talk("2025-01-01", "I have a Deezer subscription."),
        talk("2025-02-01", "I have a Dropbox subscription."),
        talk("2025-03-01", "I cancelled Deezer."),
    )
    assert known.one("has a Deezer", status="superseded") and known.one("Dropbox")


def test_a_diet_in_other_words_is_one_card():
    told = ("I'm vegan.", "been vegan since school", "I follow a vegan diet.")
    known = Known(*(talk(f"2025-0{n}-01", text) for n, text in enumerate(told, 1)))
    assert len(known.one("vegan").sources) == 3


def test_a_search_term_is_no_card_but_the_users_own_detail_is():
    assert said("Find me a hotel.", "Which city are you travelling to?", "Riga").memories == []
    assert said("Fill in this form.", "What is your postcode?", "LS6 2AB").one("LS6 2AB")


def test_a_relative_clause_is_no_card_without_the_person_whom_it_is_about():
    known = said("Should I share a studio with Odile, whom I met at the Lyon Print Fair in 2018?")
    assert all("Odile" in each.text for each in known.memories)
    left = "Last week, I had lunch with Odile, "
    assert start_of_clause(left, "whom I met in Lyon") == "I had lunch with Odile, "
    assert hangs_on_another("whom I met in Lyon")


def test_the_cells_of_a_list_of_options_are_no_cards():
    options = "\n".join(
        f"{n}. Train: TGV{n}417\n   - Fare: ${n}9\n   - Departs: {n + 6}:15 AM" for n in (1, 2, 3)
    )
    known = said("Which trains go to Nantes?", f"Your customer number is KX48213.\n{options}")
    assert known.one("KX48213")
    assert not any("TGV" in each.text or "$" in each.text for each in known.memories)
