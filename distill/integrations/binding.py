"""What every framework is given: one user's context and tools, at the present time."""

from collections.abc import Callable, Mapping
from datetime import UTC, datetime
from typing import Any

from distill.serve.snapshot import Snapshot

User = str | Callable[[Any], str | None] | None
"""An id, or a function that takes it from the object that the host gives each run."""


class Binding:
    def __init__(self, snapshot: Snapshot, user: User, budget: int) -> None:
        self._snapshot, self._user, self._budget = snapshot, user, budget

    @property
    def tools(self) -> list[dict[str, Any]]:
        """Each tool's `name`, `description` and `parameters`."""
        return [each["function"] for each in self._snapshot.tools(None).schemas]

    def context(self, query: str, run: Any) -> str:
        user = self._user_of(run)
        return self._snapshot.context(query, user, self._budget, datetime.now(UTC)).text

    def call(self, name: str, arguments: str | Mapping[str, Any], run: Any) -> str:
        """A mistake in the call is explained in the result, so that the model can put it right."""
        tools = self._snapshot.tools(self._user_of(run), datetime.now(UTC))
        call = {"id": "", "function": {"name": name, "arguments": arguments}}
        return tools.dispatch(call)["content"]

    def _user_of(self, run: Any) -> str | None:
        return self._user(run) if callable(self._user) else self._user


def text_of(content: Any) -> str:
    """Of a prompt that is a string, or a list of strings, text parts and attachments."""
    parts = content if isinstance(content, list | tuple) else [content]
    texts = (each.get("text") if isinstance(each, dict) else each for each in parts)
    return "\n".join(each for each in texts if isinstance(each, str))
