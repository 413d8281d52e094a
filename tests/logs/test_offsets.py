"""Each time keeps its speaker's UTC offset, and no id depends on it."""

import json
from datetime import UTC, datetime

import pytest

from distill.ingest.admission import Window
from distill.ingest.offsets import OWED
from distill.journal import Entry
from distill.memory import Memory
from distill.store.conversations import user_logs
from distill.times import from_iso, to_iso
from tests.support import chat, write_log

EVENING, IN_UTC = "2025-06-10T20:30:00-07:00", "2025-06-11T03:30:00Z"
HELLO = [{"role": "user", "content": "Hello there"}]
REPLY = {"choices": [{"message": {"role": "assistant", "content": "Good evening"}}]}
RECORDS = {
    "native": {"id": "c", "messages": HELLO},
    "no id": {"messages": HELLO},
    "row": {"role": "user", "text": "Hello there"},
    "call": {"request": {"messages": HELLO}, "response": REPLY},
    "call in a session": {
        "request": {"messages": HELLO, "metadata": {"session_id": "s"}},
        "response": REPLY,
    },
}
each_record = pytest.mark.parametrize("record", RECORDS.values(), ids=RECORDS)


def at(time, record):
    return [record | {"created_at": time}]


def starts(store):
    return [to_iso(each.started_at) for each in store.conversations]


def exported(store):
    return json.dumps([each.to_native() for each in store.conversations])


@pytest.mark.parametrize(
    ("logged", "stored"),
    [
        (EVENING, EVENING),
        ("2025-06-10 20:30", "2025-06-10T20:30:00-06:00"),
        ("2025-01-10 20:30", "2025-01-10T20:30:00-07:00"),
        (IN_UTC, "2025-06-10T21:30:00-06:00"),
        (1749612600, "2025-06-10T21:30:00-06:00"),
        ("0001-01-01T00:00:00Z", "0001-01-01T00:00:00Z"),
    ],
)
def test_a_time_without_an_offset_of_its_own_takes_the_zone(store, logged, stored):
    store.add([chat("c", "ana", "Hi", at=logged)], logs={"timezone": "America/Denver"})
    assert starts(store) == [stored]
    assert store.warehouse.rows("SELECT started_at FROM conversations") == [
        (from_iso(stored).astimezone(UTC).replace(tzinfo=None),)
    ]


@each_record
@pytest.mark.parametrize("times", [(IN_UTC, EVENING), (EVENING, IN_UTC)])
def test_the_copy_with_offsets_wins_and_has_the_same_ids(store, record, times):
    store.add(at(IN_UTC, record), user="ana")
    without, digest = exported(store), user_logs(store.warehouse)[0].digest
    store.clear()
    for time in times:
        store.add(at(time, record), user="ana")
    assert exported(store) == without.replace(IN_UTC, EVENING)
    assert user_logs(store.warehouse)[0].digest != digest  # so the user is distilled again


def test_offsets_do_not_decide_between_copies_that_say_different_things(store):
    def winners(time):
        store.clear()
        store.add([chat(f"c{n}", "ana", text, at=time) for n in range(8) for text in "ab"])
        return [each.messages[0].content for each in store.conversations]

    assert winners(EVENING) == winners(IN_UTC)


@each_record
def test_changing_the_zone_moves_what_is_stored_either_way(store, record):
    store.add(at(IN_UTC, record), user="ana", logs={"timezone": "America/Los_Angeles"})
    assert starts(store) == [EVENING]
    store.ingest(store.folder / "000.jsonl", user="ana")
    assert starts(store) == [IN_UTC]


@each_record
def test_offsets_are_restored_from_an_origin_that_is_not_named(store, record):
    store.add(at(IN_UTC, record), user="ana")
    without = exported(store)
    never_stored = chat("other", "bo", "Outside the window", at=EVENING)
    write_log(store.folder / "000.jsonl", [*at(EVENING, record), never_stored])
    store.warehouse.set_state(OWED, True)
    assert not store.ingest().notes
    assert exported(store) == without.replace(IN_UTC, EVENING)


def test_times_whose_logs_are_gone_stay_in_utc_with_one_note(store):
    store.add([chat("c", "ana", "Hi", at=IN_UTC)])
    (store.folder / "000.jsonl").unlink()
    store.warehouse.set_state(OWED, True)
    [note] = store.ingest().notes
    assert "stay in UTC" in note and "000.jsonl" in note
    assert starts(store) == [IN_UTC] and not store.ingest().notes


def test_rows_without_ids_are_not_doubled_when_their_file_is_read_again(store):
    rows = at(EVENING, RECORDS["row"]) * 2
    store.add(rows, user="ana", window=Window(datetime(2025, 1, 1, tzinfo=UTC)))
    store.ingest(store.folder / "000.jsonl", user="ana")
    assert store.said == {"ana": ["Hello there"] * 2}


def test_a_stored_memory_keeps_the_speakers_day():
    made = Memory("m", "card", "ana", "Hi", valid_from=from_iso(EVENING))
    assert str(Memory.from_dict(made.to_dict()).valid_from.date()) == "2025-06-10"


def test_a_journal_entry_has_one_id_in_any_zone():
    assert len({Entry("pin", "ana", at=from_iso(time)).id for time in (EVENING, IN_UTC)}) == 1
