"""The tools in the shape of OpenAI's Responses API."""

from collections.abc import Mapping
from typing import Any

from distill.serve.tools import Toolbox


class ResponsesTools:
    def __init__(self, tools: Toolbox) -> None:
        """`tools` is what `Snapshot.tools(user)` gives."""
        self._tools = tools

    @property
    def schemas(self) -> list[Any]:
        """For `tools=` in a response. Not strict, since some arguments are optional."""
        functions = (each["function"] for each in self._tools.schemas)
        return [{"type": "function", **each, "strict": False} for each in functions]

    def dispatch(self, item: Any) -> dict[str, str]:
        """The item that answers a `function_call` of a response, given as an object or a dict."""
        call = item if isinstance(item, Mapping) else item.model_dump()
        output = self._tools.dispatch({"id": call["call_id"], "function": call})["content"]
        return {"type": "function_call_output", "call_id": call["call_id"], "output": output}
