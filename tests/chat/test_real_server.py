"""A real server with a model that is too small to be right. `make test-llm` runs these."""

import json

import pytest

from distill import Snapshot
from distill.analysts.chat.intake import MAX_ATTEMPTS
from distill.analysts.chat.plain import complete
from distill.config.chat import ChatSettings
from scripts.llm_server import MODEL, llm_server
from tests.support import chat, distill_command, only_steps, write_log

pytestmark = pytest.mark.llm_server

LOGS = [
    chat("c1", "ana", "I am allergic to walnuts, and I live in Tartu."),
    chat("c2", "bo", "My order 48213 has not come."),
]


@pytest.fixture(scope="module")
def url():
    with llm_server() as base_url:
        yield base_url


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.delenv("OPENAI_API_KEY", raising=False)
    write_log(tmp_path / "log.jsonl", LOGS)
    return tmp_path


def configure(folder, url, model=MODEL):
    (folder / "distill.toml").write_text(
        f'{only_steps("cards", "passages")}[chat]\nmodel = "{model}"\nbase_url = "{url}"\n'
        "context_tokens = 8192\nmax_reply_tokens = 60\nconcurrency = 2\n"
        f'prices."{model}" = {{ input = 1, output = 1 }}\n'
    )


def last_run(folder):
    return json.loads(distill_command(folder, "status", "--json").stdout)["runs"][-1]


def test_the_model_is_reached_and_understood(url):
    settings = ChatSettings(model=MODEL, base_url=url, max_reply_tokens=200)
    assert "Paris" in complete(settings, "Answer in one word.", "What is the capital of France?")


def test_doctor_finds_the_server(folder, url):
    configure(folder, url)
    done = distill_command(folder, "doctor", "--json")
    assert done.returncode == 0, done.stdout + done.stderr
    checks = {each["check"]: each["detail"] for each in json.loads(done.stdout)["checks"]}
    assert checks[f"model {MODEL}"].startswith(f"{url} answers")


def test_an_unknown_model_stops_the_run(folder, url):
    configure(folder, url, "no-such-model")
    done = distill_command(folder, "run", folder / "log.jsonl")
    assert done.returncode == 1 and "does not know the model 'no-such-model'" in done.stderr


def test_a_cap_pauses_the_run_and_the_servers_count_is_billed(folder, url):
    configure(folder, url)
    done = distill_command(folder, "run", folder / "log.jsonl", "--max-calls", 1, "--json")
    assert done.returncode == 3, done.stderr
    usage = json.loads(done.stdout)["steps"]["cards"]["usage"]
    assert usage["requests"] == 1 and usage["input_tokens"] > 300 and usage["output_tokens"] > 0
    assert usage["cost"] == pytest.approx((usage["input_tokens"] + usage["output_tokens"]) / 1e6)


def test_nonsense_is_not_published_and_the_live_snapshot_stands(folder, url):
    (folder / "distill.toml").write_text(only_steps("passages"))
    assert distill_command(folder, "run", folder / "log.jsonl").returncode == 0
    before = Snapshot.open(folder / "indexes").version

    configure(folder, url)
    done = distill_command(folder, "run")

    assert done.returncode == 1 and "2 of 2 jobs failed, so nothing was published" in done.stderr
    assert Snapshot.open(folder / "indexes").version == before
    assert last_run(folder)["steps"]["cards"]["usage"]["requests"] == MAX_ATTEMPTS * len(LOGS)
