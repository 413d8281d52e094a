import gzip
import json

import pytest

from distill.errors import DistillError, UsageError
from distill.ingest import reading
from distill.store.conversations import source_files
from distill.times import from_iso
from tests.logs import samples
from tests.logs.test_families import lines, zipped
from tests.support import chat, distill_command, write_log

ANA, BO = chat("c", "ana", "I keep bees.", "Lovely."), chat("c", "bo", "I row.")
UNOWNED = {"messages": [{"role": "user", "content": "I keep bees."}]}


def test_two_users_with_one_conversation_id_do_not_collide(store):
    store.add([ANA, BO, *samples.flat()[:1], samples.flat()[0] | {"Customer ID": "cy"}])
    assert set(store.said) == {"ana", "bo", "ines", "cy"}


def test_the_longer_copy_wins_in_either_order(store):
    short = ANA | {"messages": ANA["messages"][:1]}
    assert [store.add([each]).conversations for each in (short, ANA, short, ANA)] == [1, 1, 0, 0]
    assert store.said == {"ana": ["I keep bees.", "Lovely."]}
    assert len(source_files(store.warehouse, [("ana", "c")])) == 4


def test_an_unchanged_file_is_not_parsed_even_if_it_was_copied_again(store, monkeypatch):
    path = write_log(store.folder / "log", [ANA, ["broken"]])
    store.ingest(path)
    monkeypatch.setattr(reading, "unpack", None)
    assert store.ingest(path).unchanged_files == 1
    path.write_bytes(path.read_bytes())
    assert store.ingest(path).unchanged_files == 1
    assert "line 2" in (store.folder / "data/reports/rejected.txt").read_text()


def test_a_log_without_users_needs_an_owner_and_gets_stable_ids(store):
    for records in ([UNOWNED], [{"chat_id": "c", "role": "user", "text": "Hi"}]):
        with pytest.raises(UsageError, match="--user"):
            store.add(records)
    assert store.add([BO, UNOWNED]).dropped == {"no_user": 1}
    assert store.add([UNOWNED, BO], user="ana").conversations == 1
    assert store.add([UNOWNED], user="ana").duplicates == 1
    assert store.said == {"ana": ["I keep bees."], "bo": ["I row."]}


def test_rows_of_an_owner_do_not_join_another_users_conversation_of_that_id(store):
    store.add([{"chat_id": "1", "user_id": "bo", "role": "user", "text": "Mine"}])
    store.add([{"chat_id": "1", "role": "user", "text": "Ours"}], user="ana")
    assert store.said == {"ana": ["Ours"], "bo": ["Mine"]}


def test_excluded_traffic_is_never_stored(store):
    staging = chat("s", "cy", "Staged words", metadata={"env": {"name": "Staging"}})
    opted_out = chat("o", "di", "Private words", metadata={"opt_out": True})
    exclude = {"users": ["INE*"], "metadata": {"env.name": "staging", "opt_out": True}}
    done = store.add([ANA, staging, opted_out, *samples.langfuse()], logs={"exclude": exclude})
    assert set(store.said) == {"ana", "tariq"} and done.left_out == {"excluded": 11}
    assert "words" not in store.dump and "ferry" not in store.dump
    later = store.ingest(logs={"exclude": {"users": ["ana"]}})
    assert "distill forget" in later.notes[0]


def test_merged_ids_hold_for_what_is_stored_and_what_comes(store):
    first, *rest = samples.helicone()[:3]
    store.add([ANA, first])
    logs = {"aliases": {"ana": "Ana B", "ines": "Ines C"}}
    store.add([ANA, *(each | {"request_user_id": "Ines C"} for each in rest)], logs=logs)
    assert store.said == {"Ana B": ["I keep bees.", "Lovely."], "Ines C": samples.EXPECTED["ines"]}
    assert len(source_files(store.warehouse, [("Ines C", "t1")])) == 2


def test_a_mask_that_is_switched_on_reaches_what_is_stored(store):
    store.add([*samples.openai(), chat("p", "bo", "PIN 4821")], logs={"mask": {"pins": False}})
    assert "PIN is 4821" in store.dump
    store.ingest()
    assert "is 4821" not in store.dump
    assert store.said == samples.EXPECTED | {"bo": ["PIN [PIN]"]}


@pytest.mark.parametrize(
    "spelt",
    [
        1741082400,
        "1741082400000",
        "2025-03-04T11:00:00+01:00",
        "4 March 2025 10:00",
        45720.41666667,
        "Mar 4, 2025 5:00 AM EST",
        "Tue, 04 Mar 2025 10:00:00 GMT",
        "2025/03/04 10:00",
    ],
)
def test_times_are_read_however_they_are_spelt(store, spelt):
    store.add([ANA | {"created_at": spelt}])
    assert store.conversations[0].created_at == from_iso("2025-03-04T10:00:00Z")


def test_an_ambiguous_date_stops_the_run_until_a_setting_decides(store):
    records = [BO, ANA | {"created_at": "04/03/2025"}]
    with pytest.raises(UsageError, match=r"line 2: 04/03/2025 .* `day_first"):
        store.add(records)
    for day_first, month in ((False, 4), (True, 3)):
        store.add(records, logs={"day_first": day_first})
        assert store.conversations[0].created_at.month == month


def test_rejects_are_listed_and_good_lines_are_kept(store):
    odd_role = BO | {"messages": [{"role": "wizard", "content": "private"}]}
    done = store.add_bytes(lines([ANA]) + b'{"private\n' + lines([odd_role, BO, BO]))
    assert [each[1:] for each in done.rejects] == [(2, "bad_json"), (3, "unknown_role")]
    assert (done.stored, done.duplicates) == (2, 1)
    listed = (store.folder / "data/reports/rejected.txt").read_text()
    assert "000.log, line 3" in listed and "private" not in listed + str(done.notes)


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_a_half_written_line_is_picked_up_the_next_night(store, pack):
    path, content = store.folder / "log", pack(lines([ANA, BO]))
    path.write_bytes(content[:-20])
    assert store.ingest(path).dropped == {"unfinished": 1}
    path.write_bytes(content)
    assert store.ingest(path).dropped == {"duplicate": 1}
    assert set(store.said) == {"ana", "bo"}


def test_a_half_written_row_is_replaced_by_the_whole_one(store):
    path = store.folder / "log"
    content = "chat_id,user_id,role,text\nc,ana,user,Hi\nc,ana,user,I live in Köln\n".encode()
    for end in (-11, -4, -1, None):
        path.write_bytes(content[:end])
        store.ingest(path)
    assert store.said == {"ana": ["Hi", "I live in Köln"]}


def test_past_the_share_of_rejects_the_run_fails_every_time_and_stores_nothing(store):
    path = write_log(store.folder / "log", [ANA, *[{"what": 1}] * 10])
    for _ in range(2):
        with pytest.raises(DistillError, match=r"10 of 11 records .* line 2"):
            store.ingest(path)
    assert store.conversations == []
    assert store.ingest(path, logs={"max_rejected_share": 0.95}).conversations == 1


def test_records_past_a_limit_are_rejected(store):
    deep = json.loads("[" * 100 + "]" * 100)
    records = [ANA, chat("big", "bo", "x" * (1 << 20)), BO | {"metadata": {"deep": deep}}]
    done = store.add_bytes(lines(records) + b"[" * 99_999 + b"\n", logs={"max_record_mb": 1})
    assert done.dropped == {"too_large": 1, "too_deep": 2} and set(store.said) == {"ana"}


@pytest.mark.parametrize("pack", [gzip.compress, lambda content: zipped({"a": content})])
def test_an_archive_that_expands_too_far_is_refused(store, pack):
    with pytest.raises(DistillError, match="max_expansion"):
        store.add_bytes(pack(b" " * (40 << 20)))


def test_a_large_array_is_read_without_holding_it(store):
    records = [chat(f"c{n}", "ana", "word " * 4000) for n in range(120)]
    done = store.add_bytes(json.dumps(records).encode(), logs={"max_record_mb": 1})
    assert (done.conversations, done.rejected) == (120, 0)


def test_what_is_no_log_is_passed_over_in_a_folder_and_refused_by_name(store):
    write_log(store.folder / "in" / "log", [ANA])
    (store.folder / "in" / "README.md").write_text("# Our logs\n")
    (store.folder / "in" / "cut.zip").write_bytes(zipped({"a": lines([BO])})[:-30])
    done = store.ingest(store.folder / "in")
    assert (done.stored, done.dropped) == (1, {"damaged": 1}) and "README.md" in str(done.notes)
    with pytest.raises(DistillError, match=r"README.md is not JSON"):
        store.ingest(store.folder / "in" / "README.md")
    with pytest.raises(UsageError, match=r"no file at .*missing"):
        store.ingest(store.folder / "missing")


def test_the_commands_inspect_store_and_export(tmp_path):
    crowd = [chat(f"k{n}", "kiosk", "Hello") for n in range(30)]
    log = write_log(tmp_path / "logs" / "a.jsonl", [ANA, BO, *crowd, ["broken"]])
    found = json.loads(distill_command(tmp_path, "inspect", log, "--json").stdout)
    assert (found["formats"], found["users"], found["rejected"]) == ({"native": 32}, 3, 1)
    assert found["first"] == "2025-03-04T10:00:00Z" and "'kiosk' has 94%" in found["warnings"][1]
    assert not (tmp_path / "data").exists()

    (tmp_path / "distill.toml").write_text('sources = ["."]')
    done = json.loads(distill_command(tmp_path, "ingest", "--json").stdout)
    assert (done["conversations"], done["messages"], done["rejected"]) == (32, 33, 1)
    assert done["files"] == 1
    exported = distill_command(tmp_path, "export", "conversations", "--user", "ana", "--json")
    assert json.loads(exported.stdout) == [ANA]
