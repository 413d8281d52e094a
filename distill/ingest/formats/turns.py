"""One provider's message, of any shape, as our messages."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from distill.conversation import Message, Role
from distill.decoding import composed
from distill.ingest.formats.shapes import LANGCHAIN_TYPES, is_wrapped, typed, unwrapped
from distill.records.fields import Record, as_id, as_object, as_text, as_word, first, objects
from distill.records.rejects import Unreadable

ROLES: dict[str, Role] = {
    **dict.fromkeys(("user", "human", "customer", "client", "visitor", "guest", "caller"), "user"),
    **dict.fromkeys(("end-user", "end_user", "end user", "enduser", "prompter"), "user"),
    **dict.fromkeys(("assistant", "ai", "bot", "chatbot", "agent", "operator"), "assistant"),
    **dict.fromkeys(("gpt", "chatgpt", "bing", "bard", "claude", "model", "support"), "assistant"),
    **dict.fromkeys(("requester", "contact", "inbound", "incoming"), "user"),
    **dict.fromkeys(("admin", "staff", "gemini", "outbound", "outgoing"), "assistant"),
    **dict.fromkeys(("system", "developer"), "system"),
    **dict.fromkeys(("tool", "function", "observation", "function_response", "ipython"), "tool"),
}
_TEXT_NAMES = ("content", "parts", "text", "message", "body", "value")
_TEXTLESS = {"role", "id", "name", "created_at", "metadata", "tool_call_id", "tool_calls", "audio"}
_TEXT_PARTS = {"", "text", "input_text", "output_text", "refusal", "audio_transcription"}
_THINKING_PARTS = {"thinking", "redacted_thinking", "reasoning", "reasoning_text", "summary_text"}
_MEDIA = re.compile("image|audio|video|file|document|blob|uri|upload")
_THINK_TAGS = re.compile(r"\A\s*<think(?:ing)?>.*?(?:</think(?:ing)?>\s*|\Z)", re.DOTALL)
_DATA_URL = re.compile(r"data:[\w.+/-]{1,80};base64,[A-Za-z0-9+/=]*")


@dataclass
class _Parts:
    """What the content of one message holds."""

    text: list[str] = field(default_factory=list)
    calls: list[Record] = field(default_factory=list)
    results: list[Message] = field(default_factory=list)
    attachments: int = 0


def read_role(name: Any, roles: Mapping[str, Role] = ROLES) -> Role:
    if role := roles.get(as_word(name)) or roles.get(as_word(name).strip().casefold()):
        return role
    raise Unreadable("unknown_role")


def read_turns(raw: Any, roles: Mapping[str, Role] = ROLES, role: Role = "user") -> list[Message]:
    """A list of messages or Responses items, or just one. A string is a message of `role`."""
    if raw is None or raw == "" or raw == {}:
        return []
    if isinstance(raw, str):
        raw = {"role": role, "content": raw}
    turns = [
        m for each in (raw if isinstance(raw, list) else [raw]) for m in read_turn(each, roles)
    ]
    return [without_thinking(each) for each in turns]


def read_turn(raw: Any, roles: Mapping[str, Role] = ROLES) -> list[Message]:
    """The message, with the tool results that it carries. It has no id and no time yet."""
    if is_pair(raw):
        raw = {"role": raw[0], "content": raw[1]}
    if not isinstance(raw, dict):
        raise Unreadable("bad_message")
    if len(raw) == 2 and type(text := raw.get("content")) is str and "base64," not in text:
        role = roles.get(as_word(raw.get("role")))
        if role and role != "tool":  # most messages are this plain
            return [Message("", role, composed(text))]
    raw = unwrapped(raw)
    if not raw.get("role") and is_item(raw):
        return _read_item(raw)
    role = read_role(first(raw, "role", "sender", "speaker", "author", "from", "type"), roles)
    content = first(raw, *_TEXT_NAMES)
    if role == "user" and raw.keys().isdisjoint(_TEXT_NAMES) and not raw.keys() <= _TEXTLESS:
        raise Unreadable("no_text")
    if role == "tool":
        return _read_tool_turn(raw, content)
    parts = _read_parts(content)
    if not parts.text:
        spoken = raw.get("refusal") or as_object(raw.get("audio")).get("transcript")
        parts.text.append(as_word(spoken))
    if calls := raw.get("tool_calls") or raw.get("function_call"):
        parts.calls += map(read_call, objects(calls) or [as_object(calls)])
    text = composed("".join(parts.text))
    if "base64," in text:
        text, inline = _DATA_URL.subn("", text)
        parts.attachments += inline
    metadata = {"attachments": parts.attachments} if parts.attachments else {}
    name = as_word(raw.get("name")).strip() or None
    message = Message("", role, text, name, None, parts.calls, None, metadata)
    if role == "assistant" or not parts.results:
        return [message, *parts.results]
    return [*parts.results, message] if text.strip() or metadata else parts.results


def is_pair(raw: Any) -> bool:
    """Whether it is [speaker, text]."""
    return isinstance(raw, list) and len(raw) == 2 and all(isinstance(each, str) for each in raw)


def is_message(raw: Any) -> bool:
    if not isinstance(raw, dict):
        return False
    is_langchains = raw.get("type") in LANGCHAIN_TYPES and "content" in raw
    return "role" in raw or is_item(raw) or is_langchains or is_wrapped(raw)


def is_item(raw: Record) -> bool:
    """Whether it is one of the Responses API's items that have no role."""
    kind = as_word(raw.get("type"))
    return kind in ("reasoning", "item_reference", "compaction") or kind.endswith(
        ("_call", "_output", "_list_tools", "_approval_request", "_approval_response")
    )


def read_call(raw: Record) -> Record:
    """A tool call in OpenAI's shape. Its arguments stay text, since they may not be valid JSON."""
    function = as_object(raw.get("function") or raw.get("custom")) or raw
    arguments = first(function, "arguments", "input", "args", "action", "queries", "code")
    name = as_word(function.get("name")) or as_word(raw.get("type")).removesuffix("_call")
    return {
        "id": as_id(first(raw, "call_id", "id")),
        "type": "function",
        "function": {"name": name, "arguments": as_text(arguments)},
    }


def tool_result(content: Any, call_id: Any = None, name: Any = None, failed: Any = None) -> Message:
    blocks = content if isinstance(content, list) else []
    kinds = [as_word(each.get("type")) if isinstance(each, dict) else "?" for each in blocks]
    if kinds and all(kind and (kind in _TEXT_PARTS or _MEDIA.search(kind)) for kind in kinds):
        content = "".join(_read_parts(blocks).text)
    text = _DATA_URL.sub("", as_text(content))
    metadata = {"is_error": True} if failed in (True, "true") else {}
    return Message(
        "", "tool", text, as_word(name) or None, None, [], as_id(call_id) or None, metadata
    )


def without_thinking(message: Message) -> Message:
    if message.role == "assistant" and "<think" in message.content:
        return replace(message, content=_THINK_TAGS.sub("", message.content))
    return message


def _read_item(raw: Record) -> list[Message]:
    kind = raw["type"]
    if kind.endswith("_output"):
        return [tool_result(raw.get("output"), raw.get("call_id"))]
    if not kind.endswith("_call"):
        return []
    call = Message("", "assistant", "", tool_calls=[read_call(raw)])
    result = first(raw, "error", "output", "results")
    if result is None:
        return [call]
    return [call, tool_result(result, call.tool_calls[0]["id"], failed=bool(raw.get("error")))]


def _read_tool_turn(raw: Record, content: Any) -> list[Message]:
    if isinstance(content, list) and (results := _read_parts(objects(content)).results):
        return results
    if isinstance(content, dict) and not raw.get("tool_call_id") and _defines_a_tool(content):
        return []
    failed = raw.get("is_error") or raw.get("status") == "error"
    return [tool_result(content, raw.get("tool_call_id"), raw.get("name"), failed)]


def _defines_a_tool(content: Record) -> bool:
    """Langfuse's handler for LangChain lists the tools on offer as messages."""
    function = as_object(content.get("function")) or content
    has_schema = "parameters" in function or "input_schema" in function
    return "name" in function and (has_schema or content.get("type") == "function")


def _read_parts(content: Any) -> _Parts:
    parts = _Parts()
    if not isinstance(content, list):
        if isinstance(content, dict) and ("type" in content or "text" in content):
            return _read_parts([content])
        if isinstance(content, dict) and isinstance(content.get("parts"), list):
            return _read_parts(content["parts"])
        parts.text += [] if content is None else [as_text(content)]
        return parts
    cited = any(isinstance(each, dict) and each.get("citations") for each in content)
    adjacent = False
    for part in content:
        text = part if isinstance(part, str) else _read_part(part, parts)
        if text and parts.text and not (adjacent and (cited or _runs_on(parts.text[-1], text))):
            parts.text.append("\n")
        parts.text += [text] if text else []
        adjacent = bool(text)
    return parts


def _runs_on(before: str, after: str) -> bool:
    """Whether two blocks are halves of one sentence, as citations leave them."""
    return before[-1].isspace() or after[0].isspace() or after[0] in ".,;:!?)"


def _read_part(part: Any, parts: _Parts) -> str:
    """The part's visible text. Whatever else it is goes into `parts`."""
    if not isinstance(part, dict):
        return as_text(part)
    if "type" not in part:
        part = typed(part)
    kind = as_word(first(part, "type", "content_type"))
    if kind in _THINKING_PARTS or part.get("thought"):
        return ""
    if kind in _TEXT_PARTS:
        text = first(part, "text", "content", "refusal")
        return as_word(text.get("value") if isinstance(text, dict) else text)
    if kind.endswith(("tool_use", "tool_call", "tool-call")):
        parts.calls.append(read_call(part))
    elif kind.endswith(("tool_result", "tool_call_response", "tool-result")):
        content = first(part, "content", "response", "result", "output")
        call_id = first(part, "tool_use_id", "id")
        parts.results.append(tool_result(content, call_id, part.get("name"), part.get("is_error")))
    elif _MEDIA.search(kind):
        parts.attachments += 1
        return _description(part, kind) if "image" in kind or "audio" in kind else ""
    return ""


def _description(part: Record, kind: str) -> str:
    names = ("transcript", "caption", "alt", "alt_text", "description")
    inner = part.get(kind)
    return as_word(first(part, *names) or (isinstance(inner, dict) and first(inner, *names)))
