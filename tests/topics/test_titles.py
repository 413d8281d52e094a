import pytest

from distill.text.english.title_phrases import title_phrases
from distill.text.english.titles import subjects_of, title_of


def title(texts, phrases=2, taken=()):
    return title_of(subjects_of(list(enumerate(texts))), len(texts), phrases, taken)


@pytest.mark.parametrize(
    ("text", "phrase", "garbled"),
    [
        ("I work the shelter's front desk an hour a week.", "front desk", "desk an hour"),
        ("How do I renew my permit?", "renewing the permit", "renew"),
        ("My kettle still doesn't boil.", "kettle not boiling", "kettle boiling"),
        ("Does my voucher work abroad?", "voucher", "voucher work"),
        ("Is there a fee for late returns?", "fee for late returns", "fee for"),
        ("We rent a two bedroom cottage.", "cottage", "rent"),
    ],
)
def test_phrases_are_whole(text, phrase, garbled):
    assert phrase in title_phrases(text) and garbled not in title_phrases(text)


def test_a_title_names_what_most_texts_hold():
    texts = ["The night shift was long.", "I swapped a night shift.", "Who has the night shift?"]
    assert title([*texts, "Ask whoever is on call."]) == "Night shift"


def test_a_title_that_is_taken_says_more():
    texts = ["The ferry is full.", "I missed the ferry.", "Is the ferry near the harbour?"]
    assert (title(texts), title(texts, taken={"Ferry"})) == ("Ferry", "Ferry and harbour")


def test_a_second_phrase_is_added_where_one_covers_too_few():
    texts = ["I sold the kayak.", "The kayak is red.", "I like the violin.", "The violin is old."]
    assert title([*texts, "Hello there."]) == "Kayak and violin"


def test_another_language_is_titled_by_its_recurring_words():
    assert "酒店" in title(["我想预订酒店。", "这家酒店很贵。", "酒店在哪里？"])
