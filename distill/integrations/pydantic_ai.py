"""Memory for Pydantic AI."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from pydantic_ai import FunctionToolset, RunContext, Tool
from pydantic_ai.capabilities import AbstractCapability

from distill.integrations.binding import Binding, User, text_of
from distill.serve.snapshot import Snapshot


@dataclass
class MemoryCapability(AbstractCapability[Any]):
    """Adds the context to the instructions, and the tools. A function as `user` is given `deps`."""

    snapshot: Snapshot
    user: User
    budget: int = 1000

    @classmethod
    def get_serialization_name(cls) -> None:
        """An open snapshot cannot be written in an agent's spec."""

    def get_instructions(self) -> Callable[[RunContext[Any]], str]:
        def context(run: RunContext[Any]) -> str:
            parts = (part for message in run.messages for part in message.parts)
            prompts = [each.content for each in parts if each.part_kind == "user-prompt"]
            query = text_of(run.prompt or next(reversed(prompts), ""))
            return self._memory.context(query, run.deps)

        return context

    def get_toolset(self) -> FunctionToolset[Any]:
        return FunctionToolset([self._tool(**each) for each in self._memory.tools])

    @property
    def _memory(self) -> Binding:
        return Binding(self.snapshot, self.user, self.budget)

    def _tool(self, name: str, description: str, parameters: dict[str, Any]) -> Tool[Any]:
        def call(run: RunContext[Any], /, **arguments: Any) -> str:
            return self._memory.call(name, arguments, run.deps)

        return Tool.from_schema(call, name, description, parameters, takes_ctx=True)
