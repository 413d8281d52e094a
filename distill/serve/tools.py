"""Memory as tools for a chat model. The host binds the user, and no argument can name one."""

import json
from collections.abc import Callable, Mapping, Sequence
from copy import deepcopy
from typing import Any, Protocol

from distill.errors import UsageError
from distill.memory import KINDS, Memory
from distill.serve.counts import Count
from distill.serve.decisions import Decision
from distill.serve.fence import as_data, cost, fenced, with_notice
from distill.serve.query import Moment
from distill.text.enclosures import RECALLED_TAG

MAX_RESULTS = 50
MAX_RESULT_TOKENS = 3000
MAX_ARGUMENT_CHARACTERS = 100_000
NOTHING = "Nothing relevant is remembered."

_CONVERSATIONAL = ("passage", "conversation")
_DISTILLED = tuple(kind for kind in KINDS if kind not in _CONVERSATIONAL)
_JSON_TYPES = {"string": str, "integer": int, "object": dict, "boolean": bool}


def _tool(name: str, description: str, required: list[str], **arguments: Any) -> dict[str, Any]:
    parameters = {
        "type": "object",
        "properties": arguments,
        "required": required,
        "additionalProperties": False,
    }
    return {
        "type": "function",
        "function": {"name": name, "description": description, "parameters": parameters},
    }


def _text(description: str) -> dict[str, Any]:
    return {"type": "string", "description": description}


def _count(default: int) -> dict[str, Any]:
    description = f"How many to return. The default is {default}."
    return {"type": "integer", "minimum": 1, "maximum": MAX_RESULTS, "description": description}


_QUERY = _text("What to look for, in plain words. Give names and identifiers exactly.")
SCHEMAS = (
    _tool(
        "search_user_memory",
        "Search what is known about this user (facts, preferences, plans, people) and the rules, "
        "statistics and strategies learned from all users. Try this first.",
        ["query"],
        query=_QUERY,
        k=_count(8),
        as_of=_text("A date, YYYY-MM-DD, to ask what was true then. Leave it out for today."),
    ),
    _tool(
        "search_conversations",
        "Search the messages of this user's past conversations, for exact wording and details. "
        "A message says what was so on its date, which may have changed since.",
        ["query"],
        query=_QUERY,
        k=_count(8),
        since=_text("The first day to search, YYYY-MM-DD."),
        until=_text("The last day to search, YYYY-MM-DD."),
    ),
    _tool(
        "load_recent_conversations",
        "Get summaries of this user's latest conversations, the latest first.",
        [],
        k=_count(5),
    ),
    _tool(
        "decide",
        "Apply a learned rule to a case. Find the rule with search_user_memory first: it names "
        "its study and its fields. The answer may be that there is no evidence.",
        ["study", "case"],
        study=_text("The name of the rule's study."),
        case={"type": "object", "description": 'The value of each field, as in {"plan": "gold"}.'},
    ),
    _tool(
        "count_cases",
        "Count a study's cases by their values and dates. Find its statistics with "
        "search_user_memory first: they name the study, its fields and their values.",
        ["study"],
        study=_text("The name of the study."),
        where={
            "type": "object",
            "description": 'A value or a list for each field, as in {"outcome": "refused"}.',
        },
        by=_text('A field, "outcome", "week" or "month" to break the count down by.'),
        since=_text("The first day to count, YYYY-MM-DD."),
        until=_text("The last day to count, YYYY-MM-DD."),
    ),
    _tool(
        "list_topics",
        "List what all users bring up most, or what is growing, with counts and outcomes. With "
        "`about`, get the topics on that subject and the replies that users are usually given.",
        [],
        about=_text("A subject or a situation, in plain words."),
        k=_count(10),
        since=_text("The first day to count, YYYY-MM-DD."),
        until=_text("The last day to count, YYYY-MM-DD."),
        growing={"type": "boolean", "description": "Only topics that are growing."},
        by=_text('"week" or "month", to count each period.'),
    ),
    _tool(
        "expand_memory",
        "Open a memory that another tool returned: a topic's children, an entity's neighbours, "
        "an event's parts, a conversation's messages, or the messages that a fact rests on.",
        ["id"],
        id=_text("The id in square brackets before the memory."),
    ),
)
_PARAMETERS = {each["function"]["name"]: each["function"]["parameters"] for each in SCHEMAS}


class Reader(Protocol):
    """What the tools call of a Snapshot, which in turn hands them out."""

    @property
    def search(self) -> Callable[..., list[Memory]]: ...
    @property
    def recent(self) -> Callable[..., list[Memory]]: ...
    @property
    def expand(self) -> Callable[..., list[Memory]]: ...
    @property
    def decide(self) -> Callable[..., Decision]: ...
    @property
    def count(self) -> Callable[..., Count]: ...
    @property
    def topics(self) -> Callable[..., list[Memory]]: ...


class Toolbox:
    def __init__(self, snapshot: Reader, user: str | None, now: Moment | None) -> None:
        self._snapshot, self._user, self._now = snapshot, user, now

    @property
    def schemas(self) -> list[Any]:
        """For `tools=` in a chat completion."""
        return deepcopy(list(SCHEMAS))

    def dispatch(self, tool_call: Any) -> dict[str, str]:
        """The `tool` message that answers one of a reply's `tool_calls`, as an object or a dict.

        A mistake in the call is explained in the message, so that the model can put it right.
        """
        call = tool_call if isinstance(tool_call, Mapping) else tool_call.model_dump()
        try:
            content = self.call(call["function"]["name"], call["function"]["arguments"])
        except UsageError as error:
            content = f"Error: {as_data(str(error))}"
        return {"role": "tool", "tool_call_id": call["id"], "content": content}

    def call(self, name: str, arguments: str | Mapping[str, Any] | None) -> str:
        """Run a tool. Raises UsageError if the name or the arguments are wrong."""
        given, snapshot, user = _checked(name, arguments), self._snapshot, self._user
        if name == "decide":
            decision = snapshot.decide(given["study"], given["case"], user)
            return with_notice(fenced(RECALLED_TAG, [as_data(decision.reason)]))
        if name == "count_cases":
            count = snapshot.count(**given, user=user)
            return with_notice(fenced(RECALLED_TAG, [as_data(count.text)]))
        if name == "list_topics":
            return listing(snapshot.topics(**given))
        if name == "expand_memory":
            return listing(snapshot.expand(given["id"].strip("[]"), user))
        if name == "load_recent_conversations":
            return listing(snapshot.recent(user, given.get("k", 5), self._now) if user else [])
        kinds = _DISTILLED if name == "search_user_memory" else _CONVERSATIONAL
        options: dict[str, Any] = {"k": 8} | given
        return listing(
            snapshot.search(user=user, kinds=kinds, now=self._now, floor=True, **options)
        )


def listing(memories: Sequence[Memory]) -> str:
    """Memories as fenced lines with their ids, up to a size that cannot flood a prompt."""
    lines, left = list[str](), MAX_RESULT_TOKENS
    for number, memory in enumerate(memories):
        line = f"[{memory.id}] {describe(memory)}"[: 4 * MAX_RESULT_TOKENS]
        left -= cost(line)
        if left < 0 and lines:
            lines.append(f"({len(memories) - number} more are left out. Search to narrow them.)")
            break
        lines.append(line)
    return with_notice(fenced(RECALLED_TAG, lines)) or NOTHING


def describe(memory: Memory) -> str:
    """A memory on one line, with its date, who said it, and whether it still holds."""
    data, text = memory.data, memory.text
    if memory.kind == "passage":
        asked = f" (asked: {data['question']})" if data.get("question") else ""
        text = f"{data.get('speaker', 'user')}{asked}: {text}"
    elif memory.kind == "rule":
        text += f" (study: {data['study']}; fields: {', '.join(data.get('fields', ()))})"
    elif memory.kind == "statistic":
        text += f" (study: {data.get('study')}; field: {data.get('field')})"
    if memory.status == "superseded":
        text += f" (superseded{f' on {memory.valid_to.date()}' if memory.valid_to else ''})"
    dated = memory.user is not None and memory.valid_from
    return as_data(f"{dated.date()} {text}" if dated else text)


def _checked(name: str, arguments: str | Mapping[str, Any] | None) -> dict[str, Any]:
    if name not in _PARAMETERS:
        raise UsageError(f"There is no tool {name!r:.60}. Tools: {', '.join(_PARAMETERS)}.")
    if isinstance(arguments, str):
        if len(arguments) > MAX_ARGUMENT_CHARACTERS:
            raise UsageError(f"The arguments are over {MAX_ARGUMENT_CHARACTERS:,} characters long.")
        try:
            arguments = json.loads(arguments or "{}")
        except (ValueError, RecursionError):
            raise UsageError("The arguments are not valid JSON.") from None
    if not isinstance(arguments, Mapping | None):
        raise UsageError("The arguments must be a JSON object.")
    known = _PARAMETERS[name]["properties"]
    given = {key: value for key, value in (arguments or {}).items() if value is not None}
    for key, value in given.items():
        if key not in known:
            raise UsageError(f"{name} has no argument {key!r:.60}. It has: {', '.join(known)}.")
        if not isinstance(value, _JSON_TYPES[known[key]["type"]]):
            raise UsageError(f"`{key}` must be of the type {known[key]['type']}.")
    if missing := [key for key in _PARAMETERS[name]["required"] if key not in given]:
        raise UsageError(f"{name} needs the argument `{missing[0]}`.")
    if not 1 <= given.get("k", 1) <= MAX_RESULTS:
        raise UsageError(f"`k` must be from 1 to {MAX_RESULTS}.")
    # Models often fill an optional date with "" where they mean to leave it out.
    return {k: v for k, v in given.items() if v != "" or k in _PARAMETERS[name]["required"]}
