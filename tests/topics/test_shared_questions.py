import json

import pytest
from click.testing import CliRunner

from distill.cli import cli
from distill.errors import UsageError
from distill.steps.topics import gists, standing
from distill.steps.topics.replies import usual_replies
from distill.text.english.topic_questions import topic_question
from tests.support import chat, distil, only_steps

TOWNS = ["Leeds", "York", "Derby", "Exeter", "Dover", "Hull", "Luton", "Bangor", "Perth", "Truro"]
ENDINGS = ["?", " today?", ", please.", " again.", "!", " this week.", " now.", ", sadly.", "", "."]
STRAYS = ["Do penguins have knees?", "Recite a sonnet about basalt.", "My sourdough collapsed."]


def desk():
    """Trains are cancelled in the week of 17 March. Passwords are forgotten all month."""
    logs = []
    for n, (town, ending) in enumerate(zip(TOWNS, ENDINGS, strict=True)):
        reply = (
            f"Sorry, Zelda. You can take the next service to {town} with the same ticket. "
            f"Your claim is RX-8812{n}. " + "I will send a taxi to your mother's flat." * (n == 0)
        )
        outcome = "refunded" if n < 6 else "rebooked" if n < 9 else "sent to the ombudsman"
        said, day = f"My train was cancelled{ending}", f"2025-03-{18 + n % 3}"
        logs.append(chat(f"train{n}", f"t{n}", said, reply, at=day, outcome=outcome))
        for again, said in enumerate(("I forgot my password", "How do I reset my password")):
            reply, day = "We have emailed you a reset link.", f"2025-03-{1 + 2 * n + again:02}"
            logs.append(chat(f"login{n}-{again}", f"l{n}-{again}", said + ending, reply, at=day))
    return logs + [chat(f"stray{n}", f"s{n}", text) for n, text in enumerate(STRAYS)]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("desk")


@pytest.fixture(scope="module")
def snapshot(folder):
    return distil(folder, desk(), only_steps("shared_topics"))[1]


def test_a_topic_has_its_days_its_outcomes_and_its_usual_replies(snapshot):
    (train,) = snapshot.topics("cancelled train", k=1, by="week")
    assert train.data["title"] == "Train cancelled"
    assert train.data["counts"] == {"2025-03-17": 10}
    assert train.data["outcomes"] == {"refunded": 6, "rebooked": 3, "other": 1}
    assert train.data["replies"] == [
        {"text": "You can take the next service to … with the same ticket.", "users": 10}
    ]
    assert train.sources == []


def test_past_its_limit_the_tree_keeps_the_latest_conversations(tmp_path, monkeypatch):
    distil(tmp_path, desk(), only_steps("shared_topics"))
    monkeypatch.setattr(gists, "MAX_GISTS", 10)
    late = [
        chat(f"late{n}", f"t{n}", "My train was cancelled.", at="2025-04-01") for n in range(10)
    ]
    [topic] = distil(tmp_path, late)[1].memories(kinds=["topic"])
    assert topic.data["days"] == {"2025-04-01": 10}


def test_a_large_topics_replies_wait_for_growth_but_not_for_a_change(tmp_path, monkeypatch):
    def after(*logs):
        snapshot = distil(tmp_path, logs, only_steps("shared_topics"))[1]
        (train,) = snapshot.topics("cancelled train", k=1)
        return train.data["size"], train.data["replies"][0]["users"]

    monkeypatch.setattr(standing, "MIN_MEMBERS", 5)
    logs = desk()
    more = [logs[0] | {"id": f"more{n}", "user_id": f"m{n}"} for n in range(2)]
    assert after(*logs) == (10, 10)
    assert after(more[0]) == (11, 10)
    assert after(more[1]) == (12, 12)
    opening, _ = logs[0]["messages"]
    silence = [{"role": "assistant", "content": "Hello."}] * 2
    assert after(logs[0] | {"messages": [opening, *silence]}) == (12, 11)


def test_nothing_of_one_user_is_shared(snapshot):
    everything = json.dumps([each.to_dict() for each in snapshot.memories()]).lower()
    assert not any(
        w in everything for w in ("zelda", "8812", "taxi", "ombudsman", "leeds", "knees")
    )


def test_what_fits_nowhere_goes_under_other(snapshot, folder):
    root, *rest = snapshot.memories()
    (other,) = (each for each in rest if each.data["title"] == "Other")
    assert {source.conversation_id for source in other.sources} == {"stray0", "stray1", "stray2"}
    assert other.id in root.data["children"] and root.data["size"] == len(desk())
    assert root.data["title"] not in {each.data["title"] for each in rest}
    assert other.id not in {each.id for each in snapshot.topics()}
    query = f"SELECT conversation_id FROM topic_members WHERE topic_id = '{other.id}'"
    assert CliRunner().invoke(cli, ["sql", query, "-w", str(folder)]).output.count("stray") == 3


@pytest.mark.parametrize(
    ("question", "first"),
    [
        ("What were the top complaints this week?", "Train cancelled: 10 conversations from 2025-"),
        ("What were the top complaints last week?", "password"),
        (
            "what is growing?",
            "Train cancelled: 10 conversations, of which 10 are recent, up from 0",
        ),
        ("What do agents usually do when a train is cancelled?", "take the next service"),
    ],
)
def test_a_context_answers_questions_about_all_users(snapshot, question, first):
    lines = [each for each in snapshot.context(question).text.splitlines() if each.startswith("- ")]
    assert first in lines[0]


@pytest.mark.parametrize(
    "question",
    [
        "What were my main problems in May?",
        "Basil is growing well.",
        "List the main topics we discussed.",
        "What did we do in Rome?",
        "What do we usually do?",
    ],
)
def test_other_questions_are_left_alone(question):
    assert topic_question(question) is None


def test_the_tool_and_the_command_agree(snapshot, folder):
    answer = "Train cancelled: 10 conversations from 2025-03-17 up to 2025-03-20, against 0"
    told = snapshot.tools("t1").call("list_topics", {"since": "2025-03-17", "growing": True})
    arguments = ["topics", "--since", "2025-03-17", "--growing", "-w", str(folder)]
    for text in (told, CliRunner().invoke(cli, arguments).output):
        assert answer in text and "password" not in text


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [({"by": "year"}, "`by` must be"), ({"since": "2025-04-01", "until": "2025-03-01"}, "after")],
)
def test_a_wrong_survey_is_explained(snapshot, arguments, cause):
    with pytest.raises(UsageError, match=cause):
        snapshot.topics(**arguments)


def test_a_usual_reply_is_no_refusal_of_it_no_one_users_and_names_nobody():
    given = [(f"u{n}", ["We can refund the booking fee."]) for n in range(3)]
    given += [("u3", ["We can not refund the booking fee."])]
    given += [("u4", ["Your locker opens with the brass key."])] * 3
    assert usual_replies(given, 3) == [{"text": "We can refund the booking fee.", "users": 3}]
    named = [(f"u{n}", ["I have asked Mark to inspect the boiler."]) for n in range(3)]
    assert usual_replies(named, 3)[0]["text"] == "I have asked … to inspect the boiler."
