import gzip
import io
import json
import zipfile

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from tests.logs import samples
from tests.logs.samples import EXPECTED, FAMILIES, HIDDEN, T0


def zipped(members):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return packed.getvalue()


def lines(records):
    return "".join(json.dumps(each) + "\n" for each in records).encode()


@pytest.mark.parametrize("family", FAMILIES)
def test_each_family_gives_the_dialogue_and_nothing_else(store, family):
    done = store.add(FAMILIES[family]())
    assert store.said == EXPECTED
    assert list(done.formats) == [family] and done.stored == done.read
    assert HIDDEN not in str(store.conversations)
    assert "My PIN is 4821" not in store.dump


@pytest.mark.parametrize(
    "pack",
    [
        lambda records: json.dumps(records).encode(),
        lambda records: json.dumps(records, indent=2).encode("utf-16"),
        lambda records: json.dumps({"meta": {"page": 1}, "data": records}, indent=1).encode(),
        lambda records: "".join(json.dumps(each, indent=1) for each in records).encode(),
        lambda records: gzip.compress(lines(records)),
        lambda records: zipped({"a/b.gz": gzip.compress(lines(records)), "logo.png": b"\x01" * 9}),
    ],
)
def test_the_packing_does_not_matter(store, pack):
    assert store.add_bytes(pack(samples.openai())).rejected == 0
    assert store.said == EXPECTED


def test_parquet_rows_are_read(store):
    table = pa.Table.from_pylist(samples.flat())
    table = table.set_column(4, "Sent At", table[4].cast(pa.timestamp("ms")))
    pq.write_table(table, store.folder / "rows")
    store.ingest(store.folder / "rows")
    assert store.said == EXPECTED
    assert store.conversations[0].started_at.timestamp() == T0


@pytest.mark.parametrize("is_unpacked", [False, True])
def test_a_chatgpt_export_brings_its_user_and_votes(store, is_unpacked):
    talk = samples.chatgpt()[0] | {"user_id": None}
    vote = {"conversation_id": "t1", "message_id": "n5", "rating": "thumbsDown"}
    members = {"conversations-000.json": [talk], "user.json": {"id": "user-9"}}
    members |= {"message_feedback.json": [vote], "shared_conversations.json": [{"id": "x"}]}
    export = zipped({name: json.dumps(value) for name, value in members.items()})
    zipfile.ZipFile(io.BytesIO(export)).extractall(store.folder / "export")
    done = store.ingest(store.folder / "export") if is_unpacked else store.add_bytes(export)
    [stored] = store.conversations
    assert (stored.user, stored.outcome, done.read) == ("user-9", "thumbs_down", 1)


def test_tools_and_descriptions_are_kept_and_attachments_are_counted(store):
    picture = {"type": "image", "source": {"data": "QUJD"}, "caption": "A cracked mug"}
    use = {"type": "tool_use", "id": "u1", "name": "refund", "input": {"order": 7}}
    result = {"type": "tool_result", "tool_use_id": "u1", "content": "denied", "is_error": True}
    turns = [
        {"role": "user", "content": [picture, {"type": "document"}]},
        {"role": "assistant", "content": [use]},
        {"role": "user", "content": [result]},
    ]
    store.add([{"system": "Be kind.", "messages": turns}], user="ana")
    _, shown, called, answered = store.conversations[0].messages
    assert (shown.content, shown.metadata) == ("A cracked mug", {"attachments": 2})
    assert called.tool_calls[0]["function"] == {"name": "refund", "arguments": '{"order":7}'}
    assert (answered.role, answered.tool_call_id) == ("tool", "u1")
    assert answered.metadata == {"is_error": True}


def test_a_vote_in_a_later_export_reaches_the_conversation(store):
    records = samples.helicone()
    store.add([each | {"feedback_rating": None} for each in records])
    assert store.add(records).conversations == 1
    assert [each.outcome for each in store.conversations] == [None, "thumbs_up"]


def test_calls_that_are_no_chat_are_left_out_and_those_without_text_are_rejected(store):
    call = samples.litellm()[1]
    done = store.add([call, call | {"call_type": "embedding"}, call | {"messages": {}}])
    assert done.dropped == {"not_a_chat": 1, "no_body": 1}


def test_settings_name_unusual_fields_and_roles(store):
    table = "visit,who,patient,said\nv1,Patient,p7,It itches.\nv1,nurse,p7,Since when?\n"
    fields = {"conversation_id": "visit", "user_id": "patient", "role": "who", "content": "said"}
    roles = {"patient": "user", "nurse": "assistant"}
    store.add_bytes(table.encode(), logs={"fields": fields, "roles": roles})
    nested = {"id": 1, "ref": "v2", "who": {"id": "p8"}, "turns": [{"by": "user", "said": "Hi"}]}
    fields |= {"conversation_id": "ref", "user_id": "who.id", "messages": "turns", "role": "by"}
    store.add([nested], logs={"fields": fields})
    assert store.said == {"p7": ["It itches.", "Since when?"], "p8": ["Hi"]}
    assert [each.id for each in store.conversations] == ["v1", "v2"]


def test_logs_are_read_from_s3_and_only_when_they_change(store, s3):
    first, *rest = samples.openai()
    s3.store.pipe(f"{s3.url}/day/1.jsonl.gz", gzip.compress(lines([first])))
    s3.store.pipe(f"{s3.url}/day/2.zip", zipped({"calls.jsonl": lines(rest[:1])}))
    assert store.ingest(f"{s3.url}/day").read == 2
    assert store.ingest(f"{s3.url}/day/*").read == 0
    s3.store.pipe(f"{s3.url}/day/2.zip", zipped({"calls.jsonl": lines(rest)}))
    assert store.ingest(f"{s3.url}/day").unchanged_files == 1
    assert store.said == EXPECTED
