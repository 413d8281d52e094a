"""Memory for the OpenAI Agents SDK."""

import asyncio
from typing import Any, TypeVar

from agents import Agent, FunctionTool, RunContextWrapper

from distill.integrations.binding import Binding, User, text_of
from distill.serve.snapshot import Snapshot

RunContext = TypeVar("RunContext")


def with_memory(
    agent: Agent[RunContext], snapshot: Snapshot, user: User, budget: int = 1000
) -> Agent[RunContext]:
    """A copy of the agent with the tools, and the context after its instructions.

    A function as `user` is given the run's `context`.
    """
    memory = Binding(snapshot, user, budget)

    async def instructions(run: RunContextWrapper[RunContext], _: Agent[RunContext]) -> str:
        items: list[Any] = run.turn_input
        asked: Any = next((each for each in reversed(items) if each.get("role") == "user"), {})
        query = text_of(asked.get("content"))
        context = await asyncio.to_thread(memory.context, query, run.context)
        return "\n\n".join(filter(None, (await agent.get_system_prompt(run), context)))

    def tool(name: str, description: str, parameters: dict[str, Any]) -> FunctionTool:
        async def call(run: RunContextWrapper[Any], arguments: str) -> str:
            return await asyncio.to_thread(memory.call, name, arguments, run.context)

        return FunctionTool(name, description, parameters, call, strict_json_schema=False)

    tools = [*agent.tools, *(tool(**each) for each in memory.tools)]
    return agent.clone(instructions=instructions, tools=tools)
