"""One model call, request and response, in OpenAI's, Anthropic's or Gemini's shape."""

from typing import Any

from distill.conversation import Message
from distill.ingest.formats.context import Context
from distill.ingest.formats.shapes import gemini_request
from distill.ingest.stitching.pieces import Piece
from distill.records.fields import (
    THREAD_NAMES,
    TIME_NAMES,
    USER_NAMES,
    Record,
    as_id,
    as_object,
    as_word,
    by_plain_name,
    first,
    objects,
    other_values,
    unpacked,
)
from distill.records.rejects import Unreadable

_REDACTED = ("redacted-by-litellm", "redacted by litellm", "[redacted]", "<redacted>")
_IDS = {*THREAD_NAMES, *USER_NAMES}
_ENVELOPE = {*_IDS, *TIME_NAMES, "id", "requestid", "request", "response", "error", "messages"}
_ENVELOPE |= {"system", "instructions", "input", "output", "completion", "previousresponseid"}
_ENVELOPE |= {"contents", "systeminstruction"}


def recognise(record: Record) -> bool:
    if "messages" in record:
        return not {"response", "choices", "completion", "output"}.isdisjoint(record)
    if "contents" in record and "response" in record:
        return True
    return bool(as_object(record.get("request"))) and "role" not in record


def is_anthropic_call(record: Record) -> bool:
    return recognise(record) and as_object(record.get("response")).get("type") == "message"


def read(record: Record, context: Context) -> Piece | None:
    request, response = sides_of(record)
    is_chat = "messages" in request or "contents" in request
    piece = read_call(request, response, context) if is_chat else None
    return with_envelope(piece, record, context) if piece else None


def sides_of(record: Record) -> tuple[Record, Any]:
    """A logger may keep each side whole, with its headers, or merge one into the record."""
    spelt = getattr(record, "spelt", record)
    request = as_object(record.get("request")) or spelt
    response = unpacked(first(record, "response", "completion"))
    if response is None and not {"choices", "output"}.isdisjoint(record):
        response = spelt if "choices" in record or "messages" not in record else record["output"]
    inner = as_object(response).get("body")
    return as_object(request.get("body")) or request, unpacked(inner) if inner else response


def with_envelope(piece: Piece, record: Record, context: Context) -> Piece:
    """The call, with what the logger wrote around it."""
    metadata = as_object(record.get("metadata"))
    around = by_plain_name(metadata) | record
    piece.id = piece.id or as_id(first(record, "requestid", "id"))
    piece.user = piece.user or as_id(first(around, *USER_NAMES))
    piece.thread = piece.thread or as_id(first(around, *THREAD_NAMES))
    piece.at = context.time(first(record, *TIME_NAMES)) or piece.at
    piece.metadata = other_values(record, _ENVELOPE) | other_values(metadata, _IDS) | piece.metadata
    return piece


def read_call(request: Record, response: Any, context: Context) -> Piece:
    """A call of the Chat Completions, Messages or Responses API."""
    body = as_object(response)
    metadata = as_object(body.get("metadata")) | as_object(request.get("metadata"))
    named = by_plain_name(metadata)
    asked = read_request(request, context)
    if any(each.content.lower() in _REDACTED for each in asked if each.role == "user"):
        raise Unreadable("no_body")
    either = {name: value for side in (body, request) for name, value in side.items() if value}
    conversation = either.get("conversation")
    conversation = conversation.get("id") if isinstance(conversation, dict) else conversation
    parent = as_id(either.get("previous_response_id"))
    return Piece(
        "call",
        id=as_id(body.get("id")),
        user=as_id(first(either, "user", "safety_identifier") or first(named, *USER_NAMES)),
        thread=as_id(conversation) or as_id(first(named, *THREAD_NAMES)),
        at=context.time(first(body, "created", "created_at")),
        request=asked,
        reply=read_reply(response, context),
        is_new=bool(parent or conversation),
        parent=parent,
        metadata=other_values(metadata, _IDS) | _ending(body, as_word(either.get("model"))),
    )


def read_request(request: Record, context: Context) -> list[Message]:
    if "contents" in request and "messages" not in request:
        request = gemini_request(request)
    system = first(request, "system", "instructions")
    listed = unpacked(request["messages"]) if "messages" in request else request.get("input")
    return context.turns(system and {"role": "system", "content": system}) + context.turns(listed)


def read_reply(response: Any, context: Context) -> list[Message]:
    """The first choice alone: the others were not shown."""
    if not isinstance(response, dict):
        return context.turns(response, "assistant")
    if response.get("type") == "error":
        return []
    if choices := objects(response.get("choices")):
        choice = next((each for each in choices if not each.get("index")), choices[0])
        response = as_object(choice.get("message")) or {"content": choice.get("text")}
    elif candidates := objects(response.get("candidates")):
        response = candidates[0]
    elif "output" in response:
        output = unpacked(response["output"])
        is_converse = isinstance(output, dict) and output.keys() == {"message"}
        return context.turns(output["message"] if is_converse else output, "assistant")
    turns = context.turns(response | {"role": "assistant"} if _is_message(response) else None)
    return [each for each in turns if each.content or each.tool_calls or each.metadata]


def _is_message(response: Record) -> bool:
    return not {"content", "tool_calls", "function_call", "refusal", "audio"}.isdisjoint(response)


def _ending(response: Record, model: str) -> Record:
    choice = next(iter(objects(response.get("choices"))), {})
    reason = as_word(
        choice.get("finish_reason")
        or response.get("stop_reason")
        or as_object(response.get("incomplete_details")).get("reason")
        or response.get("status")
    )
    ending = {"model": model, "finish_reason": "error" if response.get("error") else reason}
    return {name: value for name, value in ending.items() if value}
