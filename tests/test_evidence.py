import pytest

from distill.steps.evidence import unsupported_figures
from distill.text.quotes import find_quote
from distill.text.sentences import sentences
from distill.wording import printable


def test_a_quote_is_restored_to_the_messages_own_characters():
    assert find_quote("i don't  eat fish", "Well, I don’t eat\nfish.") == (6, 22)
    assert find_quote("I eat fish", "I don't eat fish.") is None


@pytest.mark.parametrize(
    ("claim", "evidence", "unsupported"),
    [
        ("It cost $1200.", "It was $1,200.00 in all", []),
        ("Due on the 3rd.", "due 03 May", []),
        ("Ticket AB123.", "ticket ab123, thanks", []),
        ("It cost 200.", "It was 1,200", ["200"]),
        ("Ticket AB124.", "ticket AB123", ["AB124"]),
        ("It weighs 2.5 kg.", "2 bags and 5 boxes", ["2.5"]),
    ],
)
def test_figures_need_evidence(claim, evidence, unsupported):
    assert unsupported_figures(claim, [evidence]) == unsupported


def test_sentences_are_not_cut_at_titles_or_decimals():
    text = "Dr. Oke charged 2.50 euros. Too much!\n好的。谢谢"
    assert sentences(text) == ["Dr. Oke charged 2.50 euros.", "Too much!", "好的。", "谢谢"]


def test_text_cannot_steer_a_terminal():
    assert printable("a\x1b[2J\rb\n") == "a\ufffd[2J\ufffdb\n"
