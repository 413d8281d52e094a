"""Gemini CLI's sessions: one document, or a header with messages and patches after it."""

import re
from dataclasses import replace

from distill.conversation import Conversation, Message
from distill.ingest.formats.context import Context
from distill.ingest.formats.sessions.session import SessionFormat, Use, about, own_words, stamped
from distill.ingest.formats.turns import read_call, tool_result
from distill.records.fields import Record, as_id, as_object, as_word, first, objects

_ROLES = {"user": "user", "gemini": "assistant"}
_SLASH_COMMAND = re.compile(r"/[a-z][\w:-]*(?:\s|$)")
_ATTACHED = "--- Content from referenced files ---"


def is_document(record: Record) -> bool:
    return "projecthash" in record and "sessionid" in record and "messages" in record


def read_document(record: Record, context: Context) -> Conversation:
    names = {"sessionId": "sessionid", "projectHash": "projecthash", "kind": "kind"}
    header = {spelt: record.get(plain) for spelt, plain in names.items()}
    return _read([header, *objects(record["messages"])], context)


def _is_header(event: Record) -> bool:
    return "projectHash" in event and "sessionId" in event


def _use_of(event: Record) -> Use:
    kind = as_word(event.get("type"))
    if kind in _ROLES or _is_header(event) or "$set" in event or "$rewindTo" in event:
        return "read"
    return "harness_event" if kind in ("info", "error", "warning") else "unknown_event"


def _read(events: list[Record], context: Context) -> Conversation:
    header = events[0]
    by_id: dict[str, Record] = {}
    for number, event in enumerate(events):
        if (undone := as_id(event.get("$rewindTo"))) in by_id:
            by_id = dict(list(by_id.items())[: list(by_id).index(undone)])
        for each in (event, *objects(as_object(event.get("$set")).get("messages"))):
            if as_word(each.get("type")) in _ROLES:  # a message is written again as it grows
                by_id[as_id(each.get("id")) or f"e{number}"] = each
    messages = [
        message
        for id_, each in (by_id.items() if header.get("kind") != "subagent" else ())
        for message in stamped(_said(each, context), id_, context.time(each.get("timestamp")))
    ]
    metadata = about(agent="gemini_cli", project=header.get("projectHash"))
    return Conversation(as_id(header.get("sessionId")), "", messages, None, metadata)


def _said(raw: Record, context: Context) -> list[Message]:
    role, calls = _ROLES[raw["type"]], objects(raw.get("toolCalls"))
    turns = context.turns({"role": role, "content": first(raw, "displayContent", "content")})
    # Calls and results that the content repeats are taken from `toolCalls`.
    said = [each for each in turns if each.role == role]
    if role == "user":
        return [replace(each, content=_typed(each.content)) for each in said]
    return [replace(said[0], tool_calls=list(map(read_call, calls))), *map(_result, calls)]


def _typed(text: str) -> str:
    return "" if _SLASH_COMMAND.match(text) else own_words(text.partition(_ATTACHED)[0])


def _result(call: Record) -> Message:
    part = next(iter(objects(call.get("result"))), {})
    response = as_object(as_object(part.get("functionResponse")).get("response"))
    content = first(response, "output", "error") or response or call.get("resultDisplay")
    return tool_result(content, call.get("id"), call.get("name"), call.get("status") == "error")


FORMAT = SessionFormat(
    "gemini_cli", _is_header, _use_of, lambda event: as_word(event.get("sessionId")), _read
)
