import pytest

from distill.text.amounts import find_quantities, read_number, unit_in


@pytest.mark.parametrize("money", ["£20", "£ 20", "20 quid", "20 GBP", "£20 pounds"])
def test_sterling_is_money_and_never_a_weight(money):
    assert read_number(money, "kilograms") is None
    assert read_number(money, "dollars") is None
    assert read_number(money, unit_in("Price in £")) == 20
    assert read_number(money, "pounds") == 20


def test_the_word_pounds_is_a_weight_or_money_as_the_question_has_it():
    assert read_number("20 pounds", "kilograms") == 9.07
    assert read_number("20 pounds", "sterling") == 20


def test_an_amount_has_its_unit_and_span():
    text = "It cost $1,200.50 a fortnight ago, for a couple of hours."
    assert [(q.amount, q.unit, text[q.start : q.end]) for q in find_quantities(text)] == [
        (1200.5, "dollars", "$1,200.50"),
        (1, "fortnights", "a fortnight"),
        (2, "hours", "a couple of hours"),
    ]
