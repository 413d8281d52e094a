"""Pydantic AI's message history."""

from dataclasses import replace

from distill.conversation import Conversation, Message
from distill.ingest.formats import transcripts
from distill.ingest.formats.context import Context
from distill.ingest.formats.turns import read_call, tool_result
from distill.records.fields import Record, as_id, as_word, objects

_PROMPTS = {"system-prompt": "system", "user-prompt": "user"}


def is_message(value: Record) -> bool:
    return value.get("kind") in ("request", "response") and "parts" in value


def recognise(record: Record) -> bool:
    return any(map(is_message, objects(record.get("messages"))[:1]))


def read(record: Record, context: Context) -> Conversation:
    listed = objects(record["messages"])
    messages = [
        replace(each, created_at=each.created_at or context.time(raw.get("timestamp")))
        for raw in listed
        for each in (_response if raw.get("kind") == "response" else _request)(raw, context)
    ]
    around = transcripts.read(record | {"messages": []}, context)
    id_ = around.id or as_id(listed[0].get("conversation_id")) or context.id_of_growing(messages)
    return replace(around, id=id_, messages=messages)


def _request(raw: Record, context: Context) -> list[Message]:
    messages = []
    for part in objects(raw.get("parts")):
        kind, content = as_word(part.get("part_kind")), part.get("content")
        if kind in _PROMPTS:
            blocks = list(map(_as_block, content)) if isinstance(content, list) else content
            said = context.turns({"role": _PROMPTS[kind], "content": blocks})
        else:
            said = _results(part)
        messages += [replace(m, created_at=context.time(part.get("timestamp"))) for m in said]
    return messages


def _as_block(item: object) -> object:
    """What is not text in a prompt is a file, or a marker for the provider's cache."""
    if not isinstance(item, dict):
        return item
    kind = as_word(item.get("kind"))
    if kind == "text-content":
        return as_word(item.get("content"))
    return {"type": kind if kind == "cache-point" else "file"}


def _response(raw: Record, context: Context) -> list[Message]:
    parts = objects(raw.get("parts"))
    texts = [as_word(each.get("content")) for each in parts if each.get("part_kind") == "text"]
    calls = [
        read_call({"id": p.get("tool_call_id"), "name": p.get("tool_name"), "args": p.get("args")})
        for p in parts
        if as_word(p.get("part_kind")).endswith("tool-call")
    ]
    [said] = context.turns({"role": "assistant", "content": texts})
    return [replace(said, tool_calls=calls), *(m for each in parts for m in _results(each))]


def _results(part: Record) -> list[Message]:
    kind = as_word(part.get("part_kind"))
    is_retry = kind == "retry-prompt" and bool(part.get("tool_name"))
    if not (is_retry or kind.endswith("tool-return")):
        return []
    failed = is_retry or part.get("outcome") == "failed"
    return [
        tool_result(part.get("content"), part.get("tool_call_id"), part.get("tool_name"), failed)
    ]
