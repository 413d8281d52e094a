"""What a chat model replies is checked before it is believed."""

import pytest

from tests.mock_openai import MockOpenAI
from tests.support import chat, distil, only_steps

HOBBIES = ("rows", "paints", "bakes", "knits", "sails", "skates")


@pytest.fixture
def server():
    with MockOpenAI() as mock:
        yield mock


def claim(quote, text, **more):
    plain = {"message": 1, "kind": "fact", "subject": "life.activity", "key": "k", "value": "v"}
    return plain | {"quote": quote, "text": text} | more


def distil_with(server, folder, logs):
    report, snapshot = distil(folder, logs, server.settings() + only_steps("reflection"))
    return report, snapshot.memories("ada", history=True)


def test_claims_without_evidence_are_dropped_and_counted(server, tmp_path):
    claims = [
        claim("Ich fliege morgen", "Ada fliegt morgen nach Wien.", when="morgen"),
        claim("Ich segle", "Ada segelt."),
        claim("nach Wien", "Ada zahlt 900 Euro."),
        claim("Guten Flug", "Ada mag Flüge.", kind="like", message=2),
    ]
    server.answers["read_cards"] = lambda payload: {"occasion": "Reise", "claims": claims}
    logs = [chat("c1", "ada", "Ich fliege morgen nach Wien.", "Guten Flug!")]
    report, memories = distil_with(server, tmp_path, logs)
    assert [each.text for each in memories] == ["Ada fliegt morgen (2025-03-05) nach Wien."]
    assert dict(report.step("cards").dropped) == {
        "quote_not_in_message": 1,
        "figure_not_in_evidence": 1,
        "not_said_by_user": 1,
    }


def hobbies(server):
    """One conversation and one card for each hobby."""

    def read(payload):
        text = payload["messages"][0][2]
        return {"occasion": "", "claims": [claim(text, text, key=text)]}

    server.answers["read_cards"] = read
    return [
        chat(f"c{n}", "ada", f"Ada {hobby}.", at=f"2025-0{n}-01T10:00:00Z")
        for n, hobby in enumerate(HOBBIES, 1)
    ]


def inference(text, *premises):
    return {"kind": "link", "text": text, "premises": premises, "scope": None}


def test_an_insight_needs_shown_premises_and_the_support_of_the_messages(server, tmp_path):
    drawn = [
        inference("Ada is at home on the water.", 0, 4),
        inference("Ada is a spy.", 1, 2),
        inference("Ada owns 3 boats.", 0, 5),
        inference("Ada is busy.", 0, 99),
    ]
    server.answers["reflect"] = lambda payload: {"inferences": drawn}
    server.answers["check_insight"] = lambda payload: {"supported": "spy" not in payload["claim"]}
    report, memories = distil_with(server, tmp_path, hobbies(server))
    [insight] = [each for each in memories if each.kind == "insight"]
    premises = {each.text for each in memories if each.id in insight.data["premises"]}
    assert (insight.text, premises) == ("Ada is at home on the water.", {"Ada rows.", "Ada sails."})
    assert dict(report.step("reflection").dropped) == {
        "not_supported_by_messages": 1,
        "figure_not_in_evidence": 1,
        "premise_not_shown": 1,
    }


def test_an_insight_falls_with_its_premise(server, tmp_path):
    def reconcile(payload):
        numbers = {text: number for number, text, *_ in payload["statements"]}
        old, new = numbers.get("Ada rows."), numbers.get("Ada no longer rows.")
        return {
            "links": []
            if None in (old, new)
            else [{"new": new, "old": old, "relation": "replaces"}]
        }

    def reflect(payload):
        is_first = payload["memories"][0][3] == "Ada rows."
        return {"inferences": [inference("Ada keeps fit.", 0, 1)] if is_first else []}

    logs = [*hobbies(server), chat("c9", "ada", "Ada no longer rows.", at="2025-09-01T10:00:00Z")]
    server.answers |= {"reconcile": reconcile, "reflect": reflect}
    server.answers["check_insight"] = lambda payload: {"supported": True}
    settings = server.settings() + only_steps("reflection") + "[personal]\nreflect_after = 2\n"
    _, snapshot = distil(tmp_path, logs, settings)
    [insight] = snapshot.memories("ada", kinds=["insight"], history=True)
    assert (insight.status, insight.valid_to.month) == ("superseded", 9)
