"""OpenTelemetry spans and log records, in the GenAI conventions or in OpenInference's."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from distill.conversation import Message
from distill.ingest.feedback import score, with_feedback
from distill.ingest.formats import openinference
from distill.ingest.formats.context import Context
from distill.ingest.stitching.pieces import Kind, Piece
from distill.records.fields import Record, as_id, as_object, as_word, first, objects, unpacked
from distill.records.rejects import Unreadable

_GROUPS = ("resourceSpans", "resource_spans", "resourceLogs", "resource_logs")
_ASSOCIATION = "traceloop.association.properties."
_USERS = ("user.id", "enduser.id", f"{_ASSOCIATION}user_id", "langfuse.user.id")
_THREADS = (
    *("gen_ai.conversation.id", "session.id", f"{_ASSOCIATION}session_id"),
    *(f"{_ASSOCIATION}conversation_id", f"{_ASSOCIATION}thread_id", "langfuse.session.id"),
)
_LOG_TIMES = ("timeunixnano", "observedtimeunixnano")
_KEPT = ("service.name", "deployment.environment", "deployment.environment.name")
_CHAT = ("chat", "text_completion", "generate_content", "completion")
_INDEXED = re.compile(r"gen_ai\.(prompt|completion)\.(\d{1,9})\.(?:tool_calls\.(\d{1,9})\.)?(.+)")
_MESSAGE_EVENT = re.compile(r"gen_ai\.(system|user|assistant|tool)\.message")
_PART_TYPES = ("text", "image_url", "image", "input_text", "tool_use", "tool_result", "thinking")


def is_batch(value: Record) -> bool:
    return not value.keys().isdisjoint((*_GROUPS, "scopeSpans", "scopeLogs"))


def records_in(batch: Record) -> Iterator[Record]:
    """Each span and log record, with the attributes of its resource."""
    for group in [each for name in _GROUPS for each in objects(batch.get(name))] or [batch]:
        resource = as_object(group.get("resource"))
        for scope in objects(first(group, "scopeLogs", "scope_logs")):
            for number, each in enumerate(objects(first(scope, "logRecords", "log_records")), 1):
                yield each | {"resource": resource, "log_record": number}
        for scope in objects(first(group, "scopeSpans", "scope_spans")):
            yield from ({"resource": resource} | span for span in objects(scope.get("spans")))


def recognise(record: Record) -> bool:
    return "spanid" in record and "traceid" in record and "resource" in record


def read(record: Record, context: Context) -> Piece:
    resource, own = _attributes(as_object(record["resource"])), _attributes(record)
    events = [(as_word(e.get("name")), _attributes(e)) for e in objects(record.get("events"))]
    for _, more in events:
        own = more | own
    request, reply = _sides(own, events, context)
    piece = Piece(
        _kind(own, has_text=bool(request or reply)),
        id=as_id(record["spanid"]),
        user=as_id(record.get("userid")) or as_id(first(own, *_USERS)),
        thread=as_id(first(own, *_THREADS)),
        at=context.time(record.get("starttimeunixnano")),
        trace=as_id(record["traceid"]),
        parent=as_id(record.get("parentspanid")),
        name=as_word(record.get("name")),
        resource=[as_id(first(resource, *_USERS)), as_id(first(resource, *_THREADS))],
        metadata={name: value for name in _KEPT if (value := (resource | own).get(name))},
    )
    if piece.kind in ("chat", "agent"):
        piece.request, piece.reply = request, reply
    if as_object(record.get("status")).get("code") in (2, "STATUS_CODE_ERROR") and not reply:
        piece.metadata |= {"finish_reason": "error"} if piece.kind == "chat" else {}
    return with_feedback(piece, [_score(each) for name, each in events if "evaluation" in name])


def is_log_record(record: Record) -> bool:
    return type(record.get("logrecord")) is int and "resource" in record


def read_log_record(record: Record, context: Context) -> Piece | None:
    """A message of a call, or all of them. Those of one span are joined when they are stitched."""
    own, body = _attributes(record), as_object(_value(record.get("body")))
    name, span = as_word(record.get("eventname") or own.get("event.name")), record.get("spanid")
    if not name.startswith("gen_ai.") or body.get("index") not in (None, 0, "0"):
        return None
    if not (span and record.get("traceid")):
        raise Unreadable("no_conversation")
    at = next((t for n in _LOG_TIMES if (t := record.get(n)) not in (None, 0, "0")), None)
    as_span = {
        "spanid": f"{span}-{at}-{record['logrecord']}",
        "parentspanid": span,
        "starttimeunixnano": at,
        "attributes": own | {"gen_ai.operation.name": own.get("gen_ai.operation.name", "chat")},
        "events": [{"name": name, "attributes": body or own}],
    }
    piece = read(record | as_span, context)
    piece.kind = "event" if piece.request or piece.reply else "other"
    piece.ordinal = record["logrecord"]
    return piece


def _kind(attributes: Record, *, has_text: bool) -> Kind:
    if kind := openinference.kind_of(attributes):
        return kind
    operation = first(attributes, "gen_ai.operation.name", "llm.request.type")
    if operation == "execute_tool":
        return "tool"
    if operation in ("invoke_agent", "invoke_workflow"):
        return "agent"
    return "chat" if operation in _CHAT or (has_text and not operation) else "other"


def _score(event: Record) -> Record:
    value = first(event, "gen_ai.evaluation.score.label", "gen_ai.evaluation.score.value")
    name, comment = event.get("gen_ai.evaluation.name"), event.get("gen_ai.evaluation.explanation")
    return score(name, value, comment)


def _sides(
    attributes: Record, events: list[tuple[str, Record]], context: Context
) -> tuple[list[Message], list[Message]]:
    indexed = _indexed(attributes)
    logged, chosen = _from_events(events)
    asked = first(attributes, "gen_ai.input.messages", "gen_ai.prompt")
    answered = first(attributes, "gen_ai.output.messages", "gen_ai.completion")
    system = unpacked(attributes.get("gen_ai.system_instructions"))
    request = context.turns(system and {"role": "system", "content": system})
    given = _whole(asked) or indexed["prompt"] or logged
    request += context.turns(given or openinference.side_of(attributes, "input"))
    choices = _whole(answered) or indexed["completion"] or chosen
    choices = choices or openinference.side_of(attributes, "output")
    return request, context.turns(_first_choice(choices), "assistant")


def _whole(value: Any) -> Any:
    """Collectors cut long attributes, and half a list of messages is not what somebody said."""
    value = unpacked(value)
    if isinstance(value, str) and re.match(r'\s*\[\s*\{\s*["\']', value):
        raise Unreadable("bad_message")
    return [unpacked(each) for each in value] if isinstance(value, list) else value


def _first_choice(choices: Any) -> Any:
    """Several assistant messages that each ended are alternatives; an agent's steps are not."""
    if not isinstance(choices, list):
        return choices
    listed = [{"role": "assistant"} | each for each in objects(choices)]
    is_run = any(each["role"] != "assistant" for each in listed)
    return listed if is_run else listed[:1]


def _indexed(attributes: Record) -> dict[str, list[Record]]:
    turns: dict[tuple[str, int], Record] = defaultdict(dict)
    for name, value in attributes.items():
        if found := _INDEXED.fullmatch(name):
            side, number, call, field = found.groups()
            target = turns[side, int(number)]
            if call:
                target = target.setdefault("calls", {}).setdefault(int(call), {})
            if field != "calls":
                target[field.rpartition(".")[2] if call else field] = value
    sides: dict[str, list[Record]] = {"prompt": [], "completion": []}
    for (side, _), turn in sorted(turns.items()):
        calls = [call for _, call in sorted(turn.pop("calls", {}).items())]
        role = "user" if side == "prompt" else "assistant"
        parts = objects(turn.get("content"))
        if parts and all(each.get("type") in _PART_TYPES for each in parts):
            turn["content"] = parts
        sides[side].append({"role": role, "tool_calls": calls} | turn)
    return sides


def _from_events(events: list[tuple[str, Record]]) -> tuple[list[Record], list[Record]]:
    """One event a message, as the conventions had it for a while."""
    asked = [
        {"role": found[1], "tool_call_id": each.get("id")} | each
        for name, each in events
        if (found := _MESSAGE_EVENT.fullmatch(name))
    ]
    chosen = [each.get("message") for name, each in events if name == "gen_ai.choice"]
    return asked, [as_object(each) or {"content": each} for each in chosen]


def _attributes(holder: Record) -> Record:
    given = holder.get("attributes")
    if isinstance(given, dict):
        return given
    return {as_word(each.get("key")): _value(each.get("value")) for each in objects(given)}


def _value(wrapped: Any) -> Any:
    if not isinstance(wrapped, dict):
        return wrapped
    for kind, value in wrapped.items():
        if kind.startswith("array"):
            return [_value(each) for each in objects(as_object(value).get("values"))]
        if kind.startswith("kvlist"):
            return _attributes({"attributes": as_object(value).get("values")})
        return value
    return None
