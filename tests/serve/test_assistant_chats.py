"""Search and contexts on chats with an assistant whose replies are long."""

import pytest

from distill.serve.context.excerpts import excerpts
from distill.snapshot.layout import Flag
from distill.text.english import asking, stance
from tests.serve.library import lecture, memory, publish, talk


def test_what_the_user_said_comes_before_generic_advice(snapshot):
    hits = snapshot.search("garden", "kai", ["passage"], k=3)
    assert {hit.data["role"] for hit in hits} == {"user"}


def test_one_long_message_does_not_fill_the_top(tmp_path):
    points = ("Plan ahead", "Start small", "Water early", "Keep notes")
    turns = ("Tips?", lecture("roses", *points), "And others?", lecture("tulips", *points))
    reader = publish(tmp_path, talk("bo", "c", "2025-01-01", *turns))
    hits = reader.search("What did you say about flowers?", "bo", k=2)
    assert {hit.sources[0].message_id for hit in hits} == {"m1", "m3"}


def test_advice_is_found_and_outlined_when_it_is_asked_for(snapshot):
    question = "What did you recommend for the garden soil?"
    assert snapshot.search(question, "kai", ["passage"], k=1)[0].data["role"] == "assistant"
    text = snapshot.context(question, "kai").text
    assert "Test the acidity; Add compost; Lay mulch; Drain it." in text
    assert "**" not in text and "##" not in text and "1. " not in text


def test_a_long_report_of_work_done_is_not_advice(tmp_path):
    advice = lecture("build", "Pin versions", "Cache wheels", "Split jobs", "Fail early")
    turns = ("Any tips?", advice, "Do it.", f"I have pinned the versions.\n{advice}")
    reader = publish(tmp_path, talk("bo", "c", "2025-01-01", *turns))
    own = reader._follower.answer(lambda release: release.collection("bo"))
    assert {each.sources[0].message_id for each in own.memories(own.flagged(Flag.ADVICE))} == {"m1"}


def test_an_instruction_reaches_a_request_in_its_scope(snapshot):
    assert "Always give versions" in snapshot.context("Which libraries do I use?", "kai").text
    assert "Always give versions" not in snapshot.context("What is my blood type?", "kai").text


def test_a_taste_reaches_a_request_for_suggestions_that_names_nobody(snapshot):
    assert "seasick" in snapshot.context("What are the best ferry cruises?", "kai").text


def test_a_preference_comes_with_the_sentence_that_it_rests_on(tmp_path):
    said = talk("bo", "c", "2025-01-01", "Quiet hotels suit me, far from any main road.", "Noted.")
    cites = [("c", "m0", "Quiet hotels suit me")]
    taste = memory("preference", "bo", "quiet", "The user likes quiet hotels.", cites=cites)
    talks = [talk("bo", f"{n}", "2025-02-01", f"Hotel {n} in Rome costs ${n}0.") for n in range(30)]
    reader = publish(tmp_path, [*said, *(each for one in talks for each in one), taste])
    assert "any main road" in reader.context("Suggest a hotel in Rome", "bo", 140).text


def test_a_broad_question_gets_topics_and_turns_in_time_order(snapshot):
    text = snapshot.context("Summarise how my garden developed", "kai").recalled
    expected = ["from 2025-03-01: Preparing", "from 2025-06-20: The garden's harvest"]
    places = [text.index(each) for each in [*expected, "heavy clay", "larch", "first beans"]]
    assert places == sorted(places)


def test_a_summary_with_no_subject_is_of_everything(snapshot):
    text = snapshot.context("Summarise our conversations so far", "kai").recalled
    assert "heavy clay" in text and "blood type" in text


def test_sentences_keep_their_words_under_a_plain_heading(snapshot):
    text = snapshot.context("What is my blood type?", "kai", 70).text
    assert "# 2025-06-23\nuser: My blood type is A positive.\n" in text


def test_little_that_is_relevant_leaves_the_budget_unspent(snapshot):
    assert len(snapshot.context("What is my blood type?", "kai", 2000).recalled) < 250


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("Service my car", set()),
        ("Is my black cat well?", set()),
        ("Scale the checkout service", {"strategy-scale"}),
        ("Are most cats black, like my cat?", {"statistic-cats"}),
    ],
)
def test_a_strategy_or_statistic_has_to_fit_the_request(snapshot, query, expected):
    assert {e.id for e in snapshot.context(query, "ana").memories if e.user is None} == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Pack these items:\n- warm socks\n- a torch", ["Pack these items: warm socks; a torch."]),
        ("### 1. **Rest**\nSleep for eight hours.", ["Rest: Sleep for eight hours."]),
        ("Your ticket is booked.\nNext Steps", ["Your ticket is booked."]),
        (
            "The fee went up by $20:\nIt covers the post.",
            ["The fee went up by $20.", "It covers the post."],
        ),
    ],
)
def test_a_reply_is_quoted_as_prose(text, expected):
    assert excerpts(memory("passage", "bo", "p", text, role="assistant")) == expected


@pytest.mark.parametrize(
    ("holds", "yes", "no"),
    [
        (asking.asks_for_account, "In what order did I raise things?", "Where is my order?"),
        (asking.asks_for_account, "Recap my house move", "Write a summary for my CV"),
        (asking.asks_what_was_replied, "Which book did you mention?", "Can you name a book?"),
        (asking.asks_for_suggestions, "Any ideas for dinner?", "What did you suggest?"),
        (stance.is_instruction, "Please never use emoji.", "I never use emoji."),
        (stance.is_standing, "I'd much rather walk.", "They prefer to walk."),
        (
            stance.reports_deed,
            "Your card has been blocked.",
            'Write "I led a team and improved it".',
        ),
    ],
)
def test_sorts_of_sentence(holds, yes, no):
    assert holds(yes) and not holds(no)
