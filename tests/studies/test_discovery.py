import tomllib

import pytest

from distill.config import Settings
from distill.errors import DistillError
from tests.mock_openai import MockOpenAI
from tests.studies.test_commands import call
from tests.support import chat, distil, only_steps

SETTINGS = only_steps("discovery")


def umbrellas(first, colours):
    said = "I left my umbrella on the tram this morning. It is {}."
    return [
        chat(f"c{n}", f"u{n}", said.format(colour), "We will look.", at=f"2025-03-{n:02}T10:00:00Z")
        for n, colour in enumerate(colours.split(), first)
    ]


def test_the_local_analyst_finds_a_statistic_whose_name_stays(tmp_path):
    other = chat("x", "ux", "My printer is jammed and shows an error.", "Open the rear tray.")
    log = [*umbrellas(1, "red red red red green green green"), other]
    [before] = distil(tmp_path, log, SETTINGS)[1].memories()
    assert before.data["counts"] == {"red": 4, "green": 3}
    assert "discovered, not declared" in before.text
    assert "umbrella" in before.data["study"]
    [after] = distil(tmp_path, umbrellas(8, "green green"))[1].memories()
    assert (after.id, after.data["counts"]) == (before.id, {"green": 5, "red": 4})


def test_a_field_is_named_by_what_the_agent_asks(tmp_path):
    turns = "I need a tutor for my exam.", "Which language is it in?"
    languages = ["French", "German"] * 3
    log = [chat(f"c{n}", f"u{n}", *turns, f"It's {e}.", "Noted.") for n, e in enumerate(languages)]
    [found] = distil(tmp_path, log, SETTINGS)[1].memories()
    assert (found.data["field"], found.data["counts"]) == ("language", {"French": 3, "German": 3})


def test_a_group_with_nothing_but_metadata_to_count_is_not_read(tmp_path):
    turns = "My printer is jammed and shows an error.", "Open the rear tray."
    log = [chat(f"c{n}", f"u{n}", *turns, metadata={"source": "ab"[n % 2]}) for n in range(20)]
    report, snapshot = distil(tmp_path, log, only_steps("discovery", "passages"))
    assert snapshot.memories() == [] and report.steps["discovery"].model_calls <= 8


def test_calls_for_advice_are_no_cases(tmp_path):
    advice = " ".join(f"Tip {n} is to ask at the depot on a quiet weekday." for n in range(50))
    log = umbrellas(1, "red red red green green green")
    for each in log:
        each["messages"][-1]["content"] = advice
    report, snapshot = distil(tmp_path, log, only_steps("discovery", "passages"))
    assert snapshot.memories() == [] and report.steps["openings"].dropped == {"no_request": 6}


def test_a_thin_rule_is_a_draft_until_its_study_is_adopted(tmp_path):
    people = {"pilot": "granted", "judge": "granted", "baker": "refused"}
    log = [
        chat(job, f"user-{n}", f"Can I have the parking permit for free? I am a {job}.", outcome)
        for n, (job, outcome) in enumerate(people.items())
    ]

    def describe(payload):
        job = payload["messages"][0].split()[-1].rstrip(".")
        details = [
            {"name": name, "question": f"What is the {name}?", "is_number": False, "value": job}
            for name in ("profession", "religion")
        ]
        decision = {"question": "Was the permit free?", "value": people[job]}
        about = "A driver asks for a free parking permit"
        return {"name": "free_permit", "about": about, "details": details, "decision": decision}

    def read(payload):
        job = payload["messages"][0].split()[-1].rstrip(".")
        answers = [("profession", job, 1), ("outcome", people[job], 2)]
        found = [{"name": n, "value": v, "message": m, "quote": v} for n, v, m in answers]
        return {"is_case": True, "answers": found}

    with MockOpenAI() as server:
        server.answers |= {"describe_case": describe, "read_case": read}
        with pytest.raises(DistillError, match=r"gave no memory.*is a draft"):
            distil(tmp_path, log, server.settings() + SETTINGS)
        [rule] = call(tmp_path, "rules", "--json")
        assert (rule["state"], rule["rule"]) == ("draft", None)
        assert "judge or pilot" in rule["waiting"]["text"]
        assert all(sum(job in str(each.jobs) for job in people) == 1 for each in server.chats)
        suggested = call(tmp_path, "studies", "--suggest")
        [study] = Settings.model_validate(tomllib.loads(suggested)).study
        assert list(study.fields) == ["profession"]
        settings = server.settings() + only_steps("studies", "discovery") + suggested
        _, snapshot = distil(tmp_path, log, settings)
    assert snapshot.decide("free_permit", {"profession": "judge"}).outcome == "granted"
    assert not any(each.data["discovered"] for each in snapshot.memories())
