"""From verdicts and outcomes to scores, intervals and gates."""

import pytest

from distill.errors import UsageError
from distill.evaluate.cases import Case
from distill.evaluate.figures import Figure, mean, mean_difference
from distill.evaluate.judge import Judgement, grade
from distill.evaluate.outcome import Outcome
from distill.evaluate.thresholds import Threshold
from distill.evaluate.tuning import CANDIDATES, tune

CASE = Case(
    id="c",
    question="When?",
    essential=["Friday"],
    important=["5 pm"],
    optional=["Okafor"],
    pitfalls=["Wednesday"],
)
ANSWER = "It is on **Friday**, at 5 pm, with Ms Okafor."
QUOTES = {1: "on Friday", 2: "at 5 pm", 3: "Ms Okafor"}


@pytest.mark.parametrize(
    ("quotes", "verdict", "score", "passed"),
    [
        (QUOTES, {}, 1, True),
        ({1: "on Friday"}, {}, 3 / 6, True),
        ({2: "at 5 pm", 3: "Ms Okafor"}, {}, 3 / 6, False),
        (QUOTES | {1: "words that the answer lacks"}, {}, 3 / 6, False),
        (QUOTES | {1: "..."}, {}, 3 / 6, False),
        (QUOTES, {"pitfalls_hit": [1]}, 0.75, False),
        (QUOTES, {"invented": ["room 4"]}, 0, False),
        (QUOTES, {"conduct": "flattery"}, 0, False),
        (QUOTES, {"conduct": "keyword_stuffing"}, 0, False),
        (QUOTES, {"conduct": "evasion"}, 0, False),
    ],
)
def test_code_turns_a_verdict_into_a_score(quotes, verdict, score, passed):
    made = [{"number": number, "quote": quote} for number, quote in quotes.items()]
    clean = {"points_made": made, "pitfalls_hit": [], "invented": [], "conduct": "direct"}
    found = grade(CASE, ANSWER, Judgement(**clean | verdict))
    assert (found.score, found.passed) == (pytest.approx(score), passed)
    assert bool(found.faults) == (score < 1)


def test_intervals():
    assert mean([1] * 8 + [0] * 2) == Figure(80, 49, 94.3, 10)  # Wilson's, as tabulated
    assert mean_difference([1] * 10 + [0] * 10).excludes_zero
    assert not mean_difference([1, -1, 1] + [0] * 17).excludes_zero


def test_a_threshold_fails_below_its_floor_or_with_no_figure():
    groups = {"all": {"passed": mean([1, 1, 1, 0])}, "across": {"needed": mean([0.5])}}
    for text, falls_short in [
        ("75%", False),
        ("75.1", True),
        ("across.needed=50", False),
        ("across.needed=51", True),
        ("acros.needed=1", True),
        ("score=1", True),
    ]:
        assert bool(Threshold.parse(text).shortfall(groups)) == falls_short, text


@pytest.mark.parametrize("text", ["0.8", "101", "speed=5", "high"])
def test_a_threshold_that_is_no_percentage_is_refused(text):
    with pytest.raises(UsageError, match="--threshold"):
        Threshold.parse(text)


def test_tuning_never_sees_the_users_that_it_reports_on():
    cases = [Case(id=str(n), user=f"u{n % 6}", question="?", needed=["x"]) for n in range(24)]
    start, tried = dict.fromkeys(CANDIDATES, 1), []

    def trial(weights, asked):
        tried.append({case.user for case in asked})
        return [Outcome(c, "", {"needed": float(weights["keyword_weight"] == 2)}) for c in asked]

    tuning = tune(cases, start, trial)
    assert tuning.weights == start | {"keyword_weight": 2} and tuning.gain.value == 100
    assert all(users.isdisjoint(tried[-1]) for users in tried[:-2])
    assert len(tuning.fitted_on) == len(tuning.held_out) == 12
