import json

import pytest
from click.testing import CliRunner

from distill.cli import cli
from distill.conversation import Conversation, Message
from distill.serve.search.relevance import WEIGHTS
from distill.steps.graph.aliases import resolve
from distill.steps.graph.entities import is_worth_keeping
from distill.steps.graph.identifying import identify
from distill.steps.graph.mentions import find_mentions
from distill.text.english.answer_types import types_asked_for
from tests.mock_openai import MockOpenAI
from tests.support import chat, distil, only_steps

CONDITION = "Dr. Okafor will see me at Birch Clinic only if the rash comes back."
ADVICE = "You can plan your week in Trello, or try Google Calendar with your team. " * 10
LOGS = [
    chat("c1", "ana", "My dermatologist is Dr. Ngozi Okafor.", "Noted.", CONDITION),
    chat("c2", "ana", "My dermatologist told me to avoid the sun.", at="2025-04-01T10:00:00Z"),
    chat("c3", "ana", "My sister Bea lives in Lisbon. She works for Siemens.", at="2025-05-01"),
    chat("c1", "bo", "My dermatologist is Dr. Lindqvist."),
]


def entities_of(*conversations, speaker=None):
    """By name. Each conversation is one message of the user's, or a list of turns."""
    talks = [
        Conversation(
            f"c{number}",
            "u",
            [
                Message(f"m{n}", "assistant" if n % 2 else "user", text, None if n % 2 else speaker)
                for n, text in enumerate([turns] if isinstance(turns, str) else turns)
            ],
        )
        for number, turns in enumerate(conversations)
    ]
    mentions = find_mentions(talks)
    found = resolve(mentions, identify("u", mentions, analyst=None, free=True))
    return {entity.name: entity for entity in found if is_worth_keeping(entity)}


def meant_by(sentence, *earlier):
    """The names of the entities in a sentence, after these conversations."""
    found = entities_of(*earlier, sentence).items()
    return [name for name, each in found if sentence in [s.text for s in each.sentences]]


@pytest.mark.parametrize(
    "introduction",
    [
        "My dentist, Dr. Ito, is away.",
        "I saw my dentist Dr. Ito on Monday.",
        "My dentist is Dr. Ito.",
        "Dr. Ito, my dentist, is away.",
        "Dr. Ito is my new dentist.",
        "My dentist's name is Dr. Ito.",
        ["I have toothache.", "Who is your dentist?", "It's Dr. Ito."],
    ],
)
def test_a_description_finds_its_name(introduction):
    assert meant_by("My dentist wants an x-ray.", introduction) == ["Dr. Ito"]


@pytest.mark.parametrize(
    ("earlier", "sentence", "meant"),
    [
        (["I met Imogen Vale."], "Imogen is late.", ["Imogen Vale"]),
        (["I saw Dr. Kofi Mensah."], "Dr. Mensah rang.", ["Dr. Kofi Mensah"]),
        (["I saw Dr. Kofi Mensah."], "Mrs. Mensah rang.", ["Mrs. Mensah"]),
        (["I met Sarah Lee.", "I met Sarah Kim."], "I rang Sarah today.", ["Sarah"]),
        (["I work for the World Food Programme."], "I left the WFP.", ["World Food Programme"]),
        (["I drive a Honda Civic."], "I sold the Civic.", ["Honda Civic"]),
        (["Next is to Install Werkzeug."], "I use Werkzeug.", ["Werkzeug"]),
        (["We have a puppy named Pepper."], "My puppy is ill.", ["Pepper"]),
        (["My friend Ravi cooks."], "My friend is ill.", ["the user's friend"]),
        (["My sister Bea sings.", "My sister Flo acts."], "My sister rang.", ["the user's sister"]),
        (["My vet is Dr. Ito.", "My new vet is Dr. Roy."], "My vet rang.", ["Dr. Roy"]),
        (["My vet is Dr. Ito."], "My new vet rang.", ["the user's vet"]),
        (["In Leeds, my brother has a flat."], "My brother rang.", ["the user's brother"]),
    ],
)
def test_aliases_are_resolved_unless_in_doubt(earlier, sentence, meant):
    assert meant_by(sentence, *earlier) == meant


def test_each_kind_of_entity_is_told_apart():
    found = entities_of(
        "I flew to Marseille with Tobias on Kestrel Airways.",
        'My cat Mango chewed "The Glass Orchard", and I drive a Nissan Micra.',
    )
    assert {name: entity.type for name, entity in found.items()} == {
        "Marseille": "place",
        "Tobias": "person",
        "Kestrel Airways": "organisation",
        "Mango": "animal",
        "The Glass Orchard": "thing",
        "Nissan Micra": "thing",
    }


@pytest.mark.parametrize(
    "turns",
    [
        ["Honestly, my life is great. Call on Monday in March. THIS IS URGENT."],
        ["Help", "Hello, I'm Kevin. Try Helsinki or Tallinn.", "Thanks, Kevin!"],
        ["Fix this:\n```\nuser = Account(Oslo)\n```"],
        ["你好，请推荐一个景点。"],
        ["Address the letter to [Hiring Manager], please."],
        ["Which tools are good?", ADVICE, "Any others?", ADVICE],
        ["I want a Paris-based job.", "Is your heart set on a Paris-based job?"],
    ],
)
def test_talk_about_nobody_gives_no_entity(turns):
    assert entities_of(turns) == {}


def test_a_long_reply_gives_what_was_done_and_none_of_its_advice():
    done = "Your stay at Hotel Sumire is confirmed."
    found = entities_of(["I use Trello. Get me a room.", f"{done} {ADVICE}"])
    assert {name: [s.text for s in each.sentences] for name, each in found.items()} == {
        "Trello": ["I use Trello."],
        "Hotel Sumire": [done],
    }


def test_a_thing_is_the_same_in_the_plural():
    found = entities_of("I sold my painting.", "My paintings are dry.")
    assert [len(each.sentences) for each in found.values()] == [2]


def test_a_named_speaker_owns_their_descriptions():
    found = entities_of("My brother Tom visited.", speaker="Rosalind")
    assert list(found) == ["Rosalind", "Tom"]
    assert [each.owner for each in found["Tom"].mentions if each.owner] == ["Rosalind"]


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    folder = tmp_path_factory.mktemp("graph")
    return folder, distil(folder, LOGS, only_steps("graph"))[1]


def test_a_relation_keeps_its_condition(built):
    doctor, clinic, community = built[1].related("my dermatologist", "ana")
    assert doctor.data["name"] == "Dr. Ngozi Okafor"
    assert doctor.data["aliases"] == ["the user's dermatologist", "Dr. Okafor"]
    assert "avoid the sun" in doctor.text
    assert clinic.data["name"] == "Birch Clinic"
    assert community.data["members"] == [doctor.id, clinic.id]
    stored = next(each for each in built[1].memories("ana") if each.id == doctor.id)
    assert [(r["target"], r["sentence"]) for r in stored.data["relations"]] == [
        (clinic.id, CONDITION)
    ]


def test_related_goes_as_deep_as_it_is_asked(built):
    def names(depth):
        found = built[1].related("Lisbon", "ana", depth)
        return [each.data["name"] for each in found if each.kind == "entity"]

    assert names(1) == ["Lisbon", "Bea"]
    assert names(2) == ["Lisbon", "Bea", "Siemens"]


def test_related_starts_from_a_memory_too(built):
    community = next(m for m in built[1].memories("ana", ["community"]) if "Bea" in m.text)
    found = {each.data["name"] for each in built[1].related(community.id, "ana")}
    assert found == {"Bea", "Lisbon", "Siemens"}
    assert built[1].related(community.id, "bo") == []


def test_each_user_has_their_own_graph(built):
    assert [m.data["name"] for m in built[1].related("my dermatologist", "bo")] == ["Dr. Lindqvist"]
    assert built[1].related("my dermatologist") == []


def test_ids_outlast_later_conversations(built, tmp_path):
    _, earlier = distil(tmp_path, LOGS[:1], only_steps("graph"))
    ids = {each.id for each in earlier.memories("ana")}
    assert len(ids) == 3
    assert ids < {each.id for each in built[1].memories("ana")}


@pytest.mark.parametrize(
    ("question", "types"),
    [
        ("Which European cities has she seen?", {"place"}),
        ("So where did I stay, and what airline did I take?", {"place", "organisation"}),
        ("Who came?", {"person"}),
        ("What are the names of my cats?", {"animal"}),
        ("How many novels did I finish?", {"thing"}),
        ("What did my doctor say?", set()),
        ("What happened at school?", set()),
        ("Thank the nurse who helped me.", set()),
    ],
)
def test_a_question_shows_the_type_of_its_answer(question, types):
    assert types_asked_for(question) == types


def test_a_passage_is_found_by_the_type_of_what_it_names(tmp_path, monkeypatch):
    said = ["I loved Ghent.", "I loved seeing Tobias.", "I loved my house.", "My house is old."]
    logs = [chat(f"c{n}", "u", text) for n, text in enumerate(said)]
    _, snapshot = distil(tmp_path, logs, only_steps("passages", "graph"))

    def scores(question):
        return {hit.text: hit.score for hit in snapshot.search(question, "u", ["passage"])}

    def lifted(question):
        with monkeypatch.context() as patch:
            patch.setitem(WEIGHTS, "entity_type", 0)
            plain = scores(question)
        return [text for text, score in scores(question).items() if score > plain[text]]

    assert lifted("Which cities did I love?") == ["I loved Ghent."]
    assert lifted("Who did I love?") == ["I loved seeing Tobias."]
    assert lifted("What did I love?") == []


def test_the_graph_command(built):
    def printed(*arguments):
        return CliRunner().invoke(cli, ["graph", *arguments, "-w", str(built[0])])

    assert "  Lisbon (place, 1 mention)" in printed("--user", "ana").output
    assert f"user, 2025-03-04: “{CONDITION}”" in printed("Okafor", "--user", "ana").output
    assert printed("Oslo", "--user", "ana").output == "Nothing is linked to 'Oslo'.\n"
    assert [each["kind"] for each in json.loads(printed("--user", "bo", "--json").output)] == [
        "entity"
    ]
    assert "no memory of the user 'cy'" in str(printed("--user", "cy").exception)


def test_a_chat_model_types_terms_and_joins_nicknames(tmp_path):
    logs = [chat("c", "u", "I met Peggy in Narnia.", "Good.", "I owe Margaret a letter.")]
    empty = {"animal": [], "place": [], "organisation": [], "thing": []}
    with MockOpenAI() as server:
        server.answers["identify_entities"] = lambda _: (
            empty
            | {
                "person": [1, 3, 99],
                "synonyms": [{"term": 1, "same_as": 3}, {"term": 7, "same_as": 1}],
            }
        )
        settings = f"{server.settings()}[topics]\ntiny_tokens = 0\n{only_steps('graph')}"
        _, snapshot = distil(tmp_path, logs, settings)
    assert server.chats[0].data["terms"][0] == "1 I met [Peggy] in Narnia."
    assert [(m.data["name"], m.data["aliases"]) for m in snapshot.memories("u")] == [
        ("Margaret", ["Peggy"])
    ]
