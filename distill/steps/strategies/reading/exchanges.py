"""A run's tool calls, each paired with its reply."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import Any

from distill.conversation import Conversation, Message
from distill.text.tool_use.errors import error_in, parse_structure
from distill.text.tool_use.shell import is_shell_call, with_program, without_program
from distill.text.tool_use.tool_names import REMARKS, as_argument_name, is_tool_name, role_of
from distill.text.voices import read_message

MAX_LEAVES = 200
MAX_DEPTH = 4


@dataclass
class Exchange:
    tool: str
    arguments: dict[str, Any]
    position: int
    """Where in the conversation the call stands."""
    message: str
    reply: Message | None = None
    error: str | None = None

    @property
    def went_through(self) -> bool:
        return self.reply is not None and self.error is None

    @cached_property
    def leaves(self) -> list[tuple[str, str]]:
        """Each plain value among the arguments, under the name nearest to it."""
        found = (leaf for name, v in self.arguments.items() for leaf in leaves_of(name, v))
        return list(islice(found, MAX_LEAVES))

    @property
    def inputs(self) -> list[tuple[str, str]]:
        """The leaves that the tool may repeat. A shell never sees a remark on its command."""
        unseen = REMARKS if is_shell_call(self.arguments) else ()
        return [(name, value) for name, value in self.leaves if name not in unseen]


def leaves_of(name: str, value: Any, depth: int = 0) -> Iterator[tuple[str, str]]:
    if depth > MAX_DEPTH or value is None:
        return
    if isinstance(value, list):
        for item in value:
            # Records in a list have fields; the keys of a lone object may be somebody's data.
            fields = item.items() if isinstance(item, dict) else [(name, item)]
            for key, inner in fields:
                yield from leaves_of(as_argument_name(key) or name, inner, depth + 1)
    elif isinstance(value, dict):
        for inner in value.values():
            yield from leaves_of(name, inner, depth + 1)
    else:
        yield name, str(value)


def exchanges_of(conversation: Conversation) -> list[Exchange]:
    """A reply belongs to a call of the latest turn that made any, since logs reuse call ids."""
    exchanges: list[Exchange] = []
    waiting: dict[str, list[Exchange]] = {}
    turn: list[Exchange] = []
    for position, message in enumerate(conversation.messages):
        if message.tool_calls:
            made = [(call, _exchange(call, position, message)) for call in message.tool_calls]
            fresh: dict[str, list[Exchange]] = {}
            for call, exchange in made:
                fresh.setdefault(str(call.get("id")), []).append(exchange)
            waiting |= fresh
            turn = [exchange for _, exchange in made]
            exchanges += turn
        elif message.role == "tool":
            answered = _answered(message, waiting.get(message.tool_call_id or "", []), turn)
            if answered is None:
                answered = Exchange(without_program(message.name or ""), {}, position, message.id)
                exchanges.append(answered)
            answered.reply = message
            answered.error = _error(message, answered.tool)
    return [each for each in exchanges if is_tool_name(without_program(each.tool))]


def _error(reply: Message, tool: str) -> str | None:
    flagged = bool(reply.metadata.get("is_error"))
    if role_of(tool) == "thought" and not flagged:
        return None  # it may echo a thought about an error
    return error_in(read_message(reply).own, flagged, acts=role_of(tool) == "action")


def _answered(reply: Message, same_id: list[Exchange], turn: list[Exchange]) -> Exchange | None:
    """By id, else by name, else in order. None where the log holds the reply without its call."""
    for candidates in (same_id, turn):
        unanswered = (each for each in candidates if each.reply is None)
        named = (each for each in unanswered if reply.name in (None, without_program(each.tool)))
        if found := next(named, None):
            return found
    return next((each for each in same_id if each.reply is None), None)


def _exchange(call: dict[str, Any], position: int, message: Message) -> Exchange:
    function = call.get("function")
    function = function if isinstance(function, dict) else call
    given = function.get("arguments")
    parsed = parse_structure(given) if isinstance(given, str) else given
    if not isinstance(parsed, dict):
        parsed = {"input": given} if given else {}
    arguments = {as_argument_name(key) or "input": value for key, value in parsed.items()}
    tool = with_program(without_program(str(function.get("name") or "")), arguments)
    return Exchange(tool, arguments, position, message.id)
