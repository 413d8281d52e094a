"""Langfuse's traces, observations and scores, from its API or a bucket export."""

from collections.abc import Iterator

from distill.ingest.feedback import score, with_feedback
from distill.ingest.formats.context import Context
from distill.ingest.formats.payloads import read_sides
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
)
from distill.records.rejects import Unreadable

_TRACE_SIGNS = {"sessionid", "userid", "projectid", "htmlpath", "observations", "tags"}


def recognise(record: Record) -> bool:
    return _is_observation(record) or _is_score(record) or _is_trace(record)


def parts_of(value: Record) -> Iterator[Record]:
    """The record, then what a session or a trace from the API holds in full, not just by id."""
    if isinstance(trace := value.get("trace"), dict) and "observations" in value:  # a download
        listed = objects(trace.get("observations")) + objects(value["observations"])
        once = {str(each.get("id")): each for each in listed}
        value = trace | {"observations": list(once.values())}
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
        read_sides(piece, record.get("input"), record.get("output"), context)
        if record.get("level") == "ERROR":
            piece.reply, piece.metadata["finish_reason"] = [], "error"
    return piece


def is_manifest(record: Record) -> bool:
    """Each export to a bucket ends with a list of the files that it wrote."""
    signs = ("window", "tables", "exportsource", "maxtimestamp")
    return "files" in record and not record.keys().isdisjoint(signs)


def read_manifest(record: Record, context: Context) -> None:
    raise Unreadable("manifest")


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
