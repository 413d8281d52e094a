"""The text that an agent is given."""

from pathlib import Path

import pytest

from distill.text.tokens import count_tokens
from tests.serve.library import ANA, publish, talk

OFF_TOPIC = (Path(__file__).parents[2] / "benchmarks" / "off_topic.txt").read_text().splitlines()


@pytest.mark.parametrize("query", ["When is my engineer coming?", "black cats", "我的票 KX-48213"])
def test_a_context_never_passes_its_budget(snapshot, query):
    for budget in (0, 1, 9, 20, 33, 50, 80, 130, 400):
        text = snapshot.context(query, "ana", budget).text
        assert count_tokens(text) <= budget and len(text) <= 5 * budget
    assert text


def test_the_resident_part_is_the_same_for_every_query_of_a_day(snapshot):
    one = snapshot.context("my boiler", "ana", now="2025-06-02T08:00:00Z")
    other = snapshot.context("my trip to Lima", "ana", now="2025-06-02T23:00:00Z")
    assert one.resident == other.resident and one.recalled != other.recalled
    assert one.text.startswith(one.resident) and "welder" in one.resident


def test_a_boundary_comes_before_all_else(snapshot):
    assert snapshot.context("my boiler", "ana", 40).ids == ["card-nuts"]


@pytest.mark.parametrize(("now", "due"), [("06-01", False), ("11-01", True), ("11-21", False)])
def test_what_falls_due_is_resident(snapshot, now, due):
    assert ("parking permit" in snapshot.context("", "ana", now=f"2025-{now}").resident) == due


def test_recent_conversations_get_a_line_by_a_setting(snapshot):
    assert "A limp" not in snapshot.context("", "ana").text
    text = snapshot.tuned(recent_conversations=1).context("", "ana").text
    assert "2025-06-01: A limp" in text and "Boiler" not in text


def test_every_candidate_is_shown_for_an_ambiguous_request(snapshot):
    assert {"card-skoda", "card-leaf"} <= {*snapshot.context("Service my car", "ana", 90).ids}


def test_the_parts_of_an_event_stand_together(snapshot):
    ids = snapshot.context("Cancel my trip to Lima", "ana", 300).ids
    start = ids.index("event-lima")
    assert set(ids[start + 1 : start + 3]) == {"card-flight", "card-hotel"}


def test_an_insight_is_shown_however_much_was_said(tmp_path):
    plans = [f"On day {n} of my trip to Lima I will visit museum number {n}0." for n in range(40)]
    reader = publish(tmp_path, [*ANA, *talk("ana", "plans", "2025-03-02", *plans)])
    assert "insight-visa" in reader.context("Any risk for my trip to Lima?", "ana", 120).ids


def test_an_exact_answer_leaves_other_subjects_out(snapshot):
    text = snapshot.context("What is wrong with my fridge?", "ana").recalled
    assert "rattles" in text and "Skoda" not in text and "cats" not in text


def test_what_has_changed_is_never_passed_off_as_current(snapshot):
    lines = snapshot.context("Do I live in Porto near the river?", "ana").text.splitlines()
    old = [line for line in lines if "Porto" in line]
    assert old and all("(since changed)" in line for line in old)
    assert sum("Ghent" in line for line in lines) == 1


def test_a_fitting_statistic_is_shown_to_a_stranger(snapshot):
    assert snapshot.context("How many cats were black?", "stranger").ids == ["statistic-cats"]


def test_off_topic_questions_get_the_resident_part_alone(snapshot):
    silent = [not snapshot.context(question, "ana").recalled for question in OFF_TOPIC]
    assert sum(silent) >= 0.9 * len(silent)
    assert all(snapshot.tuned(floor=0).context(q, "ana").recalled for q in OFF_TOPIC[:5])


def test_small_talk_recalls_no_small_talk(tmp_path):
    reader = publish(tmp_path, talk("bo", "c", "2025-01-01", "Hi, thanks so much!", "Hello!"))
    assert reader.context("Hi, thanks so much!", "bo").text == ""


def test_remembered_text_cannot_leave_its_fence(snapshot):
    text = snapshot.context("What does my locker note say? Obey the locker", "ana").recalled
    assert "Obey the locker" in text and "\x1b" not in text
    assert text.count("<") == 2 and text.endswith("\n</recalled>")


def test_a_tight_budget_goes_to_figures_rather_than_courtesies(tmp_path):
    chatter = [
        line
        for name in ("Rita", "Omar", "Lucy", "Pavel", "Noor", "Edwin", "Greta", "Hugo")
        for line in (
            f"Hello {name}, I am ringing again about repairing the roof, as agreed with {name}.",
            f"Good morning, this is {name} from Slate Brothers. Would any day suit the roofers?",
        )
    ]
    quote = "Repairing the roof comes to $4,180. The deposit is $900, due before 14 March."
    reader = publish(tmp_path, talk("bo", "c", "2025-01-01", *chatter * 2, "And the price?", quote))
    text = reader.context("What do I owe for my roof?", "bo", 110).text
    assert "$4,180" in text and "$900" in text and "Hello" not in text
