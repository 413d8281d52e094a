import random
from collections import Counter
from dataclasses import replace

import pytest

from distill.steps.studies.statistic import statistics_of
from distill.text.amounts import read_number
from tests.studies.desk import cases_of


def statistic(cases):
    return next(statistics_of(cases, 3, []))


def colours(**counts):
    return [{"colour": name} for name, n in counts.items() for _ in range(n)]


def test_the_text_holds_the_whole_count():
    memory = statistic(cases_of([*colours(red=6, Red=2, blue=1), {"colour": None}]))
    assert memory.text == (
        "Statistic for perk: Counted over all 10 cases from 2025-01-01 to 2025-01-10, colour is "
        "red in 8 (80%), blue in 1 (10%), unknown in 1. The ratio of red to blue is 8 to 1."
    )
    assert not any(source.quote for source in memory.sources)


@pytest.mark.parametrize("seed", range(3))
def test_counts_and_unknowns_add_up(seed):
    rng = random.Random(seed)
    values = rng.choices([None, "a'); DROP TABLE counted; --", "b", "ç"], k=rng.randrange(50, 200))
    data = statistic(cases_of([{"x": each} for each in values])).data
    assert data["counts"] | {None: data["unknown"]} == Counter(values)
    assert data["total"] == len(values)


def test_numbers_get_median_range_and_quantiles_in_one_unit():
    data = statistic(cases_of([{"minutes": n} for n in (10, "20min", 30, "40", "2hours")])).data
    assert data["numbers"] == {
        "median": 30,
        "mean": 44,
        "min": 10,
        "max": 120,
        "quantiles": {"p10": 14, "p25": 20, "p50": 30, "p75": 40, "p90": 88},
    }


def test_users_count_once_with_their_latest_known_value():
    said = [("a", "red"), ("a", "red"), ("a", "blue"), ("a", None), ("b", "red"), ("c", None)]
    data = statistic(cases_of([{"colour": c, "user": u} for u, c in said], count="users")).data
    assert (data["total"], data["unknown"], data["counts"]) == (3, 1, {"blue": 1, "red": 1})


def test_one_field_is_broken_down_by_another():
    rows = [{"colour": c, "size": s} for c, s in [("red", "s"), ("red", "l"), ("blue", "l")]]
    fields = {
        "colour": {"from": "metadata.colour", "by": "size"},
        "size": {"from": "metadata.size"},
    }
    groups = statistic(cases_of(rows, fields=fields)).data["by"]["groups"]
    assert groups == {"l": {"blue": 1, "red": 1}, "s": {"red": 1}}


@pytest.mark.parametrize(("blue", "is_real"), [(20, True), (6, False)])
def test_only_a_real_change_is_reported(blue, is_real):
    memory = statistic(cases_of(colours(red=28, blue=3) + colours(red=28 - blue, blue=blue)))
    assert ("The share of blue rose from 10%" in memory.text) == is_real
    assert bool(memory.data["change"]) == is_real


def test_only_a_discovered_study_pools_all_rare_values():
    cases = cases_of(colours(red=5, blue=2) + [{"colour": "pink", "user": "fan"}] * 4)
    assert statistic(cases).data["counts"] == {"red": 5, "pink": 4, "blue": 2}
    assert statistic(replace(cases, discovered=True)).data["counts"] == {"other": 6, "red": 5}


@pytest.mark.parametrize(
    ("name", "rare", "shown"),
    [("job", "clown", "clown"), ("job", "cancer survivor", "other"), ("religion", "none", "other")],
)
def test_a_declared_study_pools_only_what_is_both_rare_and_sensitive(name, rare, shown):
    memory = statistic(cases_of([{name: each} for each in ["many"] * 3 + [rare] * 2]))
    assert memory.data["counts"] == {"many": 3, shown: 2}


@pytest.mark.parametrize(
    ("text", "unit", "number"),
    [
        ("an hour and a half", "minutes", 90),
        ("half an hour", "minutes", 30),
        ("1 hour 20 mins", "minutes", 80),
        ("two years", "months", 24),
        ("one hundred and five", None, 105),
        ("$1,250.50", None, 1250.5),
        ("2,5 kg", "grams", 2500),
        ("5 kg", "minutes", None),
        ("3 or 4", None, None),
        ("at 10:30", None, None),
        ("inf", None, None),
    ],
)
def test_numbers_are_read_as_people_write_them(text, unit, number):
    assert read_number(text, unit) == number
