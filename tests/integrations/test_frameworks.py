"""A real agent of each framework, as the manual builds it, and then that agent's own log."""

import asyncio
import json
import re
import runpy
from pathlib import Path

import pytest

from distill import DistillError, Snapshot
from tests.integrations.model import ANSWER

ROOT = Path(__file__).parent.parent.parent
EXAMPLES = re.findall(r"```python\n(.*?)```", (ROOT / "docs/frameworks.md").read_text(), re.S)
ASKED = "Which car is mine?"


def example(having):
    [code] = [each for each in EXAMPLES if having in each]
    assert len(code.splitlines()) < 10
    exec(code, names := {})
    return names


def assert_remembered(model, capsys):
    first = model.requests[0]
    prompt = json.dumps(first | {"tools": None})
    assert all(each in prompt for each in ("walnuts", "Skoda")) and "Transit" not in prompt
    assert len(first["tools"]) >= 5 and capsys.readouterr().out.strip().endswith(ANSWER)
    return prompt


def assert_is_bos(model):
    told = json.dumps(model.requests[-2:])
    assert "Transit" in told and "Skoda" not in told and "KX-48231" not in told


def assert_ingested(store, log):
    store.clear()
    assert not store.ingest(log, user="ana").notes
    assert store.said == {"ana": [ASKED, ANSWER]}
    *_, called, answered, _ = store.conversations[0].messages
    assert called.tool_calls[0]["id"] == answered.tool_call_id


def test_langchain(model, store, capsys):
    from langchain_core.messages import messages_to_dict
    from langgraph.checkpoint.sqlite import SqliteSaver

    names = example("MemoryMiddleware(")
    assert "Be brief." in assert_remembered(model, capsys)
    log = store.folder / "history"
    log.write_text(json.dumps(messages_to_dict(names["result"]["messages"])))
    assert_ingested(store, log)

    memory = names["MemoryMiddleware"](Snapshot.open("indexes"), lambda context: context["user"])
    agent = names["create_agent"]("openai:gpt-6.1-terra", middleware=[memory])
    asked = {"messages": [("user", ASKED)]}
    asyncio.run(agent.ainvoke(asked, context={"user": "bo"}))
    assert_is_bos(model)
    with SqliteSaver.from_conn_string(str(store.folder / "graph.db")) as agent.checkpointer:
        agent.invoke(asked, {"configurable": {"thread_id": "t"}}, context={"user": "ana"})
    assert_ingested(store, store.folder / "graph.db")


def test_langchains_retriever_and_store(model, capsys):
    store, own = example("MemoryStore(")["store"], ("memories", "ana")
    assert capsys.readouterr().out.count("The user") == 2
    assert store.get(own, "card-dog").value["text"] == "The user's dog is a beagle."
    assert store.get(own, "card-van") is None and not store.search(("memories", "bo"))
    assert store.list_namespaces(suffix=("ana",)) == [own]
    assert len(store.search(("memories",), limit=2, offset=1)) == 2
    with pytest.raises(DistillError, match="read-only"):
        store.put(own, "key", {"text": "The user owns a yacht."})


def test_openai_agents(model, store, capsys):
    from agents import Agent, Runner, SQLiteSession

    names = example("with_memory(")
    assert "Be brief." in assert_remembered(model, capsys)
    (log := store.folder / "items.json").write_text(json.dumps(names["result"].to_input_list()))
    assert_ingested(store, log)

    agent = names["with_memory"](Agent("a", model="mock"), Snapshot.open("indexes"), str)
    Runner.run_sync(agent, ASKED, context="bo")
    assert_is_bos(model)
    session = SQLiteSession("s", store.folder / "sessions.db")
    Runner.run_sync(agent, ASKED, context="ana", session=session)
    assert_ingested(store, store.folder / "sessions.db")
    session.close()


def test_pydantic_ai(model, store, capsys):
    names = example("MemoryCapability(")
    assert "Be brief." in assert_remembered(model, capsys)
    (log := store.folder / "messages.json").write_bytes(names["result"].all_messages_json())
    assert_ingested(store, log)
    assert store.conversations[0].id == names["result"].conversation_id

    memory = names["MemoryCapability"](Snapshot.open("indexes"), str)
    names["Agent"]("openai:gpt-6.1-terra", capabilities=[memory]).run_sync(ASKED, deps="bo")
    assert_is_bos(model)


def test_the_example_agent_uses_cards_and_tools_through_the_responses_api(
    model, capsys, monkeypatch
):
    monkeypatch.setattr("sys.argv", ["agent.py", "--user", "ana", "--model", "mock", ASKED])
    runpy.run_path(str(ROOT / "examples/agent.py"), run_name="__main__")
    assert_remembered(model, capsys)
    assert {"type", "name", "parameters"} <= model.requests[0]["tools"][0].keys()
    assert model.requests[1]["input"][-1]["call_id"] == "call-1"
