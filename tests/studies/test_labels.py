"""Labelling a sample, and what the labels teach and measure."""

import random
from dataclasses import replace

import pytest
from click.testing import CliRunner

from benchmarks.intervals import READERS, simulate
from distill.cli import cli, review
from distill.errors import UsageError
from distill.journal import Entry
from distill.pipeline.run import erase
from distill.steps.studies.labels.checks import labelled_synonyms
from distill.steps.studies.labels.sampling import chances_of, draws_of, order_of
from distill.steps.studies.rules.rule import rule_on
from distill.steps.studies.statistic import statistics_of
from distill.store.journal import post
from distill.workspace import Workspace
from tests.mock_openai import MockOpenAI
from tests.studies.desk import SETTINGS, cases_of, day, jobs
from tests.studies.test_commands import call
from tests.support import chat, distil, write_log

STUDY = """
[[study]]
name = "parcels"
about = "A customer wants to send a parcel"
fields.town = { question = "Which town is the parcel going to?" }
outcome = { question = "Was the parcel accepted?", values = ["accepted", "refused"] }
"""
TOWNS = ["Leeds", "York", "Bath", "Hull"]
ASKING = [
    "I want to send a parcel from {1} to {0}.",
    "Can you ship my parcel to {0}? I live in {1}.",
]
OTHERS = ["My printer is jammed.", "When do you open on Sunday?", "I forgot my password."]


def parcels(number):
    """Parcels for Hull are refused. Every fourth conversation is no case."""
    rng, log, truth = random.Random(0), [], {}
    for n in range(number):
        town, home = rng.sample(TOWNS, 2)
        outcome = "refused" if town == "Hull" else "accepted"
        reply = "Sorry, we can't take it." if town == "Hull" else "Done, your label is printed."
        turns = [rng.choice(ASKING).format(town, home), reply] if n % 4 else [OTHERS[n % 3], "Oh."]
        log.append(chat(f"c{n}", f"u{n}", *turns, at=day(n)))
        truth |= {f"c{n}": {"town": town, "outcome": outcome}} if n % 4 else {}
    return log, truth


def ingested(folder, log, study=STUDY):
    (folder / "distill.toml").write_text(SETTINGS + study)
    call(folder, "ingest", str(write_log(folder / "log.jsonl", log)))


def label(folder, truth, number, study="parcels"):
    labels = [
        {
            "user": e["user"],
            "id": e["id"],
            "is_case": e["id"] in truth,
            "values": truth.get(e["id"]),
        }
        for e in call(folder, "review", study, "--next", str(number), "--json")
    ]
    file = write_log(folder / "labels.txt", labels)
    return labels, call(folder, "review", study, "--labels", str(file), "--json")


def by_field(snapshot):
    return {each.data["field"]: each for each in snapshot.memories(kinds=["statistic"])}


def exported(folder):
    return {each["id"]: each for each in call(folder, "review", "parcels", "--export", "--json")}


def test_labels_teach_a_reader_correct_cases_and_go_with_an_erasure(tmp_path):
    log, truth = parcels(60)
    ingested(tmp_path, log)
    first, _ = label(tmp_path, truth, 15)
    second, taken = label(tmp_path, truth, 15)
    assert taken["in_sample"] == 15 and len({each["id"] for each in first + second}) == 30
    report, snapshot = distil(tmp_path, log)
    assert report.steps["cases"].model_calls == report.steps["teaching"].model_calls == 0
    assert {e["id"]: e["values"] for e in call(tmp_path, "cases", "parcels", "--json")} == truth
    town = by_field(snapshot)["town"]
    share = sum(each["town"] == "Hull" for each in truth.values()) / len(truth)
    assert (town.data["reader"], town.data["accuracy"]) == ("taught", 1)
    assert town.data["estimates"]["Hull"]["low"] < share < town.data["estimates"]["Hull"]["high"]
    assert "labelled by a person" in town.text and "95% intervals" in town.text
    assert snapshot.decide("parcels", {"town": "Hull"}).outcome == "refused"

    changed, gone = [each for each in first if each["is_case"]][:2]
    call(tmp_path, "cases", "parcels", changed["id"], "--set", "town=Ely")
    post(Workspace(tmp_path), [Entry("erase", gone["user"])])
    erase(Workspace(tmp_path))
    assert len(exported(tmp_path)) == 29 and gone["id"] not in exported(tmp_path)
    town = by_field(distil(tmp_path, log)[1])["town"].data
    assert (town["total"], town["counts"]["Ely"]) == (len(truth) - 1, 1)


def test_a_bad_label_is_refused_by_line_and_the_others_are_kept(tmp_path):
    ingested(tmp_path, parcels(4)[0])
    good = {"user": "u1", "id": "c1", "is_case": True, "values": {"outcome": "Refused"}}
    bad = {
        "is for the study 'letters'": {"study": "letters"},
        "no field 'city'": {"values": {"city": "York"}},
        "no conversation 'c2'": {"id": "c2"},
        "may be accepted or refused, not 'lost'": {"values": {"outcome": "lost"}},
        "must be true or false": {"is_case": None},
        "no case has no values": {"is_case": False},
    }
    file = write_log(tmp_path / "labels.txt", [good, *(good | each for each in bad.values())])
    file.write_text(file.read_text() + "{oops\n")
    done = call(tmp_path, "review", "parcels", "--labels", str(file), "--by", "Kim", "--json")
    assert [each["line"] for each in done["refused"]] == list(range(2, 9))
    assert all(c in e["reason"] for c, e in zip([*bad, "not JSON"], done["refused"], strict=True))
    assert exported(tmp_path) == {"c1": good | {"values": {"outcome": "refused"}, "by": "Kim"}}
    with pytest.raises(UsageError, match="no study 'letters'"):
        call(tmp_path, "review", "letters", "--next", "1")


def test_at_a_terminal_one_key_accepts_or_changes_the_proposal(tmp_path, monkeypatch):
    log = [chat(f"c{n}", f"u{n}", "Please send my parcel to York.", "Done.") for n in range(4)]
    ingested(tmp_path, log)
    monkeypatch.setattr(review, "_is_at_terminal", lambda: True)
    done = CliRunner().invoke(cli, ["review", "parcels", "-w", str(tmp_path)], "\rs22\rq")
    assert "1. Which town is the parcel going to?  York" in done.stdout
    outcomes = [each["values"]["outcome"] for each in exported(tmp_path).values()]
    assert outcomes == ["accepted", "refused"]
    outcome = by_field(distil(tmp_path, log)[1])["outcome"]
    assert (outcome.data["reader"], outcome.data["accuracy"]) == ("analyst", 0.5)
    assert outcome.data["counts"] == {"accepted": 3, "refused": 1}
    assert "only 2 cases, so its intervals are wide" in outcome.text


def test_a_chat_model_labels_a_sample_and_the_taught_reader_does_the_rest(tmp_path):
    log, truth = parcels(100)
    known = {each["messages"][0]["content"]: truth.get(each["id"]) for each in log}

    def answer(payload):
        said = [each.partition(": ")[2] for each in payload["messages"]]
        values = enumerate((known[said[0]] or {}).items())
        found = [
            {"name": k, "value": v, "message": n + 1, "quote": said[n]} for n, (k, v) in values
        ]
        return {"is_case": bool(found), "answers": found}

    with MockOpenAI() as server:
        server.answers |= {"read_case": answer, "match_values": lambda _: {"groups": []}}
        _, snapshot = distil(tmp_path, log, server.settings() + SETTINGS + STUDY + "teach = 24\n")
    assert 24 <= sum(each.name.startswith("read_case") for each in server.chats) <= 32
    assert {e["id"]: e["values"] for e in call(tmp_path, "cases", "parcels", "--json")} == truth
    assert "labelled by the model" in by_field(snapshot)["town"].text


def test_another_language_is_held_back_until_labels_teach_it(tmp_path):
    study = (
        '[[study]]\nname = "pakete"\nabout = "Ein Kunde möchte ein Paket verschicken"\n'
        'fields.ziel = { question = "Wohin soll das Paket gehen?" }\n'
    )
    rng, said = random.Random(0), "Ich möchte gern ein Paket von {1} nach {0} verschicken."
    routes = [rng.sample(["Bonn", "Kiel", "Ulm", "Trier"], 2) for _ in range(30)]
    log = [chat(f"c{n}", f"u{n}", said.format(*each)) for n, each in enumerate(routes)]
    report, snapshot = distil(tmp_path, log, SETTINGS + study)
    assert "does not know the language" in report.steps["studies"].notes[0]
    assert "held back" in by_field(snapshot)["ziel"].text and snapshot.count("pakete").total is None
    label(tmp_path, {f"c{n}": {"ziel": to} for n, (to, _) in enumerate(routes)}, 22, "pakete")
    counts = by_field(distil(tmp_path, log)[1])["ziel"].data["counts"]
    assert counts["Kiel"] == sum(to == "Kiel" for to, _ in routes)


def read_by_model(rows, misread=None):
    """With `misread`, the first 30 cases are labelled, and so many had the wrong outcome."""
    cases = cases_of(rows, fields={"job": {"question": "Job?"}}, outcome={"question": "Given?"})
    if misread is None:
        return cases
    sample = [
        {
            "at": day(n),
            "chance": 0.3,
            "truth": e,
            "read": e | {"outcome": None} if n < misread else e,
        }
        for n, e in enumerate(rows[:30])
    ]
    check = {"sample": sample, "unlabelled": [len(rows) - 30, 0], "by": ["Kim"], "taught": False}
    return replace(cases, check=check)


MIXED = jobs(pilot="yes", baker="no") * 50


def test_what_nobody_checked_says_so_first():
    cases = read_by_model(MIXED)
    for each in (*statistics_of(cases, 3, []), *rule_on(cases, [], 3, []).memories):
        assert "unchecked" in each.text.partition(". ")[0]


@pytest.mark.parametrize(("misread", "state"), [(3, "served"), (9, "held back")])
def test_a_rule_that_is_read_badly_is_held_back(misread, state):
    notes = []
    ruling = rule_on(read_by_model(MIXED, misread), [], 3, notes)
    assert (ruling.state, len(ruling.memories)) == (state, state == "served")
    assert ("'outcome' is read 70% right" in str(notes)) == (state == "held back")


def test_a_short_form_of_its_label_is_read_right():
    cases = read_by_model(jobs(GP="yes", vet="no", cook="no") * 20, 0)
    spelled_out = {"GP": "general practitioner", "vet": "veterinarian", "cook": "chef"}
    for each in cases.check["sample"]:
        each["truth"] = each["truth"] | {"job": spelled_out[each["truth"]["job"]]}
    assert next(statistics_of(cases, 3, [])).data["accuracy"] == 0.667
    assert labelled_synonyms(cases)["job"] == [
        ["general practitioner", "GP"],
        ["veterinarian", "vet"],
    ]


def test_no_rule_is_learned_from_a_reading_in_doubt():
    cases = read_by_model(MIXED + jobs(clown="yes yes yes"))
    cases.origins[-3:] = [each._replace(doubts=["outcome"]) for each in cases.origins[-3:]]
    assert rule_on(cases, [], 3, []).memories[0].data["clauses"][0]["when"][0]["in"] in (
        ["pilot"],
        ["baker"],
    )


@pytest.mark.parametrize(
    ("rows", "warning"),
    [
        (MIXED, None),
        (MIXED[:30] + [{"job": None, "outcome": "no"}] * 70, "unknown in most cases (70 of 100)"),
        (MIXED[:30] + jobs(clown="no") * 70, "drifted since the sample ends, on 2025-01-30"),
        (jobs(pilot="yes") * 100, "all labels of job have one value"),
    ],
)
def test_a_statistic_warns_of_what_its_labels_cannot_vouch_for(rows, warning):
    notes = []
    text = next(statistics_of(read_by_model(rows, 0), 3, notes)).text
    assert (warning in text and warning in str(notes)) if warning else not notes


def test_the_sample_favours_likely_cases_and_its_chances_are_true():
    likeness = {("u", str(n)): 0.6 if n < 100 else 0.0 for n in range(1000)}
    sizes, likely = [], 0
    for seed in range(20):
        order = order_of(f"study {seed}", likeness)
        picked = order[500].key
        draws = draws_of(order, {picked, *(each.key for each in order[:60])}, 1)
        assert len(draws) == 60 and picked not in draws
        sizes.append(sum(1 / each for each in chances_of(draws.items()).values()))
        likely += sum(likeness[key] > 0 for key in draws)
    assert 900 < sum(sizes) / 20 < 1100 and 0.6 < likely / 1200 < 0.9


@pytest.mark.parametrize("reader", READERS)
@pytest.mark.parametrize("labels", [20, 200])
def test_the_intervals_cover_the_true_shares(reader, labels):
    covered, _ = simulate(reader, labels, 200)
    assert sum(covered.values()) / len(covered) >= 0.93
