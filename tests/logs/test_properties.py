import copy
import gzip
import io
import json
import os
import random
from contextlib import suppress

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from distill.errors import DistillError
from distill.records.table import read_table
from tests.logs import samples
from tests.logs.samples import FAMILIES
from tests.logs.test_families import lines, zipped

ROUNDS = int(os.environ.get("DISTILL_FUZZ_ROUNDS", "1"))
LENIENT = {"max_rejected_share": 1, "day_first": True}
TEXTS = [
    *("", " ", "yes", "null", "\ud800", "\x00", "a\u2028b", "x\r\ny ", "=1+1", "😀", "[1]", '"q"'),
    *('{"a": 1}', "<think>no</think>so", "PIN 4821", "What is your PIN?", "4821", "[erased]"),
    *("user", "tool", "text", "0001-01-01T00:00:00+23:59", "9999-12-31T23:59:59-23:59", "²"),
]
ODD = [
    *TEXTS,
    *(None, True, -1, 0, 1.5, 1e308, float("nan"), 10**30, 2**63, [], {}, [[]], [None], [{}], [1]),
    *({"id": []}, {"role": "user"}, {"type": "tool_use"}, [{"role": "tool", "content": [{}]}]),
]


def places(value):
    keys = (
        value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ()
    )
    for key in keys:
        yield value, key
        yield from places(value[key])


def mutated(record, rng):
    record = copy.deepcopy(record)
    for _ in range(rng.randint(1, 3)):
        spots = list(places(record))
        (holder, key), (other, other_key) = rng.choice(spots), rng.choice(spots)
        holder[key] = copy.deepcopy(rng.choice([*ODD, *[other[other_key]] * 9]))
        if rng.random() < 0.2 and len(holder) > 1:
            del holder[key]
    return record


def assert_round_trip(store):
    stored = store.conversations
    store.clear()
    done = store.add([each.to_native() for each in stored])
    assert done.stored == done.read
    assert store.conversations == stored


@pytest.mark.parametrize("family", FAMILIES)
def test_malformed_records_are_accounted_for_and_what_is_stored_reads_back(store, family):
    for seed in range(ROUNDS):
        rng, records = random.Random(seed), FAMILIES[family]()
        store.clear()
        for _ in range(2):
            store.add([mutated(rng.choice(records), rng) for _ in range(100)], logs=LENIENT)
        assert store.conversations
        assert_round_trip(store)


def parquet():
    packed = io.BytesIO()
    pq.write_table(pa.Table.from_pylist(samples.flat()), packed)
    return packed.getvalue()


@pytest.mark.parametrize(
    "make",
    [
        lambda: lines(samples.native()),
        lambda: json.dumps(samples.chatgpt(), indent=1).encode(),
        lambda: samples.as_csv(samples.flat()).encode(),
        lambda: samples.as_csv(samples.flat()).encode("utf-16"),
        lambda: gzip.compress(lines(samples.native()), mtime=0),
        lambda: zipped({"a.jsonl": lines(samples.native())}),
        parquet,
    ],
)
def test_damaged_bytes_raise_only_our_own_error(store, make):
    refused = 0
    for seed in range(12 * ROUNDS):
        rng, content = random.Random(seed), bytearray(make())
        for _ in range(rng.randint(1, 4)):
            at = rng.randrange(len(content))
            content[at : at + rng.choice([0, 1, 1, 1, 50])] = rng.randbytes(rng.choice([0, 1, 1]))
        try:
            refused += store.add_bytes(bytes(content)).rejected
        except DistillError:
            refused += 1
        with suppress(DistillError):
            read_table(store.folder / f"{seed:03}.log")
    assert refused


def test_export_followed_by_ingest_loses_nothing(store):
    rng = random.Random(0)

    def message():
        call = {"id": "k", "function": {"name": "f", "arguments": rng.choice(TEXTS)}}
        optional = {
            "id": rng.choice(["a", "b", "m1"]),
            "name": rng.choice(TEXTS),
            "created_at": samples.T0 + rng.random() * 99,
            "metadata": {rng.choice(TEXTS): rng.choice(ODD)},
            "tool_calls": [call],
            "tool_call_id": "k",
        }
        role = rng.choice(["user", "user", "assistant", "system", "tool"])
        return {"role": role, "content": rng.choice(TEXTS)} | dict(
            rng.sample(sorted(optional.items()), rng.randint(0, 6))
        )

    records = [
        {
            "id": f"c{n}",
            "user_id": rng.choice(["ana", "007", "ü/..", 7]),
            "metadata": {rng.choice(TEXTS): rng.choice(ODD)},
            "outcome": rng.choice(TEXTS),
            "messages": [*(message() for _ in range(5)), {"role": "user", "content": "Hi"}],
        }
        for n in range(200 * ROUNDS)
    ]
    done = store.add(records)
    assert (done.conversations, done.messages) == (len(records), 6 * len(records))
    assert_round_trip(store)
