import pytest

from distill.config.studies import Study
from distill.steps.studies.cases import StudyError
from distill.steps.studies.tables import table_cases

CLEAN = (
    "plan,weight,decision\ngold,1.5,paid\ngold,2.25,paid\nbasic,1200.5,refused\nbasic,,refused\n"
)


def read(folder, content, notes=None, **declared):
    (folder / "t.csv").write_bytes(content if isinstance(content, bytes) else content.encode())
    study = {"name": "claims", "table": "t.csv", "outcome": {"from": "decision"}} | declared
    return table_cases(Study.model_validate(study), folder, [] if notes is None else notes)


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
        CLEAN.replace(",", "\t").encode("utf-16"),
        "Claims of the first quarter,,\n\n" + CLEAN.replace("\nbasic", "\n,,\n\nbasic"),
        "plan;weight;Decision \ngold;1,5;paid\ngold;2,25;paid\nbasic;1.200,5;refused\n"
        "basic;n/a;refused\n",
        CLEAN.replace("gold,2.25,paid", "gold , 2.25, paid ").replace("basic,,", "basic,-,"),
    ],
)
def test_tables_are_read_as_people_save_them(tmp_path, content):
    assert read(tmp_path, content).columns == {
        "plan": ["gold", "gold", "basic", "basic"],
        "weight": [1.5, 2.25, 1200.5, None],
        "outcome": ["paid", "paid", "refused", "refused"],
    }


def test_a_formulas_error_is_unknown_and_noted(tmp_path):
    notes = []
    cases = read(tmp_path, CLEAN.replace("2.25", "#DIV/0!") + "gold,1.5,paid\n" * 40, notes)
    assert cases.columns["weight"][:3] == [1.5, None, 1200.5]
    assert notes == ["'weight' is unknown in 1 case with a formula's error"]


def test_a_category_takes_its_commonest_or_its_declared_spelling(tmp_path):
    table = "city,decision\nRome,a\nROME.,a\nRome,b\nbig apple,b\n"
    fields = {"city": {"aliases": {"New York": ["Big Apple"]}}}
    assert read(tmp_path, table, fields=fields).columns["city"] == [*["Rome"] * 3, "New York"]


@pytest.mark.parametrize(
    ("content", "declared", "cause"),
    [
        (
            CLEAN,
            {"outcome": {"from": "decisoin"}},
            "no column 'decisoin'. The nearest is 'decision'",
        ),
        (CLEAN.replace("2.25", "heavy"), {}, "'weight' mixes numbers and text, first in row 2"),
        (CLEAN, {"table": "gone.csv"}, "gone.csv cannot be read"),
        ("plan,decision\n", {}, "no (cases|rows)"),
        ("day,decision\n01/02/2025,a\n03/04/2025,b\n", {"date": "day"}, "day first or month first"),
        ("day,decision\n2025-01-02,a\nMarch 4,b\n", {"date": "day"}, "row 2 is no date"),
    ],
)
def test_a_bad_table_names_the_cause(tmp_path, content, declared, cause):
    with pytest.raises(StudyError, match=cause):
        read(tmp_path, content, **declared)


@pytest.mark.parametrize(
    ("cells", "days"),
    [
        (["01/02/2025", "13/02/2025"], ["2025-02-01", "2025-02-13"]),
        (["01/02/25", "02/13/25"], ["2025-01-02", "2025-02-13"]),
        (["01.02.2025", "4 March 2025"], ["2025-02-01", "2025-03-04"]),
        (["202503141030", "2025-03-15 10:30 IST"], ["2025-03-14", "2025-03-15"]),
        (["2025-03", "2024"], ["2025-03-01", "2024-01-01"]),
        (["2025-06-10T20:30-07:00", "20250611"], ["2025-06-10", "2025-06-11"]),
    ],
)
def test_a_column_shows_how_its_dates_are_written(tmp_path, cells, days):
    table = "day,decision\n" + "".join(f"{cell},paid\n" for cell in cells)
    assert [str(each.at.date()) for each in read(tmp_path, table, date="day").origins] == days


def test_a_table_that_is_not_unicode_says_how_it_was_read(tmp_path):
    table, notes = "town,decision\nŁeba,paid\nŁeba,refused\n".encode("cp1250"), []
    read(tmp_path, table, notes)
    assert "t.csv is not Unicode, and was read as Windows-1252" in notes[0]
    assert "`encoding`" in notes[0]
    assert read(tmp_path, table, encoding="cp1250").columns["town"] == ["Łeba", "Łeba"]


def test_names_and_identifiers_are_no_fields(tmp_path):
    people = ["Ines Duarte", "Tom Okafor", "Wen Li", "Sara Lindqvist"]
    rows = [f"{who},x{n}@example.com,0770090012{n},gold,paid" for n, who in enumerate(people)]
    notes = []
    cases = read(tmp_path, "\n".join(["customer,mail,phone,plan,decision", *rows]), notes)
    assert list(cases.columns) == ["plan", "outcome"]
    assert len(notes) == 3
