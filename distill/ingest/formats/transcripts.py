"""Records that list a whole conversation: the native log, and OpenAI or Anthropic messages."""

from dataclasses import replace
from typing import Any

from distill.conversation import Conversation, Message
from distill.ingest.exclusion import LEFT_OUT, is_note
from distill.ingest.formats.context import Context
from distill.ingest.formats.scripts import is_script, turns_in
from distill.ingest.formats.turns import is_pair, read_turn, without_thinking
from distill.records.fields import (
    THREAD_NAMES,
    TIME_NAMES,
    USER_NAMES,
    Record,
    as_id,
    as_list,
    as_object,
    as_text,
    as_word,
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
_CELL_NAMES = (
    *("transcript", "chattranscript", "chatlog", "dialogue", "dialog", "turns", "conversation"),
)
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


def is_in_a_cell(record: Record) -> bool:
    return not record.keys().isdisjoint(_CELL_NAMES)


def read_cell(record: Record, context: Context) -> Conversation:
    """A ticket or a chat whose whole transcript is one of its fields."""
    name = next(each for each in _CELL_NAMES if each in record)
    spelt = getattr(record, "spelt", record)
    rest = {key: value for key, value in spelt.items() if plain_name(key) != name}
    return read(by_plain_name(rest | {"messages": record[name] or []}), context)


def read_native(record: Record, context: Context) -> Conversation:
    """Its text is kept exactly, so that what is exported reads back the same."""
    listed = unpacked(record.get("messages"))
    if isinstance(listed, str) and not listed.lstrip().startswith(("[{", "[[", "{")):
        listed = turns_in(listed, context.roles)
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
    if is_pair(raw):
        raw = {"role": raw[0], "content": raw[1]}
    elif isinstance(raw, str) and is_script(raw, context.roles):
        return [m for turn in turns_in(raw, context.roles) for m in _read_message(turn, context)]
    if not isinstance(raw, dict):
        raise Unreadable("bad_message")
    raw = _with_usual_names(raw, context)
    speaker = as_word(first(raw, "role", "sender", "speaker", "author", "from", "type"))
    role = context.roles.get(speaker.strip().casefold())
    if role and raw.keys() == _BARE:
        return read_turn(raw, context.roles)
    is_left_out = context.exclusions.reason(by_plain_name(raw) | {"role": speaker}, role)
    if not role and (is_left_out or is_note(speaker)):
        raw = raw | {"role": "assistant"}
    turns = read_turn(raw, context.roles)
    at = context.time(first(raw, "created_at", "timestamp", "sentat", "time"))
    metadata = as_object(given) if (given := raw.get("metadata")) else {}
    if vote := first(raw, "rating", "feedback"):
        metadata = metadata | {"feedback": vote}
    if is_left_out:
        metadata = metadata | {LEFT_OUT: True}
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
