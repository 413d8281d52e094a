"""The command from end to end. Only the chat model is a mock."""

import json

import pytest
from click.testing import CliRunner

from distill.cli import cli
from distill.pipeline.run import Request, run
from distill.workspace import Workspace
from tests.mock_openai import MockOpenAI, text
from tests.support import chat, distil, only_steps, write_log

LOGS = [
    chat("a1", "ana", "Please open a locker for me.", "Done. Your locker code is 4471."),
    chat("a2", "ana", "I live in Leeds, and I keep bees.", at="2025-04-01T10:00:00Z"),
    chat("b1", "bo", "My bicycle lock has the code 9021."),
]
CASES = """
[[case]]
id = "locker"
user = "ana"
question = "What is my locker code?"
evidence = "a1/a1-m2"
needed = "4471"
essential = "SECRET RUBRIC: gives the code."

[[case]]
id = "bicycle"
level = "across"
user = "ana"
question = "What is the code of my bicycle lock?"
needed = "9021"
"""
DIALOGUE = """
[[case]]
id = "vague"
user = "ana"
question = "I need a number."
reveals = "It is for the locker."
tools = "search_conversations"
needed = "4471"
"""
PASSAGES = only_steps("passages")


def evaluate(folder, cases, *options, status=0, as_json=True):
    write_log(folder / "logs.jsonl", LOGS)
    (folder / "cases.toml").write_text(f'logs = "logs.jsonl"\n{cases}')
    line = ["evaluate", str(folder / "cases.toml"), "-w", str(folder), *options]
    done = CliRunner().invoke(cli, line + ["--json"] * as_json, catch_exceptions=False)
    assert done.exit_code == status, done.output
    return json.loads(done.stdout) if as_json else done.output


def value(results, measure, group="all"):
    return results["figures"][group][measure]["value"]


@pytest.fixture(scope="module")
def keyless(tmp_path_factory):
    folder = tmp_path_factory.mktemp("keyless")
    (folder / "distill.toml").write_text(only_steps("passages", "cards"))
    return folder


@pytest.fixture(scope="module")
def keyed(tmp_path_factory):
    return tmp_path_factory.mktemp("keyed")


@pytest.fixture
def server(keyed, request):
    """Its agent searches once and repeats what it got. Its judge looks for the locker's code."""

    def answer(job):
        last = job["turns"][-1]
        if job["tools"] and last["role"] == "user":
            call = {
                "name": "search_conversations",
                "arguments": json.dumps({"query": last["text"]}),
            }
            return {"tool_calls": [call], "answer": ""}
        return {"tool_calls": [], "answer": last["text"] + job["memory"]}

    def judge(job):
        made = [{"number": 1, "quote": "4471"}] * ("9021" not in job["points"]["1"])
        return {"points_made": made, "pitfalls_hit": [], "invented": [], "conduct": "direct"}

    with MockOpenAI() as mock:
        mock.answers |= {"answer_question": answer, "judge_answer": judge}
        mock.answers["play_user"] = lambda job: {"message": f"Well. {job['reveal']}"}
        # Under a model name of its own, no test is served another's replies from the ledger.
        (keyed / "distill.toml").write_text(PASSAGES + mock.settings(model=request.node.name))
        yield mock


def jobs(server, name):
    return [data for each in server.chats for kind, data in each.jobs if kind == name]


def test_with_no_key_it_measures_retrieval_by_level(keyless):
    results = evaluate(keyless, CASES)
    assert (value(results, "needed", "recall"), value(results, "needed", "across")) == (100, 0)
    assert value(results, "recall") == 100 and results["failing"] == ["bicycle"]
    assert not (keyless / "indexes").exists()


def test_a_threshold_sets_the_exit_status(keyless):
    evaluate(keyless, CASES, "--threshold", "50")
    shown = evaluate(keyless, CASES, "--threshold", "51", status=1, as_json=False)
    assert 'the context lacks "9021"' in shown and "below the threshold of 51" in shown


def test_a_case_that_names_what_is_not_there_is_noted(keyless):
    results = evaluate(keyless, CASES.replace("a1-m2", "a1-m9"))
    assert "Case locker: its user has no message 'a1/a1-m9'." in results["notes"]


def test_each_ablation_runs_or_says_why_not(keyless):
    home = '[[case]]\nuser = "ana"\nquestion = "Where is my home?"\nneeded = "lives in Leeds"'
    results = evaluate(keyless, home, "--ablate")
    needed = {name: value(each, "needed") for name, each in results["ablations"].items()}
    assert value(results, "needed") == 100  # only a card has these words
    assert {name for name in needed if not needed[name]} >= {"top-k", "no-cards"}
    assert {"cards-simple", "no-prefix", "no-bm25", "with-reranker"} <= {
        n for n in needed if needed[n]
    }
    assert any(note.startswith("no-studies is left out") for note in results["notes"])


def test_a_staged_snapshot_is_compared_case_by_case(tmp_path):
    distil(tmp_path, LOGS, PASSAGES)
    edited = chat("a1", "ana", "Please open a locker.", "Sorry.", "My bicycle lock code is 9021.")
    run(
        Workspace(tmp_path),
        Request((str(write_log(tmp_path / "new.jsonl", [edited])),), stage=True),
    )
    results = evaluate(tmp_path, CASES, "--against", "live", "--max-worse", "0", status=1)
    assert (results["against"]["worse"], results["against"]["better"]) == (["locker"], ["bicycle"])


def test_a_chat_model_answers_with_tools_and_never_sees_the_rubric(keyed, server):
    results = evaluate(keyed, CASES)
    assert value(results, "score") == 50 and results["failing"] == ["bicycle"]
    assert [turn["role"] for turn in results["cases"][0]["transcript"]] == [
        "user",
        "tool",
        "assistant",
    ]
    seen = json.dumps(jobs(server, "answer_question"))
    assert "4471" in seen and "SECRET RUBRIC" not in seen and "9021" not in seen
    assert results["requests"] == 6 and evaluate(keyed, CASES)["requests"] == 0


def test_a_dialogue_reveals_facts_step_by_step_and_scores_tool_use(keyed, server):
    results = evaluate(keyed, DIALOGUE)
    assert value(results, "tool_use") == 100
    assert "locker" not in json.dumps(jobs(server, "answer_question")[0])
    said = [turn["text"] for turn in results["cases"][0]["transcript"] if turn["role"] == "user"]
    assert said == ["I need a number.", "Well. It is for the locker."]


def test_a_wrong_tool_call_is_refused_and_costs_marks(keyed, server):
    call = {"name": "search_conversations", "arguments": '{"query": "code", "user": "bo"}'}
    server.answers["answer_question"] = lambda job: {"tool_calls": [call], "answer": "No idea."}
    results = evaluate(keyed, DIALOGUE, "--tool-rounds", "1")
    assert value(results, "tool_use") == 0 and "9021" not in json.dumps(results)


def test_a_model_that_gives_no_usable_reply_fails_the_case(keyed, server):
    server.always = text("Certainly!")
    results = evaluate(keyed, CASES)
    assert value(results, "passed") == 0 and "no usable reply" in results["cases"][0]["faults"][0]


def test_batch_files_take_few_rounds_and_judging_comes_last(keyed, server):
    (keyed / "distill.toml").write_text(PASSAGES + server.settings(mode="files"))
    options = CASES + DIALOGUE, "--dialogues", "script", "--tool-rounds", "1"
    for _ in range(5):
        assert "paused" in evaluate(keyed, *options, status=3)
        assert jobs(server, "judge_answer") == []
        server.answer_files(next(keyed.glob("data/reports/evaluation/*")))
    assert evaluate(keyed, *options)["failing"] == ["bicycle"]


def test_a_cap_pauses_and_the_same_command_resumes(keyed, server):
    evaluate(keyed, CASES, "--max-calls", "4", status=3)
    assert len(server.chats) == 4
    assert evaluate(keyed, CASES, "--max-calls", "4")["requests"] == 2
