"""The logs of coding agents, frameworks and chat apps."""

import json
import random

import pytest

from distill.errors import UsageError
from tests.logs import agent_samples as agents
from tests.logs.agent_samples import ANSWER, ASK, DONE, SAID, SAMPLES
from tests.logs.samples import HIDDEN, T0, completion, iso, turns_of
from tests.logs.test_families import lines, zipped
from tests.logs.test_properties import LENIENT, ROUNDS, mutated
from tests.support import write_log


def indented(records):
    return json.dumps(records[0] if len(records) == 1 else records, indent=2).encode("utf-16")


@pytest.mark.parametrize("name", SAMPLES)
def test_each_kind_gives_the_dialogue_and_the_tools_however_it_is_saved(store, name):
    done = store.add(SAMPLES[name](), user="ana")
    assert store.said == {"ana": SAID} and list(done.formats) == name.split()[:1]
    assert not done.notes and HIDDEN not in str(store.conversations)
    _, called, answered, *_ = messages = store.conversations[0].messages
    assert called.tool_calls[0]["function"]["name"] == "look" and answered.role == "tool"
    assert "cache=off key=[API key]" in answered.content and "sk-proj" not in store.dump
    store.clear()
    store.add_bytes(indented(SAMPLES[name]()), user="ana")
    assert [each.messages for each in store.conversations] == [messages]


def test_malformed_records_are_accounted_for(store):
    for seed in range(ROUNDS):
        rng, folder = random.Random(seed), store.folder / str(seed)
        for number, make in enumerate([*SAMPLES.values(), agents.swe_agent] * 15):
            records = [mutated(each, rng) if rng.random() < 0.7 else each for each in make()]
            write_log(folder / f"{number}.jsonl", records)
        assert store.ingest(folder, logs=LENIENT, user="ana").stored


def test_a_slack_thread_spans_days_and_its_bot_is_the_assistant(store):
    done = store.add_bytes(zipped(agents.slack()))
    assert store.said == {"ana": SAID} and done.dropped == {"not_a_chat": 1}
    assert [m.role for m in store.conversations[0].messages] == ["user", "assistant"] * 2


def test_swe_agents_observations_are_not_the_user_and_submitting_is_no_success(store):
    store.add(agents.swe_agent(), user="ana")
    [run] = store.conversations
    assert store.said == {"ana": [ASK, ANSWER, DONE]} and run.outcome is None
    assert run.messages[2].tool_call_id == run.messages[1].tool_calls[0]["id"]


def test_a_long_librechat_tree_is_not_too_deep(store):
    store.add(agents.librechat(more=196), user="ana")
    assert store.said == {"ana": SAID * 50}


def test_unknown_events_are_counted_and_a_session_needs_an_owner(store):
    with pytest.raises(UsageError, match="--user"):
        store.add(agents.codex()[:5])
    done = store.add(agents.claude_code(), logs={"owner": "ana"})
    assert done.dropped == {"unknown_event": 2, "harness_event": 2} and done.read == 19


@pytest.mark.parametrize("make", [agents.claude_code, agents.codex, agents.gemini_lines])
def test_a_growing_session_is_read_again(store, make):
    path, content = store.folder / "session.jsonl", lines(make())
    path.write_bytes(content[:-20])
    assert store.ingest(path, user="ana").dropped["unfinished"] == 1
    early = [each.id for each in store.conversations[0].messages]
    path.write_bytes(content)
    store.ingest(path, user="ana")
    assert store.said == {"ana": SAID}
    assert [each.id for each in store.conversations[0].messages][:-1] == early


def test_a_growing_history_without_an_id_stays_one_conversation(store):
    [listed] = SAMPLES["langchain"]()
    for size in (4, 6):
        store.ingest(write_log(store.folder / "history", [listed[:size]]), user="ana")
    assert store.said == {"ana": SAID}


def test_a_project_is_kept_and_can_have_a_memory_of_its_own(store):
    store.add(agents.claude_code(), user="ana")
    assert store.conversations[0].metadata["project"] == "/src/shop/api"
    store.ingest(logs={"projects": {"shop": "/src/shop", "other": "/src/sho"}})
    assert store.said == {"ana@shop": SAID}


def test_the_spans_of_log_records_name_their_user_whichever_comes_first(store):
    spans = agents.otlp_spans(lambda n: {"gen_ai.operation.name": "chat", "user.id": "bo"})
    store.add(agents.otel_logs(), user="ana")
    assert not store.add(spans, user="ana").notes
    assert store.said == {"bo": SAID}


def test_indented_lists_are_a_conversation_each(store):
    talks = [["Hi", "Hello.", topic, "I see.", "Thanks"] for topic in ("Bees?", "Taxes?")]
    for each in talks:
        store.add_bytes(json.dumps(turns_of(each), indent=2).encode(), user="ana")
    assert sorted([m.content for m in each.messages] for each in store.conversations) == talks


def test_a_list_that_was_stored_as_rows_is_regrouped_and_stays_erased(store):
    path = write_log(store.folder / "talk.json", turns_of(SAID))
    store.ingest(path, user="ana")
    assert [each.id for each in store.conversations] == ["undated"]
    path.write_text(json.dumps(turns_of(SAID), indent=1))
    store.ingest(path, user="ana", logs={"day_first": True})
    assert store.said == {"ana": SAID} and store.conversations[0].id != "undated"
    store.clear()
    done = store.ingest(path, user="ana", screen=lambda c: None if c.id == "undated" else c)
    assert done.dropped == {"erased": 1}


def test_litellms_notice_neither_splits_a_conversation_nor_is_stored(store):
    def call(n):
        notice = (
            f"... (litellm_truncated skipped {n} chars. It goes to callbacks (OTEL, etc.).) ..."
        )
        said = turns_of([SAID[0], f"The cache{notice}is off.", *SAID[2:]])
        head = {"call_type": "completion", "id": f"r{n}", "startTime": T0 + n, "end_user": "ana"}
        return head | {
            "messages": said[:n],
            "response": completion(f"c{n}", T0, said[n]["content"]),
        }

    store.add([call(1), call(3)])
    assert store.said == {"ana": [ASK, "The cache […] is off.", *SAID[2:]]}


def test_a_langfuse_manifest_is_no_reject(store):
    done = store.add([{"version": 1, "window": {"maxTimestamp": iso(T0)}, "files": [{"key": "a"}]}])
    assert done.dropped == {"manifest": 1} and not done.notes


@pytest.mark.parametrize(
    ("records", "gives"),
    [
        ([], "no dialogue"),
        (agents.otlp_spans(lambda n: {"vendor.prompt": ASK, "user.id": "bo"}), "no dialogue"),
        ([{"messages": turns_of(SAID)[1::2]}], "only the assistant's side"),
        ([{"messages": turns_of(SAID)[::2]}], "only the user's side"),
    ],
)
def test_a_file_without_both_sides_is_named(store, records, gives):
    [note] = store.add(records, user="ana").notes
    assert f"000.jsonl gives {gives}." in note
