"""Judging and reviewing by a chat model, and the checks on what it writes."""

from collections import Counter

import pytest

from distill.analysts.jobs.review_runs import Review
from distill.config.strategies import StrategySettings
from distill.steps.strategies.reading.digest import digest
from distill.steps.strategies.reading.exchanges import exchanges_of
from distill.steps.strategies.reading.review import Attempt, checked_lessons
from tests.mock_openai import MockOpenAI
from tests.strategies.runs import USERS, run
from tests.support import distil, only_steps

REFILL = ("refillRx", {"rx": "RX8801", "branch": "Leeds"}, "refilled")
LESSON = {
    "polarity": "do",
    "title": "Ask which branch is nearest",
    "when": "When a refill names no branch",
    "advice": "Ask for the branch before calling refillRx.",
    "tools": ["refillRx"],
    "attempt": 1,
    "message": 2,
}


def chat_run(folder, runs, answers):
    with MockOpenAI() as server:
        server.answers |= answers
        settings = server.settings() + "[strategies]\njudge = true\n" + only_steps("strategies")
        _, snapshot = distil(folder, [each.to_native() for each in runs], settings)
    return snapshot.memories(kinds=["strategy"]), server.chats


def test_the_model_judges_only_unrecorded_runs_and_agreed_lessons_are_shared(tmp_path):
    runs = [run(user, REFILL, outcome=None, ask=f"Refill it for user-{user}") for user in USERS]
    runs.append(run("ed", REFILL, ask="Refill it for user-ed"))

    def judge(payload):
        return {"reason": "It was refilled.", "chance": 55 if "user-di" in str(payload) else 90}

    answers = {"judge_run": judge, "review_runs": lambda payload: {"lessons": [LESSON]}}
    [strategy], chats = chat_run(tmp_path, runs, answers)
    assert strategy.text == (
        "Ask which branch is nearest. When a refill names no branch: "
        "ask for the branch before calling refillRx."
    )
    assert strategy.data["judged_by"] == {"analyst": 3, "nobody": 1, "outcome": 1}
    assert Counter(name for each in chats for name, _ in each.jobs)["judge_run"] == 4
    assert all(str(each.data).count("user-") == 1 for each in chats)


def test_a_lesson_on_an_error_explains_its_warning(tmp_path):
    runs = [run(user, ("refillRx", {}, "Error: no branch was chosen")) for user in USERS]
    answers = {"review_runs": lambda payload: {"lessons": [LESSON | {"message": 3}]}}
    [warning], _ = chat_run(tmp_path, runs, answers)
    assert warning.data["error"] == "no branch was chosen"
    assert warning.data["advice"] == "ask for the branch before calling refillRx."


@pytest.mark.parametrize(
    ("change", "fault"),
    [
        ({"message": 99}, "lesson_cites_no_message"),
        ({"attempt": 0}, "lesson_cites_no_message"),
        ({"tools": ["wipe_all"]}, "lesson_names_unused_tool"),
        ({"advice": " "}, "lesson_empty_or_long"),
        ({"advice": "Charge 30 dollars."}, "lesson_not_general"),
        ({"advice": "Send it to Leeds."}, "lesson_not_general"),
        ({"advice": "Ask Amara first."}, "lesson_not_general"),
        ({"tools": ["transfer_to_human"]}, "lesson_advises_hand_over"),
        ({"polarity": "avoid"}, "lesson_against_outcome"),
    ],
)
def test_a_lesson_that_fails_a_check_is_dropped_and_counted(change, fault):
    conversation = run("ana", REFILL, ("transfer_to_human", {}, "ok"))
    exchanges, names, dropped = exchanges_of(conversation), {"Amara"}, Counter()
    digested = digest(conversation, exchanges, names, StrategySettings())
    attempts = [Attempt(digested, conversation, exchanges, names)]
    kept = list(checked_lessons(attempts, Review(lessons=[LESSON | change, LESSON]), dropped))
    assert (len(kept), dropped) == (1, {fault: 1})
