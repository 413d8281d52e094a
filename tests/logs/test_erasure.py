"""What ingest keeps for itself goes with the conversations."""

import json

import pytest

from distill.journal import Entry
from distill.pipeline.inbox import ERASE
from distill.pipeline.run import Request, erase, run
from distill.store.journal import post
from distill.store.tombstones import Tombstones
from distill.workspace import Workspace
from tests.logs import samples
from tests.logs.test_families import lines, zipped
from tests.support import chat, distill_command, only_steps, write_log


@pytest.fixture
def workspace(tmp_path):
    workspace = Workspace(tmp_path / "workspace")
    workspace.root.mkdir()
    configure(workspace)
    return workspace


def configure(workspace, more=""):
    workspace.settings_file.write_text(f'sources = ["../logs"]\n{only_steps("passages")}{more}')


def holding(workspace, *phrases):
    files = [p for p in workspace.root.rglob("*") if p.is_file() and p != workspace.settings_file]
    return [p.name for p in files if any(each.encode() in p.read_bytes() for each in phrases)]


def forget(workspace, user):
    post(workspace, [Entry(ERASE, user)])
    return erase(workspace).receipt


def test_no_byte_of_a_forgotten_user_remains_or_returns(workspace, tmp_path):
    def renamed(records):
        return json.loads(json.dumps(records).replace('"ines"', '"ines-kallas"'))

    spans = renamed(samples.opentelemetry())
    write_log(tmp_path / "logs" / "others.jsonl", spans[6:])
    own = zipped({"ines-kallas.jsonl": lines(spans[:4]) + b"broken\n"})
    (tmp_path / "logs" / "ines-kallas.zip").write_bytes(own)
    run(workspace, Request())
    assert holding(workspace, "ines-kallas") and holding(workspace, "Hiiumaa")

    receipt = forget(workspace, "ines-kallas")
    assert holding(workspace, "ines-kallas", "Hiiumaa") == []
    assert any("ines-kallas.zip" in each for each in receipt["not_reached"])

    years_later = renamed(samples.openai())[2]
    years_later["response"]["created"] += 10**9
    write_log(tmp_path / "logs" / "later.jsonl", [*spans[:6], years_later])
    assert run(workspace, Request()).steps["ingest"].dropped["erased"] == 7
    assert holding(workspace, "Hiiumaa") == []


def test_an_erased_span_stays_out_of_a_conversation_that_goes_on(workspace, tmp_path):
    first, second, third = samples.openai()[:3]
    write_log(tmp_path / "logs" / "1.jsonl", [first])
    run(workspace, Request())
    talk = json.loads(distill_command(workspace.root, "export", "conversations").stdout)
    stones = Tombstones(workspace.erasures)
    stones.bury_span("ines", talk["id"], talk["messages"][1]["id"], "Hiiumaa")
    stones.save()
    for night in ([], [second], [first, third]):
        write_log(tmp_path / "logs" / f"night-{len(night)}.jsonl", night)
        run(workspace, Request())
        assert holding(workspace, "Hiiumaa") == []
    talk = json.loads(distill_command(workspace.root, "export", "conversations").stdout)
    expected = [each.replace("Hiiumaa", "[erased]") for each in samples.EXPECTED["ines"]]
    assert [each["content"] for each in talk["messages"][1:]] == expected


@pytest.mark.parametrize("order", ["merge run forget", "merge forget", "forget merge"])
def test_an_erasure_covers_both_ids_of_a_person(workspace, tmp_path, order):
    talks = [chat("a", "old-self", "I breed axolotls."), chat("b", "bo", "I row.")]
    write_log(tmp_path / "logs" / "1.jsonl", talks)
    steps = {
        "merge": lambda: configure(workspace, '[logs.aliases]\nold-self = "new-self"'),
        "run": lambda: run(workspace, Request()),
        "forget": lambda: forget(workspace, "new-self" if order[0] == "m" else "old-self"),
    }
    for step in ("run", *order.split(), "run"):
        steps[step]()
    assert holding(workspace, "axolotls", "old-self", "new-self") == []
