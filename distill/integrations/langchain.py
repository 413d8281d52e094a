"""Memory for LangChain and LangGraph: middleware, a retriever and a read-only store."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable
from datetime import UTC, datetime
from typing import Any

from langchain.agents.middleware import AgentMiddleware, ModelRequest, ModelResponse
from langchain_core.callbacks import CallbackManagerForRetrieverRun
from langchain_core.documents import Document
from langchain_core.messages import SystemMessage
from langchain_core.retrievers import BaseRetriever
from langchain_core.tools import StructuredTool
from langgraph.runtime import get_runtime
from langgraph.store.base import BaseStore, GetOp, Op, PutOp, Result, SearchItem, SearchOp

from distill.errors import UsageError
from distill.integrations.binding import Binding, User
from distill.memory import Memory
from distill.serve.snapshot import Snapshot


class MemoryMiddleware(AgentMiddleware[Any, Any, Any]):
    """Adds the context to the system prompt, and the tools. Neither enters the agent's state."""

    def __init__(self, snapshot: Snapshot, user: User, budget: int = 1000) -> None:
        """A function as `user` is given the run's `context`."""
        self._memory = Binding(snapshot, user, budget)
        self.tools = [self._tool(**each) for each in self._memory.tools]

    def wrap_model_call(
        self, request: ModelRequest[Any], handler: Callable[[ModelRequest[Any]], ModelResponse[Any]]
    ) -> ModelResponse[Any]:
        return handler(self._with_context(request))

    async def awrap_model_call(
        self,
        request: ModelRequest[Any],
        handler: Callable[[ModelRequest[Any]], Awaitable[ModelResponse[Any]]],
    ) -> ModelResponse[Any]:
        return await handler(await asyncio.to_thread(self._with_context, request))

    def _with_context(self, request: ModelRequest[Any]) -> ModelRequest[Any]:
        query = next((each.text for each in reversed(request.messages) if each.type == "human"), "")
        if not (context := self._memory.context(str(query), request.runtime.context)):
            return request
        given = request.system_message.content if request.system_message else ""
        if isinstance(given, str):
            return request.override(system_message=SystemMessage(f"{given}\n\n{context}".strip()))
        blocks = [*given, {"type": "text", "text": context}]
        return request.override(system_message=SystemMessage(blocks))

    def _tool(self, name: str, description: str, parameters: dict[str, Any]) -> StructuredTool:
        def call(**arguments: Any) -> str:
            return self._memory.call(name, arguments, get_runtime().context)

        return StructuredTool(name=name, description=description, args_schema=parameters, func=call)


class MemoryRetriever(BaseRetriever):
    """One user's memories and the shared ones, as documents."""

    snapshot: Snapshot
    user: str | None
    kinds: list[str] | None = None
    k: int = 10

    def _get_relevant_documents(
        self, query: str, *, run_manager: CallbackManagerForRetrieverRun
    ) -> list[Document]:
        hits = self.snapshot.search(query, self.user, self.kinds, self.k, now=datetime.now(UTC))
        return [Document(each.text, id=each.id, metadata=each.to_dict()) for each in hits]


class MemoryStore(BaseStore):
    """One user's memories under the namespace ("memories", user). No other namespace has any."""

    def __init__(self, snapshot: Snapshot, user: str) -> None:
        self._snapshot, self._user, self._namespace = snapshot, user, ("memories", user)

    def batch(self, ops: Iterable[Op]) -> list[Result]:
        return list(map(self._answer, ops))

    async def abatch(self, ops: Iterable[Op]) -> list[Result]:
        return await asyncio.to_thread(self.batch, list(ops))

    def _answer(self, op: Op) -> Result:
        if isinstance(op, PutOp):
            raise UsageError("This store is read-only. Memories come from logs, by `distill run`.")
        if isinstance(op, GetOp):
            own = self._snapshot.memories(self._user) if op.namespace == self._namespace else []
            return next((self._item(each) for each in own if each.id == op.key), None)
        if isinstance(op, SearchOp):
            return self._search(op) if self._begins(op.namespace_prefix, self._namespace) else []
        steps = {"prefix": 1, "suffix": -1}
        fits = all(
            self._begins(
                each.path[:: steps[each.match_type]], self._namespace[:: steps[each.match_type]]
            )
            for each in op.match_conditions or ()
        )
        return [self._namespace[: op.max_depth]][op.offset : op.offset + op.limit] if fits else []

    def _search(self, op: SearchOp) -> list[SearchItem]:
        wanted, end = dict(op.filter or {}), op.offset + op.limit
        kinds = [wanted.pop("kind")] if "kind" in wanted else None
        if wanted:
            raise UsageError('This store filters by "kind" alone, as in {"kind": "card"}.')
        if op.query:
            found = self._snapshot.search(op.query, self._user, kinds, end, now=datetime.now(UTC))
        else:
            found = self._snapshot.memories(self._user, kinds)
        return list(map(self._item, found[op.offset : end]))

    def _item(self, memory: Memory) -> SearchItem:
        at = memory.valid_from or self._snapshot.created_at
        return SearchItem(self._namespace, memory.id, memory.to_dict(), at, at, memory.score)

    @staticmethod
    def _begins(start: tuple[str, ...], path: tuple[str, ...]) -> bool:
        pairs = zip(start, path, strict=False)
        return len(start) <= len(path) and all(given in ("*", own) for given, own in pairs)
