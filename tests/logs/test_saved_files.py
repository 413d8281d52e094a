"""Files as people, Windows and spreadsheets save them."""

import json
import unicodedata

import pytest

from distill.config.loading import load_settings
from distill.records.table import read_table
from distill.records.textstream import CHUNK_BYTES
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
    assert read_table(store.folder / "cases").rows == CASES
    (store.folder / "distill.toml").write_bytes('sources = ["Köln"]\r\n'.encode(encoding))
    assert load_settings(Workspace(store.folder)).sources == ("Köln",)


@pytest.mark.parametrize("layout", TABLES)
def test_layouts_of_tables(store, layout):
    assert store.add_bytes(TABLES[layout](samples.flat()).encode()).rejected == 0
    assert store.said == EXPECTED
    (store.folder / "cases").write_bytes(TABLES[layout](CASES).encode())
    assert read_table(store.folder / "cases").rows == CASES


def test_a_row_of_totals_is_no_case_and_accents_have_one_spelling(store):
    saved = unicodedata.normalize("NFD", as_csv(CASES) + "Total,,41,,\r\n")
    (store.folder / "cases").write_bytes(saved.encode())
    assert read_table(store.folder / "cases").rows == CASES


def test_text_under_an_unknown_name_is_rejected_not_taken_for_silence(store):
    odd = {"id": "x", "user_id": "ana", "messages": [{"role": "user", "says": "Hello"}]}
    assert store.add([odd, *samples.native()]).dropped == {"no_text": 1}


@pytest.mark.parametrize(
    ("encoding", "text"),
    [("cp1251", "Привет из Казани"), ("shift_jis", "札幌に住んでいます"), ("cp1250", "PÓŁ Łodzi")],
)
def test_a_file_that_is_not_unicode_is_read_by_the_setting(store, encoding, text):
    table = f"user_id,role,text\nana,user,{text}\n"
    [note] = store.add_bytes(table.encode(encoding), logs={"encoding": encoding}).notes
    assert f"000.log is not Unicode, and was read as {encoding}" in note
    assert not store.add_bytes(
        table.replace("ana", "bo").encode(), logs={"encoding": encoding}
    ).notes
    assert store.said == {"ana": [text], "bo": [text]}


def test_a_few_windows_bytes_spoil_no_utf8_however_late_they_come(store):
    start = "user_id,role,text\nana,user,Łódź\n" + "\n" * CHUNK_BYTES
    note = store.add_bytes(start.encode() + "bo,user,Köln\n".encode("cp1252")).notes[0]
    assert "Windows-1252" in note and "`encoding` in [logs]" in note
    assert store.said == {"ana": ["Łódź"], "bo": ["Köln"]}


POLISH = "Mieszkam w Łodzi"
SAID = [{"role": "user", "content": POLISH}]


@pytest.mark.parametrize("user", ["ana", "Łucja"])
@pytest.mark.parametrize(
    "record",
    [
        {"id": "c", "messages": SAID},
        {"messages": SAID},
        {"chat_id": "c", "role": "user", "text": POLISH},
        {"request": {"messages": SAID}, "response": {"choices": []}},
    ],
    ids=["native", "no id", "row", "call"],
)
def test_setting_the_encoding_corrects_what_was_stored(store, record, user):
    record = record | {"user_id": user}
    store.add_bytes(json.dumps(record, ensure_ascii=False).encode("cp1250") + b"\n")
    assert list(store.said.values()) == [["Mieszkam w £odzi"]]
    store.ingest(store.folder / "000.log", logs={"encoding": "cp1250"})
    assert store.said == {user: [POLISH]}


def test_a_new_encoding_keeps_what_other_and_earlier_files_gave(store):
    head, log = "chat_id,user_id,role,text,time\n", store.folder / "today.csv"
    store.add_bytes(f"{head}c,ana,user,First,2025-03-01\n".encode())
    for row in ("c,ana,user,Second,2025-03-02", f"c,ana,user,{POLISH},2025-03-03"):
        log.write_bytes(f"{head}{row}\n".encode("cp1250"))
        store.ingest(log)
    store.ingest(log, logs={"encoding": "cp1250"})
    assert store.said == {"ana": ["First", "Second", POLISH]}


def test_a_stray_separator_or_a_rounded_id_is_rejected_not_misread(store):
    rows = ["chat_id,user_id,role,text", "c,ana,user,Hi", "c,ana,user,a,b", "c,1.2E+15,user,Hi", ""]
    done = store.add_bytes("\n".join(rows).encode())
    assert [each[1:] for each in done.rejects] == [(3, "bad_row"), (4, "bad_id")]
