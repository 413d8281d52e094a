"""The tools, and the agents that use them: a dispatcher, the example, `ask` and an MCP client."""

import asyncio
import json
import os
import sys

import pytest
from mcp import Client, StdioServerParameters

from distill.serve.tools import NOTHING
from tests import mock_openai
from tests.mock_openai import MockOpenAI
from tests.serve.library import copied
from tests.support import distill_command

TOOLS = [
    "search_user_memory",
    "search_conversations",
    "load_recent_conversations",
    "decide",
    "count_cases",
    "list_topics",
    "expand_memory",
]


def tool_call(name, arguments):
    arguments = arguments if isinstance(arguments, str) else json.dumps(arguments)
    return {"id": "call-1", "type": "function", "function": {"name": name, "arguments": arguments}}


@pytest.mark.parametrize(
    ("name", "arguments", "present", "absent"),
    [
        ("search_user_memory", {"query": "where the user lives"}, "Ghent", "Porto"),
        ("search_user_memory", {"query": "my home", "as_of": "2025-02-01"}, "Porto", "Ghent"),
        ("search_user_memory", {"query": "boiling point of nitrogen"}, NOTHING, "card"),
        ("search_conversations", {"query": "ticket", "until": "2025-03-01"}, "48213", "48231"),
        ("search_conversations", {"query": "fridge", "since": "", "k": None}, "rattles", "Error"),
        ("load_recent_conversations", {"k": 1}, "a limp", "boiler"),
        ("load_recent_conversations", "", "boiler", "Error"),
        ("decide", {"study": "refund", "case": {"plan": "Gold"}}, "refund: granted", "no evid"),
        ("decide", {"study": "refund", "case": {"plan": "tin"}}, "no evidence", "granted"),
        ("expand_memory", {"id": "[event-lima]"}, "Casa Alba", "Skoda"),
        ("expand_memory", {"id": "card-dog"}, "Biscuit is limping", "Rest him"),
        ("expand_memory", {"id": "conversation-boiler"}, "KX-48213", "fridge"),
        ("expand_memory", {"id": "statistic-cats"}, NOTHING, "somebody"),
        ("search_user_memory", {"query": "safe", "user": "Ana"}, "no argument 'user'", "room"),
        ("search_user_memory", {}, "needs the argument `query`", "card"),
        ("search_user_memory", {"query": "car", "k": 0}, "`k` must be from 1", "Skoda"),
        ("search_user_memory", '{"query": ', "not valid JSON", "card"),
        ("<forget>", {}, "There is no tool", "<"),
    ],
)
def test_a_call_is_answered_or_explained(snapshot, name, arguments, present, absent):
    message = snapshot.tools("ana").dispatch(tool_call(name, arguments))
    assert (message["role"], message["tool_call_id"]) == ("tool", "call-1")
    assert present in message["content"] and absent not in message["content"]


def test_ask_prints_the_evidence_without_a_chat_model(root):
    done = distill_command(root.parent, "ask", "What is my fridge ticket?", "--user", "ana")
    assert done.returncode == 0 and "KX-48231" in done.stdout and "[chat]" in done.stderr


def test_ask_keeps_only_citations_of_what_the_model_was_shown(root, tmp_path):
    copied(root, tmp_path / "indexes")
    with MockOpenAI() as server:
        server.always = mock_openai.text("Avoid walnuts [1, 99]. And tea [98].")
        (tmp_path / "distill.toml").write_text(server.settings())
        done = distill_command(tmp_path, "ask", "What can I eat?", "--user", "ana", "--json")
    reply = json.loads(done.stdout)
    assert reply["answer"] == "Avoid walnuts [1]. And tea."
    assert reply["citations"] == {"1": "card-nuts"}


def test_the_official_mcp_client_reaches_one_users_memory(root):
    command = ["-m", "distill", "mcp", "--user", "ana", "-w", str(root.parent)]
    server = StdioServerParameters(command=sys.executable, args=command, env=dict(os.environ))

    async def converse():
        async with Client(server) as client:
            return (
                await client.list_tools(),
                await client.call_tool("search_conversations", {"query": "KX-48213"}),
                await client.call_tool("search_user_memory", {"query": "safe", "user": "Ana"}),
                await client.read_resource("distill://profile"),
            )

    listed, found, refused, profile = asyncio.run(converse())
    assert [tool.name for tool in listed.tools] == TOOLS
    assert not found.is_error and "Your ticket is KX-48213" in found.content[0].text
    assert refused.is_error and "no argument 'user'" in refused.content[0].text
    assert "welder" in profile.contents[0].text
