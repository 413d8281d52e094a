"""A claim's edges and its quote, from given odds. No model runs here."""

import itertools
import math

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from distill.analysts.local.read_cards.edges import (
    COST_OF_A_SECOND_SENTENCE,
    Joint,
    WordOdds,
    likeliest_claims,
)
from distill.analysts.local.read_cards.marking import Mark
from distill.analysts.local.read_cards.widening import widened
from distill.text.english.clauses import points_elsewhere
from distill.text.stretch import Span

SHARE = st.floats(0.01, 0.49)
WORDS = st.lists(st.builds(WordOdds, st.sampled_from(Joint), SHARE, SHARE), max_size=6)


def score(words, tags):
    total = 0.0
    for word, tag, before in zip(words, tags, "O" + "".join(tags), strict=False):
        if tag == "I" and before == "O":
            return -math.inf
        odds = {"B": word.begins, "I": word.inside, "O": 1 - word.begins - word.inside}[tag]
        total += math.log(odds) - word.joint.value * (tag == "B" or (tag == "O" != before))
        total -= COST_OF_A_SECOND_SENTENCE * (tag == "I" and word.joint is Joint.SENTENCE)
    return total


@settings(derandomize=True, max_examples=100, deadline=None)
@given(WORDS)
def test_no_other_marking_is_likelier(words):
    tags = ["O"] * len(words)
    for claim in likeliest_claims(words, least_worth=0.5):
        tags[claim.start : claim.stop] = "B" + "I" * (len(claim) - 1)
    best = max(score(words, each) for each in itertools.product("BIO", repeat=len(words)))
    assert score(words, tags) == pytest.approx(best)


def quotes(text, *marked):
    spans = [Span(text.index(each), text.index(each) + len(each)) for each in marked]
    marks = [
        Mark(text[slice(*s)], s, 0.9, {"context": {"alone": 1}, "kind": {"fact": 1}}, {})
        for s in spans
    ]
    found = list(widened(marks, text))
    assert all(text[slice(*each.span)] == each.quote for each in found)
    return [each.quote for each in found]


@pytest.mark.parametrize(
    ("text", "marked", "quote"),
    [
        ("Well, I don't think I have asthma.", "I have asthma", "I don't think I have asthma"),
        ("If it sells, I retire in May.", "I retire in May", "If it sells, I retire in May"),
        ("I move in May unless it rains.", "I move in May", "I move in May unless it rains"),
        ("I own a kayak. It is red. Tips?", "It is red", "I own a kayak. It is red"),
        ("My name is Ola and how are you?", "My name is Ola and", "My name is Ola"),
        ("Had he asked I'd be in Rome.", "I'd be in Rome", "Had he asked I'd be in Rome"),
        ("I hate quizzes and card tricks.", "I hate quizzes", "I hate quizzes and card tricks"),
        ("I'm a vet and want a study plan.", "I'm a vet", "I'm a vet"),
        ("I loved Tron: Legacy, any more?", "I loved Tron", "I loved Tron: Legacy"),
        ("I take these: zinc and iron.", "I take these", "I take these: zinc and iron"),
        ("my pin is 4410 remember it", "my pin is 4410", "my pin is 4410"),
        ("what tyres fit my vespa", "my vespa", "my vespa"),
        ("I've heard that jazz is dull.", "jazz is dull", "I've heard that jazz is dull"),
        ("I keep bees, so tell me if that's safe.", "I keep bees", "I keep bees"),
    ],
)
def test_a_quote_is_made_whole(text, marked, quote):
    assert quotes(text, marked) == [quote]


def test_both_branches_of_a_plan_are_one_claim():
    text = "I'll sail if it is calm, and else I'll fly."
    assert quotes(text, "I'll sail if it is calm", "I'll fly") == [text[:-1]]


def test_a_pronoun_points_elsewhere_only_before_any_noun():
    assert points_elsewhere("I signed it on Monday")
    assert not points_elsewhere("I got the lease and signed it on Monday")
