"""Counting at question time."""

import json

import pytest
from fastapi.testclient import TestClient

from distill import Snapshot
from distill.errors import SnapshotError, UsageError
from distill.serve.http import create_app
from tests.serve.library import copied
from tests.studies.desk import SETTINGS, talk
from tests.studies.test_commands import call
from tests.support import distil

STUDIES = """
[[study]]
name = "refunds"
fields.region = { from = "metadata.region", aliases = { north = ["the highlands"] } }
fields.job = { from = "metadata.job" }
outcome = { from = "outcome" }

[[study]]
name = "results"
outcome = { from = "outcome" }

[[study]]
name = "claims"
table = "claims.csv"
date = "day"
"""
REFUSED = {"outcome": "refused"}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Day 0 is the first of January. One user has all three cases of the east."""
    folder = tmp_path_factory.mktemp("counting")
    log = [talk(n, "refused", region="north", job="baker") for n in (0, 1, 2, 31, 32, 33, 34)]
    log += [talk(n, "refused", region="south", job="baker") for n in (40, 41, 42)]
    log += [talk(n, "refused", "somebody-1", region="east", job="baker") for n in (43, 44, 45)]
    log += [talk(n, "granted", region="south", job="pilot") for n in (60, 61, 62)]
    log += [talk(63, "granted", job="HIV patient advocate")]
    (folder / "claims.csv").write_text("day,plan,weight\n45658,gold,2\n45690,basic,#DIV/0!\n")
    distil(folder, log, SETTINGS + STUDIES)
    return folder


@pytest.fixture(scope="module")
def snapshot(folder):
    return Snapshot.open(folder / "indexes")


@pytest.mark.parametrize(
    ("question", "total", "counts"),
    [
        ({}, 17, {}),
        ({"by": "outcome"}, 17, {"refused": 13, "granted": 4}),
        ({"where": REFUSED, "by": "month"}, 13, {"2025-01": 3, "2025-02": 10}),
        ({"where": {"Region": ["The Highlands", "south"]}}, 13, {}),
        ({"since": "2025-02-01", "until": "2025-02-03"}, 3, {}),
        ({"where": {"outcome": "granted"}, "by": "week"}, 4, {"2025-03-03": 3}),
        ({"where": REFUSED, "by": "region"}, 13, {"north": 7, "south": 3}),
        ({"where": {"region": "east"}, "by": "outcome"}, None, {}),
        ({"where": {"region": None}}, None, {}),
        ({"where": {"region": "west"}}, 0, {}),
    ],
)
def test_cases_are_counted_where_enough_users_are_behind_them(snapshot, question, total, counts):
    found = snapshot.count("refunds", **question)
    assert (found.total, found.counts) == (total, counts)
    assert ("no number is given" in found.text) == (total is None)


def test_one_row_of_a_table_is_counted_with_its_serial_date(snapshot):
    assert snapshot.count("claims", {"weight": 2}, "month").counts == {"2025-01": 1}
    assert snapshot.count("claims", by="weight").counts == {"unknown": 1, "2": 1}


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["refund"], "no study 'refund' to count. Studies: claims, refunds, results"),
        (["refunds", {"town": "x"}], "no field 'town'. It has job, outcome and region"),
        (["refunds", {"region": {"a": 1}}], "a value or a list"),
        (["refunds", None, "year"], "no field 'year'"),
        (["refunds", None, None, "March"], "`since` must be a date"),
        (["refunds", None, None, "2025-03-02", "2025-03-01"], "is after `until`"),
    ],
)
def test_a_wrong_question_is_explained(snapshot, arguments, cause):
    with pytest.raises(UsageError, match=cause):
        snapshot.count(*arguments)


def test_the_command_the_route_and_the_tool_agree(folder, snapshot):
    expected = snapshot.count("refunds", REFUSED, "region")
    question = {"study": "refunds", "where": REFUSED, "by": "region"}
    client = TestClient(create_app(snapshot), base_url="http://127.0.0.1")
    by_command = call(folder, "count", "refunds", "outcome=refused", "--by", "region", "--json")
    assert by_command == client.post("/count", json=question).json() == vars(expected)
    assert expected.text in snapshot.tools(None).call("count_cases", question)


def test_a_context_counts_what_a_plain_question_names(snapshot):
    asked = "How many refunds were refused last month, by region?"
    assert (
        "10 cases of 17 where outcome is refused from 2025-02-01 up to 2025-02-28. "
        "By region: north 4, south 3."
    ) in snapshot.context(asked, "new", now="2025-03-10").text
    for other in ("My refund was refused last month.", "How many bakers live in my street?"):
        assert "Count for" not in snapshot.context(other, "new").text


def test_an_outcome_alone_gives_a_statistic_and_no_rule(snapshot):
    [only] = [each for each in snapshot.memories() if each.data["study"] == "results"]
    assert (only.data["field"], only.data["counts"]) == ("outcome", {"refused": 13, "granted": 4})


def test_no_user_id_or_rare_sensitive_value_is_published(folder, snapshot):
    [file] = folder.glob("indexes/parts/*/cases.json")
    published = json.dumps([[each.text, each.data] for each in snapshot.memories()])
    assert "somebody" not in file.read_text() and '"column"' not in published
    assert "hiv" not in (file.read_text() + published).casefold().replace("archiv", "")
    assert '"counts": {"baker": 13, "other": 1, "pilot": 3}' in published


def test_a_users_own_cases_are_counted_for_them_alone(tmp_path):
    log = [talk(0, "granted", "ana"), talk(1, "no", "ana"), talk(2, "no", "bo")]
    study = '[[study]]\nname = "results"\noutcome = { from = "outcome" }\n'
    _, snapshot = distil(tmp_path, log, SETTINGS + study)
    assert [snapshot.count("results", user=each).total for each in ("ana", "bo")] == [2, 1]
    for other in (None, "", "cy"):
        with pytest.raises(UsageError, match="no study to count"):
            snapshot.count("results", user=other)


def test_a_damaged_file_gives_no_count(folder, tmp_path):
    copied(folder / "indexes", tmp_path / "indexes")
    [file] = tmp_path.glob("indexes/parts/*/cases.json")
    content = file.read_bytes()
    file.unlink()
    file.write_bytes(content.replace(b"north", b"nerth"))
    with pytest.raises(SnapshotError, match="damaged"):
        Snapshot.open(tmp_path / "indexes").count("refunds")
