"""What help desks export: private notes, transcripts in a cell, reply chains, a file a ticket."""

import json

import pytest

from tests.logs.samples import HIDDEN, T0, as_csv, turns_of
from tests.support import write_log

SAID = ["The kettle leaks.\nOrder number: 77", "We will send another.", "Thanks"]
KEEP_NOTES = {"exclude": {"private_notes": False}}


def ticket(usual, note):
    turns = [each | usual for each in turns_of(SAID)]
    return [turns[0], {"role": "agent", "content": HIDDEN} | note, *turns[1:]]


def rows(turns):
    return [{"ticket_id": 1, "user_id": "ana", "time": T0 + n} | m for n, m in enumerate(turns)]


def whole(turns):
    return [{"id": "1", "user_id": "ana", "messages": turns}]


@pytest.mark.parametrize(
    ("usual", "note"),
    [
        ({"Public": True}, {"Public": False}),
        ({"is_private": 0}, {"is_private": 1}),
        ({"type": "comment"}, {"type": "Internal note"}),
        ({}, {"role": "note"}),
    ],
)
def test_a_private_note_is_never_stored_and_its_ticket_is(store, usual, note):
    done = store.add_bytes(as_csv(rows(ticket(usual, note))).encode())
    assert done.dropped == {"private_note": 1} and store.said == {"ana": SAID}
    store.add([each | {"user_id": "bo"} for each in whole(ticket(usual, note))])
    assert store.said == {"ana": SAID, "bo": SAID} and HIDDEN not in store.dump
    assert [each.id for each in store.conversations[1].messages] == ["m1", "m3", "m4"]


@pytest.mark.parametrize("shape", [rows, whole])
def test_notes_that_were_stored_before_are_taken_out(store, shape):
    store.add(shape(ticket({"public": True}, {"public": False})), logs=KEEP_NOTES)
    assert HIDDEN in store.said["ana"]
    store.ingest(*([store.folder / "000.jsonl"] if shape is whole else []))
    assert store.said == {"ana": SAID} and HIDDEN not in store.dump


@pytest.mark.parametrize("shape", [rows, whole])
@pytest.mark.parametrize("excluded", [{"via": "trigger"}, {"content": f"{HIDDEN[:4]}*"}])
def test_settings_exclude_single_messages(store, shape, excluded):
    turns = ticket({"via": "mail"}, {"via": "Trigger"})
    store.add(shape(turns), logs={"exclude": {"messages": excluded}})
    assert store.said == {"ana": SAID} and HIDDEN not in store.dump


SCRIPTS = [
    f"Customer: {SAID[0]}\nInternal note: {HIDDEN}\nAgent: {SAID[1]}\nCustomer: {SAID[2]}",
    f"[10:02] Visitor 12: {SAID[0]}\r\n\r\n[10:03] Sam (Agent): {SAID[1]}\r\n(10:04) user: Thanks",
    json.dumps([["customer", SAID[0]], ["agent", SAID[1]], ["customer", SAID[2]]]),
]


@pytest.mark.parametrize("cell", SCRIPTS)
def test_a_transcript_in_one_cell(store, cell):
    store.add_bytes(as_csv([{"Ticket ID": 9, "Customer ID": "ana", "Transcript": cell}]).encode())
    assert store.said == {"ana": SAID} and store.conversations[0].id == "9"
    assert HIDDEN not in store.dump


def test_a_speaker_known_only_by_name_is_not_heard_as_the_customer(store):
    record = {"user_id": "ana", "transcript": "Customer: It leaks.\nSam: I am a plumber."}
    assert store.add([record], logs={"max_rejected_share": 1}).dropped == {"unknown_role": 1}
    store.add([record], logs={"roles": {"Sam": "assistant"}})
    assert [each.role for each in store.conversations[0].messages] == ["user", "assistant"]


def test_a_path_names_the_user_and_the_conversation(store):
    files = {
        "ana/t1.json": json.dumps(turns_of(SAID), indent=1),
        "bo/t2.txt": SCRIPTS[0],
        "cy/t3.csv": as_csv(turns_of(SAID)),
        "di/t4.json": SCRIPTS[2],
    }
    for name, content in files.items():
        write_log(store.folder / "desk" / name, []).write_bytes(content.encode())
    store.ingest(store.folder / "desk", logs={"paths": ["desk/{user_id}/{conversation_id}.*"]})
    assert store.said == dict.fromkeys(("ana", "bo", "cy", "di"), SAID)
    assert [each.id for each in store.conversations] == ["t1", "t2", "t3", "t4"]


def test_reply_chains_join_across_nights_and_an_answer_goes_to_whom_it_answers(store):
    posts = [
        (1, "", "ana", True, SAID[0], True),
        (2, "1.0", "desk", False, HIDDEN, False),
        (3, 1, "bo", True, "Mine too.", True),
        (4, 2, "desk", False, SAID[1], True),
        (5, 4, "ana", True, SAID[2], True),
    ]
    names = ("id", "in_reply_to", "author_id", "inbound", "text", "public")
    table = [dict(zip(names, each, strict=True)) | {"time": T0 + each[0]} for each in posts]
    for night in (table[3:], table[:3]):
        store.add_bytes(as_csv(night).encode())
    assert store.said == {"ana": SAID, "bo": ["Mine too."]} and HIDDEN not in store.dump
    assert {each.id for each in store.conversations} == {"1"}
