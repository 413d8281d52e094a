"""The chat analyst behind `distill run`, with a model that reads one kind of sentence well."""

import json
import os
import re
import signal
import subprocess
import sys
import threading
import time
from types import SimpleNamespace

import pytest

from distill import Snapshot
from distill.analysts.choosing import Limits
from distill.errors import DistillError, UsageError
from distill.journal import Entry
from distill.pipeline.session import Unobserved
from distill.store.journal import post
from tests.chat.desk import INSTRUMENTS, KEY, Desk, talk
from tests.mock_openai import error, text
from tests.support import distill_command, running, wait_until, write_log


def instruments(desk):
    return {user: desk.cards(user) for user in INSTRUMENTS}


EXPECTED = {user: [f"The user plays the {what}."] for user, what in INSTRUMENTS.items()}


@pytest.mark.parametrize("mode", ["live", "batch", "files"])
def test_every_mode_publishes_the_same_and_asks_for_nothing_twice(desk, server, mode):
    desk.configure(mode=mode)
    reports = desk.run_to_the_end()

    assert instruments(desk) == EXPECTED
    assert len(reports) == (1 if mode == "live" else 2), "summaries and cards share a round"
    assert len(server.batches) == (mode == "batch")
    assert desk.times_asked() == {1}
    assert not list(desk.workspace.batches.glob("*")) and not server.files
    again = desk.run()
    assert (again.requests, again.model_calls, again.published) == (0, 0, False)


@pytest.mark.parametrize(("mode", "share"), [("live", 1), ("batch", 0.5)])
def test_the_report_shows_what_the_server_billed(desk, server, mode, share):
    desk.configure(mode=mode, toml="prices.mock = { input = 2, output = 10 }", encoder="price = 0")
    usage = {"prompt_tokens": 700, "completion_tokens": 30}
    server.always = lambda chat: text(json.dumps(server.good_reply(chat)), usage=usage)
    billed = sum(report.cost for report in desk.run_to_the_end())
    assert billed == pytest.approx(len(server.chats) * (700 * 2 + 30 * 10) / 1e6 * share)


@pytest.mark.parametrize("mode", ["live", "batch"])
def test_a_call_cap_pauses_and_the_same_command_gets_through(desk, server, mode):
    desk.configure(mode=mode)
    assert "--max-calls 4" in desk.run(Limits(max_calls=4)).paused
    desk.answer_batches()
    assert len(server.chats) + len(server.embedded) == 4

    desk.run_to_the_end(Limits(max_calls=4))
    assert instruments(desk) == EXPECTED and desk.times_asked() == {1}


def test_a_cost_cap_holds_for_chat_and_embeddings_together(desk, server):
    desk.configure(toml="prices.mock = { input = 10, output = 10 }", encoder="price = 10")
    reports = desk.run_to_the_end(Limits(max_cost=0.08))

    assert len(reports) > 1 and all(0 < report.cost <= 0.08 for report in reports)
    assert instruments(desk) == EXPECTED and desk.times_asked() == {1}
    embedded = [each for request in server.embedded for each in request]
    assert len(embedded) == len(set(embedded))


@pytest.mark.parametrize(
    "priced", [{"encoder": "price = 1"}, {"toml": "prices.mock = { input = 1, output = 1 }"}]
)
def test_an_unknown_price_stops_a_capped_run_but_not_its_erasures(desk, server, priced):
    desk.configure(**priced)
    desk.run()
    sent = len(server.chats), len(server.embedded)
    post(desk.workspace, [Entry("erase", "ana")])

    with pytest.raises(UsageError, match="is not known"):
        desk.run(Limits(max_cost=5))

    assert instruments(desk) == EXPECTED | {"ana": []}
    assert not desk.files_that_hold(INSTRUMENTS["ana"])
    assert (len(server.chats), len(server.embedded)) == sent


def test_rounds_can_end_while_the_logs_go_on_growing(desk):
    desk.configure(mode="batch")
    settings = desk.workspace.settings_file
    settings.write_text(f'sources = ["log.jsonl"]\n{settings.read_text()}')
    assert desk.command("run").exit_code == 3
    desk.answer_batches()
    write_log(desk.log, [talk("ana", "cello") | {"id": "ana-2"}])

    assert desk.command("run", "--no-ingest").exit_code == 0
    assert instruments(desk) == EXPECTED
    assert desk.command("run").exit_code == 3, "the new conversation is not lost"


def test_a_flow_waits_for_its_batch_and_reads_no_more_logs_meanwhile(desk, monkeypatch):
    from distill import orchestration

    def meanwhile(seconds):
        desk.answer_batches()
        write_log(desk.log, [talk("ana", "cello") | {"id": f"ana-{len(desk.server.chats)}"}])

    desk.configure(mode="batch")
    monkeypatch.setattr(orchestration, "time", SimpleNamespace(time=time.time, sleep=meanwhile))
    monkeypatch.setattr(orchestration, "_Tasks", Unobserved)  # these two need a Prefect server
    monkeypatch.setattr(orchestration, "_conclude", lambda report: report)
    report = orchestration.run_backfill(desk.folder, paths=[str(desk.log)], batch_wait_hours=0.02)
    assert not report.paused and instruments(desk) == EXPECTED


def test_a_changed_prompt_redoes_its_own_job_alone(desk, server):
    desk.run()
    server.chats.clear()
    assert desk.command("prompts", "--copy", "read_cards").exit_code == 0
    assert desk.run().model_calls == 0

    with (desk.workspace.prompts / "read_cards.md").open("a") as prompt:
        prompt.write("Music matters most.")
    desk.run()
    assert {chat.name for chat in server.chats} == {"read_cards"}
    assert all("Music matters most." in chat.billed_text for chat in server.chats)


def test_each_job_can_have_its_own_model(desk, server):
    desk.configure(toml='models.read_cards = "large"')
    desk.run()
    used = {(chat.name, chat.body["model"]) for chat in server.chats}
    assert used == {("read_cards", "large"), ("summarise_conversation", "mock")}


def test_an_invented_quote_message_or_number_is_dropped_and_counted(desk, server):
    inventions = {"quote": "I own a vineyard"}, {"message": 99}, {"text": "They are 47 years old."}

    def read(payload):
        reply = desk.read_cards(payload)
        (true,) = reply["claims"]
        return reply | {"claims": [true, *(true | each for each in inventions)]}

    server.answers["read_cards"] = read
    dropped = desk.run().steps["cards"].dropped
    assert instruments(desk) == EXPECTED
    assert dropped["quote_not_in_message"] == 2 * len(INSTRUMENTS)
    assert dropped["figure_not_in_evidence"] == len(INSTRUMENTS)


def refusing(word):
    return lambda chat: text("I cannot help with that.") if word in chat.billed_text else None


def test_a_few_bad_replies_spoil_no_other_and_are_asked_for_again(desk, server):
    desk.configure(run="max_failed_share = 0.4")
    server.always = refusing(INSTRUMENTS["ana"])
    report = desk.run()
    assert report.published and report.failed_jobs.total() == 2
    assert instruments(desk) == EXPECTED | {"ana": []}

    server.always = None
    assert desk.run().model_calls == 2
    assert instruments(desk) == EXPECTED


def test_too_many_bad_replies_publish_nothing(desk, server):
    server.always = refusing(INSTRUMENTS["ana"])
    with pytest.raises(DistillError, match="2 of 6 jobs failed"):
        desk.run()
    with pytest.raises(DistillError):
        Snapshot.open(desk.workspace.indexes)


def test_what_was_paid_for_survives_kill_9(desk, server):
    desk.configure(concurrency=1)
    released = threading.Event()
    server.script = [None, None, None, None, lambda chat: released.wait(300) and None]
    line = (sys.executable, "-m", "distill", "run", desk.log, "-w", desk.folder)
    with running(*line, stderr=subprocess.DEVNULL) as process:
        wait_until(lambda: len(server.chats) == 5 or process.poll() is not None)
        process.send_signal(signal.SIGKILL)
        assert process.wait() == -signal.SIGKILL
    released.set()
    server.chats.pop()  # its answer never arrived

    assert desk.run().model_calls == 2
    assert instruments(desk) == EXPECTED and desk.times_asked() == {1}


def test_the_command_exits_with_3_and_names_the_file_to_answer(desk, server):
    desk.configure(mode="files")
    paused = desk.command("run", desk.log)
    assert paused.exit_code == 3
    (requests,) = desk.workspace.batches.glob("*.requests.jsonl")
    assert str(requests) in paused.stderr and not server.chats

    server.answer_files(desk.folder)
    done = desk.command("run", desk.log)
    assert done.exit_code == 0 and re.search(r"Spent: \d+ requests", done.stdout)


@pytest.mark.parametrize("mode", ["live", "batch"])
def test_the_key_is_in_no_file_even_if_the_server_repeats_it(desk, server, monkeypatch, mode):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    desk.configure(mode=mode)
    server.answers["read_cards"] = lambda payload: desk.read_cards(payload) | {"occasion": KEY}
    server.script = [error(500, f"No luck with {KEY}.")]
    desk.run_to_the_end()

    assert instruments(desk) == EXPECTED
    assert not desk.files_that_hold(KEY)


def test_a_wrong_key_is_one_message_that_does_not_hold_it(desk, server):
    server.always = error(401, f"Incorrect API key provided: {KEY}.", "invalid_api_key")
    done = distill_command(desk.folder, "run", desk.log, env=os.environ | {"OPENAI_API_KEY": KEY})

    assert [chat.headers["authorization"] for chat in server.chats] == [f"Bearer {KEY}"]
    assert done.returncode == 1 and done.stderr.count("\n") == 1
    assert "refused the key" in done.stderr and KEY not in done.stdout + done.stderr
    assert not desk.files_that_hold(KEY)


def test_a_key_alone_sends_nothing(tmp_path, server, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    desk = Desk(tmp_path, server)
    desk.workspace.settings_file.write_text(desk.steps_and_encoder(steps=["summaries"]))
    assert desk.run().published and not server.chats
