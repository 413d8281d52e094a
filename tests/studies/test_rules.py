import random
from itertools import product

import pytest

from distill.serve.decisions import apply_rule
from distill.steps.studies.cases import StudyError
from distill.steps.studies.rules.rule import rule_on
from tests.studies.desk import cases_of, jobs, rule_of

THREE = jobs(pilot="granted", judge="granted", baker="refused")


def decide(rule, **case):
    return apply_rule(rule, case).outcome


def delays(threshold, minutes):
    return [{"minutes": n, "outcome": "paid" if n >= threshold else "refused"} for n in minutes]


def test_three_cases_give_the_whole_boundary_and_no_promise():
    rule = rule_of(THREE)
    assert rule.text == (
        "Rule for perk: Granted when job is judge or pilot (2 cases). Refused when job is baker "
        "(1 case). No case shows anyone else qualifying: for any other job, promise nothing. "
        "The evidence is thin: only 3 cases from 3 users."
    )
    decided = [decide(rule, Job=job) for job in (" PILOT", "baker", "co-pilot", "")]
    assert decided == ["granted", "refused", None, None]


def test_a_threshold_leaves_its_gap_open():
    rule = rule_of(delays(60, [5, 10, 20, 25, 30, 40, 60, 70, 75, 90, 120, 200]))
    assert "The cases leave minutes between 40 and 60 open." in rule.text
    given = (40, 50, "60", "1 hour and 5 minutes", "1,200", "soon", "3 kg")
    assert [decide(rule, minutes=n) for n in given] == [
        "refused", None, "paid", "paid", "paid", None, None,
    ]  # fmt: skip
    assert "between 40 and 60" in apply_rule(rule, {"minutes": 50}).reason


@pytest.mark.parametrize("seed", range(4))
def test_a_noisy_policy_with_an_exception_is_recovered_and_every_case_is_counted(seed):
    rng = random.Random(seed)
    tiers, least = set(rng.sample("abcde", 2)), rng.randrange(3, 8)

    def policy(tier, years, region):
        return "yes" if (tier in tiers and years >= least) or region == "north" else "no"

    grid = list(product("abcde", range(10), ["north", "south", "east", "west"]))
    rows, flipped = [], 0
    for tier, years, region in rng.choices(grid, k=800):
        outcome, is_noise = policy(tier, years, region), rng.random() < 0.04
        outcome = {"yes": "no", "no": "yes"}[outcome] if is_noise else outcome
        flipped += is_noise
        case = {"tier": tier, "years": years, "region": region, "shoe": rng.randrange(36, 46)}
        rows.append(case | {"outcome": outcome})
    rule = rule_of(rows)
    clauses = rule.data["clauses"]
    assert len(clauses) == 3
    assert all(decide(rule, tier=t, years=y, region=r) == policy(t, y, r) for t, y, r in grid)
    assert sum(each["counterexamples"] for each in clauses) == flipped
    assert sum(each["support"] for each in clauses) == len(rows) - flipped


def test_a_policy_that_counts_takes_one_clause():
    papers = ["passport", "licence", "bill", "payslip", "lease"]
    rows = [
        dict(zip(papers, shown, strict=True)) | {"outcome": "ok" if shown.count("y") >= 3 else "no"}
        for shown in list(product("yn", repeat=5)) * 3
    ]
    rule = rule_of(rows)
    assert len(rule.data["clauses"]) == 2
    assert decide(rule, passport="y", bill="y", lease="y") == "ok"
    assert decide(rule, passport="y", bill="y", lease="n") is None


def test_chance_gives_no_rule():
    rng = random.Random(1)
    rows = [
        {"job": rng.choice("abcd"), "age": rng.randrange(80), "outcome": rng.choice(["yes", "no"])}
        for _ in range(300)
    ]
    rule = rule_of(rows)
    assert "No rule fits the 300 cases" in rule.text
    assert decide(rule, job="a", age=30) is None


@pytest.mark.parametrize("reverse", [False, True])
def test_a_changed_policy_supersedes_the_old_one(reverse):
    rng = random.Random(2)
    before, after = ([rng.randrange(0, 130, 10) for _ in range(80)] for _ in range(2))
    later = delays(90, [60, *after])
    if reverse:
        later = [r | {"outcome": "refused" if r["minutes"] >= 60 else "paid"} for r in later]
    old, new = rule_on(cases_of(delays(60, before) + later), [], 3, []).memories
    assert (old.status, new.status) == ("superseded", "active")
    assert old.valid_to == new.valid_from
    assert "this holds since 2025-03-22" in new.text
    assert (decide(old, minutes=70), decide(new, minutes=70)) == ("paid", "refused")


def test_one_user_cannot_make_a_rule_by_repeating():
    honest = jobs(pilot="granted " * 3, baker="refused " * 3)
    rule = rule_of(honest + [{"job": "baker", "outcome": "granted", "user": "pest"}] * 100)
    assert decide(rule, job="baker") == "refused"


def test_one_user_cannot_move_a_threshold_by_varying():
    pest = [{"minutes": n / 2, "outcome": "paid", "user": "pest"} for n in range(100)]
    rule = rule_of(delays(60, range(0, 120, 4)) + pest)
    assert decide(rule, minutes=48) != "paid"


def test_two_users_make_no_shared_rule():
    rows = [row | {"user": f"u{n % 2}"} for n, row in enumerate(THREE * 5)]
    with pytest.raises(StudyError, match="2 users and a shared rule needs 3"):
        rule_of(rows)


def test_cases_decided_with_the_rule_in_hand_do_not_support_or_widen_it():
    rule = rule_of(THREE + jobs(pilot="granted " * 5, chef="granted " * 5), primed=range(3, 13))
    assert rule.data["clauses"][0]["support"] == 2
    assert decide(rule, job="chef") is None


@pytest.mark.parametrize("rows", [THREE, jobs(pilot="granted granted", judge="granted")])
def test_otherwise_closes_the_list(rows):
    rule = rule_of(rows, otherwise="refused")
    assert "By stated policy, other jobs are not eligible." in rule.text
    assert (decide(rule, job="pilot"), decide(rule, job="chef")) == ("granted", "refused")


def test_stated_clauses_report_violations_instead_of_learning_them():
    clauses, notes = [{"when": {"job": ["Pilot", "vet"]}, "outcome": "Granted"}], []
    cases = cases_of(THREE + jobs(chef="granted " * 9), clauses=clauses, otherwise="refused")
    ruling = rule_on(cases, [], 3, notes)
    [rule] = ruling.memories
    assert "Stated policy: Granted when job is pilot or vet" in rule.text
    assert [decide(rule, job=job) for job in ("vet", "chef")] == ["granted", "refused"]
    assert ruling.against == [1, *range(3, 12)]
    assert notes[0].startswith("10 violations of stated policy")


def test_stated_clauses_without_otherwise_leave_the_rest_open():
    clauses = [{"when": {"minutes": {"above": 30, "at_most": 90}}, "outcome": "paid"}]
    rule = rule_of(delays(60, [10, 70, 80]), clauses=clauses)
    assert [decide(rule, minutes=n) for n in (30, 31, 90, 91)] == [None, "paid", "paid", None]


@pytest.mark.parametrize(
    ("when", "cause"),
    [({"jop": "x"}, "not one of its fields"), ({"job": {"above": 1}}, "no numbers")],
)
def test_a_clause_that_does_not_fit_the_fields_is_named(when, cause):
    with pytest.raises(StudyError, match=cause):
        rule_of(THREE, clauses=[{"when": when, "outcome": "granted"}])
