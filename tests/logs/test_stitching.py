import json
import random

import pytest

from distill.ingest import intake, stitcher
from distill.ingest.admission import Window
from distill.times import from_iso
from tests.logs import samples
from tests.logs.samples import EXPECTED, STITCHED, T0, completion, turns_of
from tests.support import chat, write_log

LENIENT = {"max_rejected_share": 1}


def call(number, texts, **metadata):
    request = {"user": "ana", "messages": turns_of(texts[:-1]), "metadata": metadata}
    return {"request": request, "response": completion(f"k{number}", T0 + number, texts[-1])}


def row(role, text, **more):
    return {"chat_id": "c", "user_id": "ana", "role": role, "text": text, **more}


@pytest.mark.parametrize("family", [*STITCHED, samples.spans_without_sessions])
def test_shuffled_split_and_repeated_logs_give_the_same_conversations(store, family):
    records = family()
    store.add(records)
    at_once = store.conversations
    assert store.said == EXPECTED
    for seed in range(2):
        store.clear()
        rng, nights = random.Random(seed), store.folder / f"nights-{seed}"
        arrivals = rng.sample(records, len(records)) + rng.sample(records, 2)
        for night in range(3):
            write_log(nights / f"{rng.random()}.jsonl", arrivals[night::3])
            store.ingest(nights, logs=LENIENT)
        assert store.conversations == at_once


@pytest.mark.parametrize("family", [samples.native, samples.opentelemetry, samples.flat])
def test_the_size_of_a_batch_changes_nothing(store, monkeypatch, family):
    def outcome():
        store.clear()
        done = store.add(family() + family()[:1] * (family is not samples.flat))
        return store.conversations, done.stored, done.duplicates

    in_one = outcome()
    monkeypatch.setattr(intake, "BATCH_MESSAGES", 1)
    assert outcome() == in_one


def test_a_conversation_goes_on_after_its_first_log_is_gone(store):
    first, *rest = samples.helicone()
    store.add([first])
    (store.folder / "000.jsonl").unlink()
    store.add(rest)
    assert store.said == EXPECTED


def test_a_night_loads_only_the_conversations_that_it_continues(store, monkeypatch):
    def night(user):
        spans = json.dumps(samples.spans_without_sessions()[:2])
        return json.loads(spans.replace("ines", user).replace("t1-1", user))

    store.add(night("ana"))
    monkeypatch.setattr(stitcher, "unpack", None)
    assert store.add(night("bo")).conversations == 1


def test_after_an_edit_the_later_history_wins(store):
    start = ["Plan a trip.", "Where to?"]
    store.add([call(1, start), call(2, [*start, "Oslo", "It is cold."])])
    store.add([call(3, [*start, "Rome", "It is warm."])])
    assert store.said == {"ana": [*start, "Rome", "It is warm."]}


def test_calls_that_send_only_the_newest_turn_are_joined_by_their_id(store):
    exchanges = [["Book it", "Sure?"], ["yes", "Really?"], ["yes", "Booked."]]
    store.add([call(n, each, session_id="s") for n, each in enumerate(exchanges)])
    assert store.said == {"ana": [text for each in exchanges for text in each]}


def test_two_conversations_that_open_alike_stay_apart(store):
    one, other = ["Hi", "Hello!", "My bike is bent.", "Oh."], ["Hi", "Hey.", "Any soup?", "Leek."]
    store.add([call(1, one[:2]), call(2, other[:2]), call(3, one), call(4, other)])
    assert [[m.content for m in each.messages] for each in store.conversations] == [one, other]


def test_rows_without_ids_or_times_keep_their_repeats_and_are_not_doubled(store):
    rows = [row("user", "yes"), row("bot", "Sure?"), row("user", "yes"), row("user", "yes")]
    store.add(rows[:3])
    assert store.add(rows).duplicates == 3
    assert store.said == {"ana": ["yes", "Sure?", "yes", "yes"]}


def test_an_answer_is_masked_although_its_question_comes_a_night_later(store):
    store.add([row("user", "4821", sent_at=T0 + 1)])
    store.add([row("bot", "What is your PIN?", sent_at=T0)])
    assert store.said == {"ana": ["What is your PIN?", "[PIN]"]}
    assert "'4821'" not in store.dump and '"4821"' not in store.dump


def test_rows_that_are_read_again_under_other_settings_are_not_doubled(store):
    path = write_log(store.folder / "rows", [row("user", "Hi", sent_at="2025-03-04 10:00")])
    store.ingest(path)
    store.ingest(path, logs={"timezone": "Asia/Tokyo"}, user="nobody")
    [stored] = store.conversations
    assert [m.created_at for m in stored.messages] == [from_iso("2025-03-04T01:00Z")]


def test_a_window_takes_whole_conversations_and_leaves_the_rest_for_later(store, monkeypatch):
    monkeypatch.setattr(intake, "BATCH_MESSAGES", 1)
    rows = [row("user", "Early", sent_at=T0 - 9), row("user", "Late", sent_at=T0 + 9)]
    path = write_log(store.folder / "log", [*rows, chat("d", "bo", "Inside")])
    done = store.ingest(path, window=Window(start=from_iso("2025-03-04T10:00Z")))
    assert (store.said, done.left_out) == ({"bo": ["Inside"]}, {"outside_window": 2})
    store.ingest(path)
    assert store.said == {"ana": ["Early", "Late"], "bo": ["Inside"]}
