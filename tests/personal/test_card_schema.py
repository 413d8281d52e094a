"""An app's own fields, the subjects that it switches off, and its guidance."""

import json
import re
from typing import get_args

import pytest

from distill.analysts.chat.schema import reply_schema
from distill.analysts.jobs.file_claims import Filing, Filings
from distill.analysts.jobs.read_cards import Reading
from distill.analysts.jobs.subjects import GENERAL, SUBJECTS
from distill.config.card_schema import PRESETS, Preset, load_preset
from distill.config.loading import load_settings
from distill.config.personal import PersonalSettings
from distill.config.subject_names import CATEGORIES, SUBCATEGORIES
from distill.errors import UsageError
from distill.journal import Entry
from distill.snapshot.card_views import card_view
from distill.workspace import Workspace
from tests.mock_openai import MockOpenAI
from tests.personal.scripted import claim, known, taste, told
from tests.support import chat, distil, only_steps

FIELDS = {
    "plan": {"description": "The plan that the user is on", "values": ["Free", "Team", "Pro"]},
    "seats": {"description": "The number of seats that the user has", "type": "number"},
    "wait": {"description": "The user's wait in minutes", "type": "number"},
    "renewal": {"description": "The date of renewal", "type": "date"},
    "devices": {"description": "A device that the user has", "many": True},
}


def fields_of(found):
    tree = card_view(found.memories, "json").get("fields", {})
    return {name: sorted(cards.values()) for name, cards in tree.items()}


def filed(*said, **options):
    """One conversation a month for each (text, {field: the analyst's value})."""
    given = dict(said)

    def file_claims(job):
        return Filings(
            filings=[
                Filing(statement=n, field=field, value=value)
                for n, statement in job.statements.items()
                for field, value in given[statement.values.said].items()
            ]
        )

    scenes = [told(f"2025-0{n}-01", claim(text)) for n, (text, _) in enumerate(said, 1)]
    return known(*scenes, answers={"file_claims": file_claims}, fields=FIELDS, **options)


def test_values_are_typed_and_what_the_claim_does_not_say_is_not_filed():
    found = filed(
        ("The user is on the top tier.", {"plan": "pro"}),
        ("The user waited two hours.", {"wait": "two hours"}),
        ("It renews on 3 May 2026.", {"renewal": "2026-05-03"}),
        ("The user has 12 seats.", {"seats": "21", "plan": "Gold", "renewal": "2026-01-01"}),
        ("The user has a phone.", {"devices": "iPhone", "colour": "red"}),
    )
    assert fields_of(found) == {"plan": ["Pro"], "wait": [120], "renewal": ["2026-05-03"]}
    assert found.one("12 seats").data["category"] == "life"
    dropped = found.results["cards"].dropped
    assert dropped == {"value_does_not_fit_field": 4, "filing_not_asked_for": 1}


def test_a_new_value_supersedes_its_own_field_alone_and_many_values_stand_together():
    found = filed(
        ("The user is on Team with 12 seats.", {"plan": "Team", "seats": "12"}),
        ("The user has a Pixel.", {"devices": "Pixel"}),
        ("The user is on Pro.", {"plan": "Pro"}),
        ("The user has an iPad.", {"devices": "iPad"}),
        ("The user's phone is a pixel.", {"devices": "pixel"}),
    )
    assert fields_of(found) == {"plan": ["Pro"], "seats": [12], "devices": ["Pixel", "iPad"]}
    old = found.one("Team", status="superseded")
    assert (old.data["superseded_by"], old.valid_to.month) == (found.one("Pro").id, 3)
    assert not found.find("Team")


PLANS = [
    (f"The user is {n} on {plan}.", {"plan": plan}) for n, plan in (("a", "Team"), ("b", "Pro"))
]


def test_an_earlier_value_can_return_or_be_restored():
    back = filed(*PLANS, ("The user is back on Team.", {"plan": "Team"}))
    assert fields_of(back) == {"plan": ["Team"]}
    retraction = Entry("retract", "ada", {"memory": filed(*PLANS).one("Pro").id})
    assert fields_of(filed(*PLANS, journal=[retraction])) == {"plan": ["Team"]}


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        ({"text": "The user has 14 seats."}, {"seats": [14]}),
        ({"text": "The user has 14 seats on 2 sites.", "value": 14}, {"seats": [14]}),
        ({"text": "The user has no idea."}, {}),
    ],
)
def test_a_corrected_value_keeps_its_type_or_leaves_the_field(value, expected):
    said = "The user has 12 seats.", {"seats": "12"}
    correction = Entry("correct", "ada", {"memory": filed(said).one("12").id}, value)
    found = filed(said, journal=[correction])
    assert fields_of(found) == expected and found.one(value["text"])
    assert bool(found.results["cards"].notes) == (not expected)


def test_the_local_models_fill_a_preset():
    scene = told(
        "2025-01-01",
        claim("The user is on the Premium plan.", "belongings.service", "Premium"),
        claim("The user is considering the Enterprise plan.", "plans.goal", "Enterprise"),
        claim("The user's contract renews on 1 September 2025.", "belongings.service"),
        taste("The user likes updates by SMS.", "SMS"),
    )
    assert fields_of(known(scene, preset="support_desk")) == {
        "plan": ["Premium"],
        "renewal_date": ["2025-09-01"],
        "contact_channel": ["text message"],
    }


def test_a_subject_that_is_switched_off_comes_back_under_no_other():
    scene = told(
        "2025-01-01",
        claim("The user is vegan.", "health.diet"),
        taste("The user avoids cheese.", "cheese", "dislike", quote="The user is vegan."),
        claim("The user had a bypass.", "Health.surgery"),
        taste("The user hates their insulin injections.", "insulin", "dislike"),
        claim("The user is flying to Rome on 3 May 2025.", "plans.travel"),
        claim("The user keeps bees."),
        occasion="Living with diabetes",
    )
    found = known(scene, never_keep=["health", "plans.travel"])
    assert [each.text for each in found.memories] == ["The user keeps bees."]
    assert "diabetes" not in found.one("bees").data["backstory"]
    assert found.results["cards"].dropped == {"switched_off": 5}


def test_an_invented_subject_falls_under_the_general_one():
    found = known(told("2025-01-01", claim("The user is a Leo.", "stars", "Leo", key="sign")))
    assert card_view(found.memories, "json") == {"general": {"other": {"sign": "Leo"}}}


def test_guidance_without_a_chat_model_is_reported():
    found = known(told("2025-01-01", claim("The user keeps bees.")), guidance="Keep no hobbies.")
    assert found.one("bees") and "no effect without [chat]" in found.results["cards"].notes[0]


def test_a_chat_model_is_told_the_schema_and_only_when_there_is_one(tmp_path):
    texts = "The user has 12 seats.", "The user keeps bees."
    reading = Reading(occasion="", claims=[claim(each) for each in texts])
    logs = [chat("c1", "ada", " ".join(texts))]
    schema = """[personal]
        guidance = "Keep no hobbies."
        fields.seats = { description = "The user's seats", type = "number" }"""
    with MockOpenAI() as server:
        server.answers = {
            "read_cards": lambda payload: reading.model_dump(),
            "screen_claims": lambda payload: {"barred": [1] if payload["policy"] else []},
            "file_claims": lambda _: {
                "filings": [{"statement": 0, "field": "seats", "value": "12"}]
            },
        }
        settings = server.settings() + only_steps("cards")
        distil(tmp_path, logs, settings)
        plain = dict(job for each in server.chats for job in each.jobs)
        _, snapshot = distil(tmp_path, logs, settings + schema)
        guided = dict(job for each in server.chats for job in each.jobs)["read_cards"]
    assert plain["read_cards"].keys() == {"messages"}
    assert plain.keys().isdisjoint({"screen_claims", "file_claims"})
    assert GENERAL not in json.dumps(reply_schema(Reading))
    assert guided["about_this_app"] == "Keep no hobbies."
    assert guided["also_worth_remembering"] == ["The user's seats"]
    assert snapshot.cards("ada", "json") == {"fields": {"seats": {"seats": 12}}}
    published = [json.loads(each.read_text()) for each in tmp_path.glob("indexes/**/cards.json")]
    assert {"ada": snapshot.cards("ada")} in published


def test_settings_name_every_subject_and_every_preset_is_valid():
    assert SUBCATEGORIES.keys() == SUBJECTS.keys()
    assert CATEGORIES.keys() == {each.partition(".")[0] for each in SUBJECTS}
    assert {each.stem for each in PRESETS.glob("*.toml")} == set(get_args(Preset))
    for name in get_args(Preset):
        assert PersonalSettings(**load_preset(name).model_dump()).card_schema == load_preset(name)


def test_own_settings_add_to_a_preset():
    own = {"preset": "support_desk", "never_keep": ["money"], "fields": {"plan": FIELDS["plan"]}}
    schema = PersonalSettings(**own).card_schema
    assert {"health", "money"} < set(schema.never_keep) and "seats" in schema.fields
    assert schema.fields["plan"].values == ("Free", "Team", "Pro")


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ('never_keep = ["helth"]', "'helth' is no subject or category. Did you mean 'health'?"),
        ('never_keep = ["allergy"]', "Did you mean 'health.allergy'?"),
        ('never_keep = ["politics"]', "The categories are identity, contact,"),
        ('never_keep = "health"', "`personal.never_keep` must be a list"),
        ('preset = "shop"', "'support_desk' or 'coding_agent'"),
        ("fields.plan = {}", "`personal.fields.plan.description` is required."),
        ('fields."a b" = { description = "The plan" }', "'a b' cannot name a field"),
        ('fields.n = { description = "The n", type = "int" }', "'text', 'number' or 'date'"),
        ('fields.n = { description = "The n", type = "date", values = ["a"] }', "no `values`"),
        ('fields.n = { description = "The n", values = ["a", "A"] }', "the same value twice"),
        ('fields.n = { description = "The n", meny = true }', "Did you mean `many`?"),
    ],
)
def test_a_wrong_schema_is_named(tmp_path, line, message):
    (tmp_path / "distill.toml").write_text(f"[personal]\n{line}")
    with pytest.raises(UsageError, match=re.escape(message)):
        load_settings(Workspace(tmp_path))
