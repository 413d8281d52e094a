"""Failures show: in the exit status, in `status`, and in the figures that a run leaves."""

import json
import re
import shutil
import sys
import threading

import pytest
from fastapi.testclient import TestClient
from prometheus_client.parser import text_string_to_metric_families

from distill import DistillError, Snapshot
from distill.models.embedder import Embedder
from distill.pipeline import order
from distill.pipeline.run import Request, run
from distill.pipeline.session import Unobserved
from distill.publish import part
from distill.steps import passages
from distill.steps.step import SharedStep, StepResult, UserStep
from distill.store.runs import load_runs, strip_messages
from distill.workspace import Workspace
from tests.chat.desk import Desk
from tests.mock_openai import MockOpenAI
from tests.support import chat, command, distil, only_steps, running, wait_until, write_log

SETTINGS = only_steps("passages") + "[publish]\nshards = 1\n"
LOGS = [
    chat("a1", "ana", "I grow quokkaberry bushes."),
    chat("b1", "bo", "I repair harpsichords for a living."),
    chat("n1", 1042, "I race pigeons."),
]


@pytest.fixture(scope="module")
def distilled(tmp_path_factory):
    folder = tmp_path_factory.mktemp("failures")
    distil(folder, LOGS, SETTINGS)
    return folder


@pytest.fixture
def folder(distilled, tmp_path):
    return shutil.copytree(distilled, tmp_path / "workspace")


def knows(folder, user):
    return Snapshot.open(folder / "indexes").knows(user)


def status(folder):
    done = command(folder, "status", "--json")
    return json.loads(done.stdout) | {"exit": done.returncode}


def with_step(monkeypatch, folder, step):
    (folder / "distill.toml").unlink()
    monkeypatch.delenv("DISTILL_DEBUG", raising=False)
    monkeypatch.setattr(order, "BUILT_IN_STEPS", (*passages.STEPS, step))


def samples(text):
    families = text_string_to_metric_families(text)
    return {(s.name, *s.labels.values()): s.value for each in families for s in each.samples}


@pytest.mark.parametrize("loss", ["folder", "key", "older copy"])
def test_lost_erasures_stop_logs_from_coming_back(folder, tmp_path, loss):
    erasures = folder / "erasures"
    command(folder, "forget", "--user", "bo")
    older = shutil.copytree(erasures, tmp_path / "older")
    command(folder, "forget", "--user", "ana")
    if loss == "key":
        (erasures / "key").write_bytes(b"")
    else:
        shutil.rmtree(erasures)
    if loss == "older copy":
        shutil.copytree(older, erasures)
    log = write_log(tmp_path / "again.jsonl", LOGS)
    for name in ("ingest", "run"):
        refused = command(folder, name, log)
        assert refused.returncode == 1 and "could come back" in refused.stderr
    assert status(folder)["exit"] == 1
    assert command(folder, "forget", "--anew", "--user", "ana").returncode == 0
    assert command(folder, "run", log).returncode == 0 and not knows(folder, "ana")


def test_a_numeric_id_is_erased_and_a_rejected_request_fails_status(folder):
    inbox = folder / "data" / "inbox"
    lines = [{"action": "erase", "user": 1042}, {"action": "erase", "users": ["bo", "10420"]}]
    write_log(inbox / "app.jsonl", lines)
    assert status(folder)["exit"] == 1
    command(folder, "run")
    assert not knows(folder, "1042") and "app.rejected" in status(folder)["problems"][0]
    (inbox / "app.rejected").unlink()
    assert status(folder)["exit"] == 0


def test_an_inbox_file_that_is_not_unicode_blocks_nothing(folder):
    (folder / "data" / "inbox").mkdir()
    (folder / "data" / "inbox" / "old.rejected").write_bytes(b"caf\xe9\n")
    (folder / "data" / "inbox" / "a.jsonl").write_bytes(b'\xe9\n{"action":"erase","user":"ana"}')
    assert command(folder, "run").returncode == 0 and not knows(folder, "ana")


def test_an_erasure_needs_no_model(folder, monkeypatch):
    def offline(*_):
        raise DistillError("The model could not be downloaded.")

    with monkeypatch.context() as patch:
        patch.setattr(part, "converted", offline)
        patch.setattr(Embedder, "_encode", offline)
        done = command(folder, "forget", "--user", "ana")
    assert done.returncode == 0 and "Other users' logs" in done.stdout
    files = [file for file in (folder / "indexes").rglob("*") if file.is_file()]
    assert not any(b"quokkaberry" in file.read_bytes() for file in files)
    [hit] = Snapshot.open(folder / "indexes").search("keyboard instruments", user="bo")
    assert "harpsichords" in hit.text and command(folder, "verify").returncode == 0


@pytest.mark.parametrize(
    ("settings", "exit_code"),
    [(SETTINGS.replace("skip = [", 'skip = ["uninstalled", '), 0), (SETTINGS + "shard = ", 1)],
)
def test_no_mistake_in_the_settings_keeps_a_user_searchable(folder, settings, exit_code):
    (folder / "distill.toml").write_text(settings)
    assert command(folder, "forget", "--user", "ana").returncode == exit_code
    assert knows(folder, "bo") and not knows(folder, "ana")
    assert command(folder, "run").returncode == 2
    (folder / "distill.toml").write_text(SETTINGS)
    assert command(folder, "run").returncode == status(folder)["exit"] == 0


def test_an_error_has_a_form_that_names_no_user(folder, monkeypatch):
    with_step(monkeypatch, folder, UserStep(name="broken", distil=lambda *_: 1 / 0))
    with pytest.raises(DistillError, match="1042") as raised:
        run(Workspace(folder), Request())
    assert "could not be distilled" in raised.value.public and "1042" not in raised.value.public
    strip_messages(Workspace(folder))
    assert load_runs(Workspace(folder))[-1]["public_error"] == raised.value.public


def test_a_shared_step_that_crashes_fails_the_run_and_stages_the_rest(folder, monkeypatch):
    with_step(monkeypatch, folder, SharedStep(name="broken", distil=lambda *_: 1 / 0))
    failed = command(folder, "run", write_log(folder / "new.jsonl", [chat("c", "cy", "Hello.")]))
    assert failed.returncode == 1 and re.search("broken: .*ZeroDivisionError", failed.stderr)
    assert status(folder)["runs"][-1]["outcome"] == "failed" and not knows(folder, "cy")
    assert command(folder, "promote").returncode == 0 and knows(folder, "cy")


def test_status_shows_a_steps_notes_after_a_night_on_which_it_had_no_work(folder, monkeypatch):
    step = SharedStep(name="watch", distil=lambda *_: StepResult(notes=["It drifts."]))
    with_step(monkeypatch, folder, step)
    for _ in range(2):
        command(folder, "run")
        assert "watch: It drifts." in command(folder, "status").stdout


def test_a_backfill_of_an_empty_window_says_so(folder):
    done = command(folder, "backfill", folder / "log.jsonl", "--to", "2020-01-01")
    assert done.returncode == 0 and "Nothing matched" in done.stderr


def test_a_killed_run_shows_what_it_spent(tmp_path):
    release = threading.Event()
    with MockOpenAI() as server:
        desk = Desk(tmp_path, server)
        desk.configure(toml="prices.mock = { input = 10, output = 100 }", concurrency=1)
        server.script = [None, lambda chat: release.wait(60) and None]
        with running(sys.executable, "-m", "distill", "run", desk.log, "-w", tmp_path) as process:
            wait_until(lambda: len(server.chats) > 1 and status(tmp_path)["runs"][0]["cost"], 60)
            during = status(tmp_path)["runs"][0]
            process.kill()
        release.set()
        desk.run()
    killed = status(tmp_path)["runs"][0]
    assert (during["outcome"], killed["outcome"]) == ("running", "unfinished")
    assert during["seconds"] > 0 and "summaries" in during["progress"] and killed["cost"] > 0


def test_a_long_run_logs_its_progress_without_a_terminal(folder, monkeypatch):
    from distill.pipeline import recording

    def slow(history, tools):
        wait_until(lambda: "slow" in sys.stderr.getvalue(), 30)
        return StepResult()

    monkeypatch.setattr(recording, "LOG_S", 0)
    with_step(monkeypatch, folder, UserStep(name="slow", distil=slow))
    assert re.search(r"After \d+ s: slow; users: 0 of 3", command(folder, "run").stderr)


def test_progress_estimates_the_time_left():
    from distill.pipeline.progress import Progress

    progress = Progress(Unobserved(), iter([0, 600, 660]).__next__)
    progress.progress("users", 0, 4000)
    progress.progress("users", 1000, 4000)
    assert progress.describe() == "users: 1,000 of 4,000, about 29 min left"


def test_a_run_and_the_server_give_their_figures_to_prometheus(folder, monkeypatch):
    written = samples((folder / "data" / "metrics.prom").read_text())
    assert written["distill_run_outcome", "done"] == 1
    assert written["distill_step_kept", "passages"] == 3

    apps = []
    monkeypatch.setattr("uvicorn.Server.run", lambda server, _: apps.append(server.config.app))
    command(folder, "serve", "--port", 0)
    client = TestClient(apps[0], "http://127.0.0.1")
    client.post("/search", json={"query": "fruit", "user": "ana"})
    client.get("/ana")
    text = client.get("/metrics").text
    served = samples(text)
    assert served["distill_request_duration_seconds_count", "/search", "200"] == 1
    assert served["distill_snapshot_memories", "passage"] == 3
    assert served.items() >= written.items() and "/ana" not in text


def test_two_workspaces_deploy_under_their_own_names_and_hold_no_lease(tmp_path):
    import yaml

    deployments = []
    for parent in ("a", "b"):
        command(workspace := tmp_path / parent / "memory", "init")
        deployments += yaml.safe_load((workspace / "prefect.yaml").read_text())["deployments"]
    assert len({each["name"] for each in deployments}) == 4
    assert not any("concurrency_limit" in each for each in deployments)


def test_a_flows_temporary_server_gets_time_to_start():
    import distill.orchestration  # noqa: F401, I001
    from prefect.settings import get_current_settings

    assert get_current_settings().server.ephemeral.startup_timeout_seconds >= 120
