"""Wrappers and untyped blocks, rewritten in the shapes that `turns` reads."""

from typing import Any

from distill.records.fields import Record, as_list, as_object, as_word, by_plain_name, first

LANGCHAIN_TYPES = ("human", "ai", "system", "tool", "function", "chat")
_MEDIA = ("inlinedata", "filedata", "image", "document", "video", "audio")


def is_wrapped(raw: Record) -> bool:
    """Whether it is a LangChain message as `messages_to_dict` or `dumpd` writes one."""
    if "lc" in raw:
        return isinstance(raw.get("kwargs"), dict)
    return "type" in raw and isinstance(raw.get("data"), dict) and "content" in raw["data"]


def unwrapped(raw: Record) -> Record:
    if not is_wrapped(raw):
        return raw
    inner = as_object(first(raw, "kwargs", "data"))
    named = as_list(raw.get("id"))[-1:] if "lc" in raw else [raw["type"]]
    kind = as_word(next(iter(named), "")).removesuffix("Chunk").removesuffix("Message").lower()
    return inner | {"type": kind}


def typed(part: Record) -> Record:
    """Gemini and Bedrock name a block by its one key, where others give it a `type`."""
    plain = by_plain_name({name: value for name, value in part.items() if value is not None})
    if call := as_object(first(plain, "functioncall", "tooluse")):
        return call | {"type": "tool_use", "id": first(call, "id", "toolUseId")}
    if result := as_object(first(plain, "functionresponse", "toolresult")):
        blocks = as_list(result.get("content"))
        has_error = result.get("status") == "error" or "error" in as_object(result.get("response"))
        return result | {
            "type": "tool_result",
            "id": first(result, "id", "toolUseId"),
            "content": [{"type": "text"} | each for each in blocks]
            if _are_texts(blocks)
            else blocks or None,
            "is_error": has_error,
        }
    return part if "text" in plain or plain.keys().isdisjoint(_MEDIA) else {"type": "file"}


def gemini_request(request: Record) -> Record:
    """Its `system` and `messages`. A turn that names no role is the user's."""
    plain = by_plain_name(request)
    system = first(by_plain_name(as_object(plain.get("config"))) | plain, "systeminstruction")
    contents = plain.get("contents")
    listed = as_list(contents) or ([contents] if contents else [])
    if any(isinstance(each, dict) and "parts" in each for each in listed):
        messages = [
            as_object(each) | {"role": as_object(each).get("role") or "user"} for each in listed
        ]
    else:
        messages = [{"role": "user", "parts": listed}] if listed else []
    return {"system": as_object(system).get("parts", system), "messages": messages}


def _are_texts(blocks: list[Any]) -> bool:
    return bool(blocks) and all(isinstance(each, dict) and "text" in each for each in blocks)
