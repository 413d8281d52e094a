import json
import subprocess
import sys

import pytest
from click.testing import CliRunner

from distill.cli import cli
from distill.serve.relations import roots
from tests.mock_openai import MockOpenAI
from tests.support import chat, distil, only_steps

SMALL = "[topics]\nwindow_tokens = 300\ntiny_tokens = 0\nmax_children = 4\n"
DIARY = {
    "garden": "I planted {} tomato seedlings in the greenhouse and watered the garden beds.",
    "running": "I ran {} kilometres while training for the marathon, and my legs are sore.",
    "mortgage": "The bank offered a mortgage over {} years at a fixed interest rate.",
    "violin": "I practised the violin sonata for {} minutes before the orchestra rehearsal.",
    "baking": "I baked {} sourdough loaves with rye flour in the oven.",
    "chess": "I won {} games at the chess tournament with a pawn gambit.",
}
DESK = {
    "parcel": ["My parcel has not arrived", "The parcel has not arrived, where is the courier"],
    "password": ["I need to reset my password", "How do I reset my password to log in"],
    "invoice": ["The invoice shows a double charge", "Why is there a double charge on my invoice"],
}
ENDINGS = ["?", " today?", ", please.", " again.", "!", " this week.", " now.", ", sadly."]


def diary(days):
    return [
        chat(f"{name}-{day}", "ana", text.format(day + 1), "Thanks!", at=f"2025-03-{day:02}")
        for day in range(1, days + 1)
        for name, text in DIARY.items()
    ]


def desk():
    """Parcels come up only in the last week."""
    logs = []
    for name, openings in DESK.items():
        for n, text in enumerate(a + b for a in openings for b in ENDINGS):
            day = 20 if name == "parcel" else 5 + n % 8 * 2 + n // 8
            said = f"{text} I spoke to Zelda about order ZX-99120."
            logs.append(chat(f"{name}-{n}", f"{name}{n}", said, at=f"2025-03-{day:02}"))
    secret = "My parcel has not arrived, the embarrassing ointment one."
    return logs + [chat(f"parcel-own{n}", "solo", secret, at="2025-03-20") for n in range(5)]


def printed(folder, *arguments):
    return CliRunner().invoke(cli, ["tree", *arguments, "-w", str(folder)]).output


@pytest.fixture(scope="module")
def own(tmp_path_factory):
    folder = tmp_path_factory.mktemp("own")
    return folder, distil(folder, diary(8), SMALL + only_steps("topics"))[1]


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    folder = tmp_path_factory.mktemp("shared")
    return folder, distil(folder, desk(), only_steps("shared_topics"))[1]


def test_a_users_tree_runs_from_every_passage_to_one_root(own):
    memories = own[1].memories("ana")
    (root,) = roots(memories)
    lowest = [each for each in memories if each.data.get("level") == 1]
    passages = {each.id for each in memories if each.kind == "passage"}
    assert (root.data["level"], root.data["size"]) == (3, 96)
    assert {id_ for topic in lowest for id_ in topic.data["passages"]} == passages
    subjects = [{s.conversation_id.split("-")[0] for s in topic.sources} for topic in lowest]
    assert sorted(map(sorted, subjects)) == sorted([name] for name in DIARY)
    for topic in own[1].memories("ana", ["topic"]):
        assert set() < set(topic.data["cites"]) <= {*topic.data["children"], *passages}
    assert all(word in root.text for word in ("tomato", "marathon", "mortgage", "violin"))


def test_a_walk_goes_down_to_the_detail(own):
    path = own[1].walk("bread", "ana", k=1)
    assert [each.data.get("level") for each in path] == [3, 2, 1, None]
    assert "sourdough" in path[-1].text
    assert own[1].walk("bread", "bo") == []


def test_search_reaches_every_level(own):
    hits = own[1].search("violin orchestra", "ana", k=30)
    assert {None, 1, 2} <= {hit.data.get("level") for hit in hits}


def test_a_new_conversation_joins_its_topic_and_changes_no_other(own, tmp_path):
    distil(tmp_path, diary(8), SMALL + "stale_share = 0\n" + only_steps("topics"))
    news = chat("new", "ana", "I planted basil, dill and mint beside the tomato seedlings.")
    report, snapshot = distil(tmp_path, [*diary(8), news])
    before = {each.id: each for each in own[1].memories("ana", ["topic"])}
    after = snapshot.memories("ana", ["topic"])
    assert {each.id for each in after} == before.keys()
    (changed,) = (t for t in after if t.data["level"] == 1 and t != before[t.id])
    assert "basil" in changed.text
    assert report.steps["topics"].model_calls <= 3


def test_odd_histories_each_give_one_root(tmp_path):
    mixed = ["Mein Zug nach Köln fällt aus.", "我想预订北京的酒店。", "Мой паспорт истёк.", "🙂🙂"]
    said = {
        "one": ["Hi"],
        "two": ["I sold my kayak.", "I bought a piano."],
        "three": ["I sold my kayak.", "I bought a piano.", "My roof leaks badly."],
        "same": ["The boiler makes a knocking noise."] * 150,
        "huge": ["The harbour crane lifted a container. " * 1500 + "x" * 3000],
        "mixed": mixed * 5,
        "silent": [" "],
    }
    logs = [chat(f"c{n}", user, text) for user in said for n, text in enumerate(said[user])]
    report, snapshot = distil(tmp_path, logs, SMALL + only_steps("topics", "summaries", "graph"))
    assert not any("aside" in why for step in report.steps.values() for why in step.dropped)
    assert snapshot.memories("silent") == []
    for user in said.keys() - {"silent"}:
        (root,) = roots(snapshot.memories(user))
        assert root.data["size"] == len(snapshot.memories(user, ["passage"]))
        assert 0 < len(root.text) < 1500


def test_a_tiny_history_costs_no_call(tmp_path):
    logs = [chat("c", "u", "My sister Bea lives in Lisbon.", "Lovely.", "She restores violins.")]
    with MockOpenAI() as server:
        steps = only_steps("summaries", "topics", "graph", "shared_topics")
        _, snapshot = distil(tmp_path, logs, server.settings() + steps)
    assert server.chats == []
    assert {"conversation", "topic", "entity"} <= {each.kind for each in snapshot.memories("u")}
    assert snapshot.memories() == []


def test_the_shared_tree_says_what_users_talk_about_and_what_is_growing(shared):
    lowest = [each for each in shared[1].memories() if each.data["level"] == 1]
    labels = {"parcel": "not arrived", "password": "reset my password", "invoice": "double charge"}
    assert sum(topic.data["size"] for topic in lowest) == len(desk()) - 5  # those of one user
    for topic in lowest:
        (subject,) = {source.conversation_id.split("-")[0] for source in topic.sources}
        assert labels[subject] in topic.text
        assert topic.data["growing"] == (subject == "parcel")


def test_the_shared_tree_holds_no_name_no_code_and_nothing_of_one_user(shared):
    everything = json.dumps([each.to_dict() for each in shared[1].memories()]).lower()
    assert "parcel" in everything
    assert not any(word in everything for word in ("zelda", "99120", "ointment", "solo"))


def test_a_chat_model_labels_shared_topics_from_shared_wording_alone(tmp_path):
    def label(payload):
        is_invoice = "charge" in payload["phrases"][0]
        return {"title": "Ask Piotr" if is_invoice else "Account help", "summary": "Users ask."}

    with MockOpenAI() as server:
        server.answers["label_shared_topic"] = label
        report, snapshot = distil(tmp_path, desk(), server.settings() + only_steps("shared_topics"))
    sent = json.dumps([each.body for each in server.chats]).lower()
    assert not any(word in sent for word in ("zelda", "99120", "ointment"))
    titles = {each.data["title"] for each in snapshot.memories()}
    assert "Account help" in titles
    assert "Ask Piotr" not in titles
    assert report.steps["shared_topics"].dropped["unsupported_label"] >= 1


def test_the_tree_command(own, shared):
    lines = printed(shared[0]).splitlines()
    assert lines[0].endswith("(48 conversations, 48 users; growing, from 14 to 30)")
    assert all(line.startswith("  ") for line in lines[1:])
    assert printed(shared[0], "--depth", "1").splitlines() == lines[:1]
    assert "password" not in "".join(printed(shared[0], "--growing").splitlines()[1:])
    assert "Users talk about" in printed(shared[0], "--summaries")
    assert "user: I baked" in printed(own[0], "bread", "--user", "ana")
    assert len(json.loads(printed(own[0], "--user", "ana", "--json"))) == len(
        own[1].memories("ana", ["topic"])
    )
    assert printed(own[0]).startswith("No shared topics")


def test_the_default_method_never_loads_umap():
    code = (
        "import sys; from tests.topics.blobs import blobs; import distill.pipeline.order; "
        "from distill.steps.topics.clustering import clusterer; "
        "clusterer('graph')(blobs(4, 10)[0], [], 1, 9); sys.exit('umap' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
