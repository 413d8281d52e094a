"""Langfuse's traces, observations and scores, from its API or a bucket export."""

from collections.abc import Iterator
from typing import Any

from distill.conversation import Message, Role
from distill.ingest.feedback import score, with_feedback
from distill.ingest.formats.calls import read_reply, read_request
from distill.ingest.formats.context import Context
from distill.ingest.formats.turns import is_item
from distill.ingest.stitching.pieces import Piece
from distill.records.fields import (
    Record,
    as_id,
    as_list,
    as_object,
    as_word,
    first,
    objects,
    other_values,
    unpacked,
)
from distill.records.rejects import Unreadable

_QUESTIONS = ("question", "query", "message", "user_message", "input", "text", "prompt")
_ANSWERS = ("answer", "response", "reply", "message", "output", "text", "completion")
_TRACE_SIGNS = {"sessionid", "userid", "projectid", "htmlpath", "observations", "tags"}


def recognise(record: Record) -> bool:
    return _is_observation(record) or _is_score(record) or _is_trace(record)


def parts_of(value: Record) -> Iterator[Record]:
    """The record, then what a session or a trace from the API holds in full, not just by id."""
    if "projectId" in value and (traces := objects(value.get("traces"))):
        for trace in traces:
            yield from parts_of({"sessionId": value.get("id")} | trace)
        return
    yield value
    if "timestamp" in value and "id" in value:
        for part in objects(value.get("observations")) + objects(value.get("scores")):
            yield {"traceId": value["id"]} | part


def read(record: Record, context: Context) -> Piece:
    piece = Piece(
        "other",
        id=as_id(record.get("id")),
        user=as_id(record.get("userid")),
        thread=as_id(record.get("sessionid")),
        at=context.time(first(record, "starttime", "timestamp"), in_utc=True),
        trace=as_id(record.get("traceid")),
        parent=as_id(first(record, "parentobservationid")),
        name=as_word(record.get("name")),
        metadata=_metadata(record),
    )
    if _is_score(record):
        value = first(record, "stringvalue", "value")
        piece.metadata, piece.parent = {}, piece.trace
        return with_feedback(piece, [score(piece.name, value, record.get("comment"))])
    kind = as_word(record.get("type")).upper()
    if not _is_observation(record):
        piece.kind, piece.trace = "trace", piece.id
    elif kind == "GENERATION":
        piece.kind = "other" if "embed" in _described(record) else "generation"
    elif not piece.parent and kind in ("SPAN", "AGENT", "CHAIN"):
        piece.kind = "root"
    if piece.kind != "other":
        _read_sides(piece, record, context)
    return piece


def _is_observation(record: Record) -> bool:
    return "traceid" in record and "starttime" in record and "type" in record


def _is_score(record: Record) -> bool:
    is_about = "traceid" in record or "datatype" in record
    return is_about and "name" in record and ("value" in record or "stringvalue" in record)


def _is_trace(record: Record) -> bool:
    is_dated = "id" in record and "timestamp" in record and "role" not in record
    has_sides = "input" in record or "output" in record or "htmlpath" in record
    return (
        is_dated and has_sides and "messages" not in record and bool(_TRACE_SIGNS & record.keys())
    )


def _described(record: Record) -> str:
    return " ".join(as_word(record.get(n)) for n in ("name", "model", "providedmodelname")).lower()


def _metadata(record: Record) -> Record:
    named = {"environment": record.get("environment"), "tags": as_list(record.get("tags"))}
    given = other_values(as_object(record.get("metadata")), ())
    return given | {name: value for name, value in named.items() if value}


def _read_sides(piece: Piece, record: Record, context: Context) -> None:
    asked, answered = _payload(record.get("input")), _payload(record.get("output"))
    piece.request, piece.reply = (
        _side(asked, "user", context),
        _side(answered, "assistant", context),
    )
    piece.is_new = isinstance(asked, str)
    if not piece.request and piece.kind != "generation":
        # Fields such as {"question"} and {"answer"} speak only where no generation does.
        question = as_word(first(as_object(asked), *_QUESTIONS))
        answer = as_word(first(as_object(answered), *_ANSWERS))
        if question and (piece.reply or answer):
            piece.request, piece.is_new, piece.is_doubtful = context.turns(question), True, True
            piece.reply = piece.reply or context.turns(answer, "assistant")
    if record.get("level") == "ERROR":
        piece.reply, piece.metadata["finish_reason"] = [], "error"


def _payload(value: Any) -> Any:
    """Exports hold JSON or plain text alike as strings, and a message may well be a number."""
    value = unpacked(unpacked(value))
    if value in ("null", ""):
        return None
    return str(value) if isinstance(value, int | float) else value


def _side(value: Any, role: Role, context: Context) -> list[Message]:
    """Plain text or chat messages; nothing for any other payload."""
    try:
        if isinstance(value, dict) and "messages" in value:
            turns = read_request(value, context)
            asked = [n for n, each in enumerate(turns, 1) if each.role == "user"]
            return turns if role == "user" or not asked else turns[asked[-1] :]
        if isinstance(value, list) and not all(map(_is_turn, value)):
            is_blocks = all("type" in as_object(each) for each in value)
            return context.turns({"role": role, "content": value}) if is_blocks and value else []
        if isinstance(value, dict) and not _is_turn(value):
            is_reply = "choices" in value or "content" in value or objects(value.get("output"))
            return read_reply(value, context) if is_reply and role == "assistant" else []
        return context.turns(value, role)
    except Unreadable:
        return []


def _is_turn(value: Any) -> bool:
    return isinstance(value, dict) and (
        "role" in value or is_item(value) or value.get("type") in ("human", "ai", "system", "tool")
    )
