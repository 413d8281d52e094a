"""Files as people, Windows and spreadsheets save them."""

import json
import unicodedata

import pytest

from distill.config.loading import load_settings
from distill.errors import UsageError
from distill.records.table import read_table
from distill.workspace import Workspace
from tests.logs import samples
from tests.logs.samples import EXPECTED, as_csv

ENCODINGS = ("utf-8-sig", "utf-16", "utf-16-le", "cp1252")
TABLES = {
    "semicolons": lambda rows: as_csv(rows, delimiter=";"),
    "tabs": lambda rows: as_csv(rows, delimiter="\t"),
    "hint": lambda rows: "sep=|\r\n" + as_csv(rows, delimiter="|"),
    "title": lambda rows: "Export, March\r\n,,,,\r\n" + as_csv(rows),
    "empty rows": lambda rows: as_csv(rows).replace("\r\n", "\r\n\r\n,,,,\r\n"),
    "old Mac": lambda rows: as_csv(rows, lineterminator="\r"),
    "joined": lambda rows: as_csv(rows[:1]) + as_csv(rows[1:]),
}
CASES = [
    {"id": "007", "town": "Nîmes, Gard", "age": "", "note": "N/A", "paid": "yes"},
    {"id": "7", "town": "Köln", "age": "41", "note": "None", "paid": "no"},
]


@pytest.mark.parametrize("encoding", ENCODINGS)
def test_encodings_and_windows_line_ends(store, encoding):
    native = "".join(json.dumps(each, ensure_ascii=False) + "\r\n\r\n" for each in samples.native())
    for text in (native, as_csv(samples.flat())):
        store.clear()
        store.add_bytes(text.encode(encoding))
        assert store.said == EXPECTED
    (store.folder / "cases").write_bytes(as_csv(CASES).encode(encoding))
    assert read_table(store.folder / "cases") == CASES
    (store.folder / "distill.toml").write_bytes('sources = ["Köln"]\r\n'.encode(encoding))
    assert load_settings(Workspace(store.folder)).sources == ("Köln",)


@pytest.mark.parametrize("layout", TABLES)
def test_layouts_of_tables(store, layout):
    assert store.add_bytes(TABLES[layout](samples.flat()).encode()).rejected == 0
    assert store.said == EXPECTED
    (store.folder / "cases").write_bytes(TABLES[layout](CASES).encode())
    assert read_table(store.folder / "cases") == CASES


def test_a_row_of_totals_is_no_case_and_accents_have_one_spelling(store):
    saved = unicodedata.normalize("NFD", as_csv(CASES) + "Total,,41,,\r\n")
    (store.folder / "cases").write_bytes(saved.encode())
    assert read_table(store.folder / "cases") == CASES


def test_text_under_an_unknown_name_is_rejected_not_taken_for_silence(store):
    odd = {"id": "x", "user_id": "ana", "messages": [{"role": "user", "says": "Hello"}]}
    assert store.add([odd, *samples.native()]).dropped == {"no_text": 1}


def test_another_alphabet_needs_its_encoding_named(store):
    content = "user_id,role,text\nana,user,Привет из Казани\n".encode("cp1251")
    with pytest.raises(UsageError, match="`encoding`"):
        store.add_bytes(content)
    store.add_bytes(content, logs={"encoding": "cp1251"})
    assert store.said == {"ana": ["Привет из Казани"]}


def test_a_stray_separator_or_a_rounded_id_is_rejected_not_misread(store):
    rows = ["chat_id,user_id,role,text", "c,ana,user,Hi", "c,ana,user,a,b", "c,1.2E+15,user,Hi", ""]
    done = store.add_bytes("\n".join(rows).encode())
    assert [each[1:] for each in done.rejects] == [(3, "bad_row"), (4, "bad_id")]
