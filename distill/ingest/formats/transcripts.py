"""Records that list a whole conversation: the native log, and OpenAI or Anthropic messages."""

from dataclasses import replace
from typing import Any

from distill.conversation import Conversation, Message
from distill.ingest.formats.context import Context
from distill.ingest.formats.turns import is_item, read_turn, without_thinking
from distill.records.fields import (
    THREAD_NAMES,
    TIME_NAMES,
    USER_NAMES,
    Record,
    as_id,
    as_list,
    as_object,
    as_text,
    by_plain_name,
    first,
    objects,
    other_values,
    plain_name,
    unpacked,
)
from distill.records.rejects import Unreadable

_CALL_SIGNS = {"response", "choices", "calltype", "requestbody", "output", "completion"}
_ID_NAMES = (*THREAD_NAMES, "id", "uuid")
_OUTCOME_NAMES = ("outcome", "rating", "feedback")
_KNOWN = {*_ID_NAMES, *USER_NAMES, *TIME_NAMES, *_OUTCOME_NAMES, "system", "messages", "metadata"}
_USUAL = {"id", "role", "content", "name", "metadata", "created_at", "is_error", "call_id"}
_USUAL |= {"tool_calls", "tool_call_id", "function_call"}
_SPELLINGS = {plain_name(name): name for name in _USUAL}
_BARE = {"role", "content"}
_BLOCKS = ("tool_use", "tool_result", "thinking")


def is_native(record: Record) -> bool:
    is_named = "userid" in record and "id" in record
    return is_named and "messages" in record and _CALL_SIGNS.isdisjoint(record)


def is_anthropic(record: Record) -> bool:
    blocks = (b for m in objects(record.get("messages")) for b in objects(m.get("content")))
    return "messages" in record and (
        "system" in record or any(block.get("type") in _BLOCKS for block in blocks)
    )


def recognise(record: Record) -> bool:
    return "messages" in record or "preferredoutput" in record


def is_turn(value: Any) -> bool:
    """Whether it is a message on its own, in a list that is one conversation."""
    if not isinstance(value, dict) or not ("role" in value or is_item(value)):
        return False
    return {*THREAD_NAMES, *USER_NAMES, "messages"}.isdisjoint(by_plain_name(value))


def read_native(record: Record, context: Context) -> Conversation:
    """Its text is kept exactly, so that what is exported reads back the same."""
    listed = unpacked(record.get("messages"))
    if not isinstance(listed, list):
        raise Unreadable("bad_message")
    messages = [message for raw in listed for message in _read_message(raw, context)]
    if system := first(record, "system"):
        messages[:0] = context.turns({"role": "system", "content": system})
    given = record.get("metadata")
    metadata = as_object(given) or ({"metadata": given} if given and given != "{}" else {})
    named = by_plain_name(metadata)
    user = first(record, *USER_NAMES)
    user = user.get("id") if isinstance(user, dict) else user
    return Conversation(
        id=as_id(first(record, "id", *_ID_NAMES)) or as_id(first(named, *THREAD_NAMES)),
        user=as_id(user) or as_id(first(named, *USER_NAMES)),
        messages=messages,
        created_at=context.time(first(record, *TIME_NAMES)),
        metadata=other_values(record, _KNOWN) | metadata,
        outcome=as_text(first(record, *_OUTCOME_NAMES)) or None,
    )


def read(record: Record, context: Context) -> Conversation:
    if "preferredoutput" in record:
        history = as_list(as_object(record.get("input")).get("messages"))
        preferred = unpacked(record["preferredoutput"])
        reply = preferred if isinstance(preferred, list) else [preferred]
        record = {name: value for name, value in record.items() if not name.endswith("output")}
        record |= {"messages": history + reply, "input": None}
    if thread := first(record, *THREAD_NAMES):
        record = record | {"id": thread}
    conversation = read_native(record, context)
    return replace(conversation, messages=list(map(without_thinking, conversation.messages)))


def _read_message(raw: Any, context: Context) -> list[Message]:
    if isinstance(raw, dict):
        raw = _with_usual_names(raw, context)
    turns = read_turn(raw, context.roles)
    if raw.keys() == _BARE:
        return turns
    at = context.time(first(raw, "created_at", "timestamp", "sentat", "time"))
    metadata = as_object(given) if (given := raw.get("metadata")) else {}
    if vote := first(raw, "rating", "feedback"):
        metadata = metadata | {"feedback": vote}
    id_ = as_id(first(raw, "id", "messageid"))
    return [
        Message(
            id_, m.role, m.content, m.name, at, m.tool_calls, m.tool_call_id, m.metadata | metadata
        )
        for m in turns
    ]


def _with_usual_names(raw: Record, context: Context) -> Record:
    raw = context.renamed(raw, "role", "content", "name", "created_at")
    if raw.keys() <= _USUAL:
        return raw
    return {_SPELLINGS.get(name, name): value for name, value in by_plain_name(raw).items()}
