import json

import pytest
from click.testing import CliRunner

from distill.cli import cli
from distill.errors import UsageError
from tests.studies.desk import PERK, SETTINGS, talk
from tests.support import command, distil

LOG = [talk(0, "granted", job="pilot"), talk(1, "granted", job="judge"), talk(2, "no", job="baker")]
CHEFS = [talk(n, "granted", job="chef") for n in range(3, 6)]


def call(folder, *arguments):
    done = CliRunner().invoke(cli, [*arguments, "-w", str(folder)], catch_exceptions=False)
    return json.loads(done.stdout) if "--json" in arguments else done.stdout


def outcomes(snapshot, *jobs):
    return [snapshot.decide("perk", {"job": job}).outcome for job in jobs]


def test_a_broken_study_is_named_and_the_others_go_on(tmp_path):
    broken = PERK.replace("perk", "absent").replace("metadata.job", "metadata.jop")
    broken += '[[study]]\nname = "lost"\ntable = "lost.csv"\n'
    (tmp_path / "same.csv").write_text("plan,decision\ngold,paid\nbasic,paid\n")
    broken += '[[study]]\nname = "same"\ntable = "same.csv"\noutcome = { from = "decision" }\n'
    report, snapshot = distil(tmp_path, LOG, SETTINGS + broken + PERK)
    absent, lost, same = report.steps["studies"].notes
    assert absent == "Study 'absent': no conversation has a usable 'metadata.jop'."
    assert lost.startswith("Study 'lost'")
    assert "lost.csv cannot be read" in lost
    assert same == "Study 'same': it has no rule, because its cases show one outcome only."
    assert {(m.kind, m.data["study"]) for m in snapshot.memories()} == {
        ("statistic", "same"),
        ("statistic", "perk"),
        ("rule", "perk"),
    }
    assert call(tmp_path, "decide", "perk", "job=Pilot", "--json")["outcome"] == "granted"
    assert "no evidence" in call(tmp_path, "decide", "perk", "job=chef")
    assert "metadata.jop" in call(tmp_path, "studies")


@pytest.mark.parametrize(
    ("query", "kind"),
    [("My job is baker. Can I get the perk?", "rule"), ("How many bakers got perks?", "statistic")],
)
def test_the_kind_of_question_chooses_between_rule_and_statistic(tmp_path, query, kind):
    _, snapshot = distil(tmp_path, LOG, SETTINGS + PERK)
    assert snapshot.search(query, k=1)[0].kind == kind


def test_too_few_users_each_keep_their_own(tmp_path):
    log = [talk(0, "granted", "ana", job="pilot"), talk(1, "no", "ana", job="baker")]
    _, snapshot = distil(tmp_path, [*log, talk(2, "no", "bo", job="spy")], SETTINGS + PERK)
    assert snapshot.memories() == []
    assert snapshot.memories("bo")[0].data["counts"] == {"spy": 1}
    decided = [snapshot.decide("perk", {"job": "pilot"}, u).outcome for u in ("ana", "bo", None)]
    assert decided == ["granted", None, None]


def test_a_correction_outlasts_new_logs_and_settings(tmp_path):
    distil(tmp_path, LOG + CHEFS[:1], SETTINGS + PERK)
    call(tmp_path, "cases", "perk", "c0", "--set", "job=sailor")
    call(tmp_path, "cases", "perk", "c3", "--exclude")
    for wrong in (["c0", "--set", "jop=x"], ["c99", "--exclude"], ["c0", "--set", "job"]):
        with pytest.raises(UsageError):
            call(tmp_path, "cases", "perk", *wrong)
    settings = SETTINGS + PERK + 'fields.age = { from = "metadata.age" }\n'
    _, snapshot = distil(tmp_path, [talk(9, "no", job="baker", age=30)], settings)
    assert outcomes(snapshot, "sailor", "pilot", "chef") == ["granted", None, None]
    listed = call(tmp_path, "cases", "perk", "--json")
    assert [each["values"]["job"] for each in listed] == ["sailor", "judge", "baker", "baker"]
    assert [each["corrected"] for each in listed] == [{"job": "pilot"}, {}, {}, {}]
    assert "sailor (corrected from pilot)" in command(tmp_path, "cases", "perk").stdout
    marked = {m.data["field"]: m.data["corrected"] for m in snapshot.memories(kinds=["statistic"])}
    assert (marked["job"], marked["outcome"]) == (1, 0)


def test_under_review_a_new_or_changed_rule_waits(tmp_path):
    _, snapshot = distil(tmp_path, LOG, SETTINGS + PERK + "review = true\n")
    assert snapshot.memories(kinds=["rule"]) == []
    call(tmp_path, "rules", "approve", "perk")
    report, snapshot = distil(tmp_path, CHEFS)
    assert outcomes(snapshot, "pilot", "chef") == ["granted", None]
    assert "waits for `distill rules approve`" in report.steps["studies"].notes[0]
    assert "chef, judge or pilot" in call(tmp_path, "rules")
    call(tmp_path, "rules", "approve", "perk")
    assert outcomes(distil(tmp_path, CHEFS)[1], "chef") == ["granted"]


def test_a_rule_can_be_pinned_blocked_and_released(tmp_path):
    distil(tmp_path, LOG, SETTINGS + PERK)
    call(tmp_path, "rules", "pin", "perk")
    assert outcomes(distil(tmp_path, CHEFS)[1], "pilot", "chef") == ["granted", None]
    against = call(tmp_path, "cases", "perk", "--against", "--json")
    assert [each["id"] for each in against] == ["c3", "c4", "c5"]
    call(tmp_path, "rules", "block", "perk")
    assert outcomes(distil(tmp_path, CHEFS)[1], "pilot") == [None]
    call(tmp_path, "rules", "release", "perk")
    assert outcomes(distil(tmp_path, CHEFS)[1], "pilot", "chef") == ["granted", "granted"]


def test_the_log_shows_when_an_agent_was_given_the_rule(tmp_path):
    [rule] = distil(tmp_path, LOG, SETTINGS + PERK)[1].memories(kinds=["rule"])
    by_id = talk(3, "granted", job="chef", memories=[rule.id])
    by_text = talk(4, "granted", job="clown")
    by_text["messages"].insert(0, {"role": "system", "content": f"You know: {rule.text}"})
    assert outcomes(distil(tmp_path, [by_id, by_text])[1], "chef", "clown") == [None, None]


def test_stated_clauses_are_served_before_there_is_a_case(tmp_path):
    policy = 'otherwise = "no"\nclauses = [{ when = { job = "pilot" }, outcome = "granted" }]\n'
    about = 'about = "Somebody asks for a giraffe"\nmin_similarity = 1\n'
    _, snapshot = distil(tmp_path, LOG, SETTINGS + PERK + about + policy)
    assert outcomes(snapshot, "pilot", "chef") == ["granted", "no"]
