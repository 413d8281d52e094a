"""Spans as Arize Phoenix exports them: a row of its data frame, or an object of its API."""

from distill.ingest.formats import otel
from distill.ingest.formats.context import Context
from distill.ingest.formats.openinference import SPAN_KIND, flattened
from distill.ingest.stitching.pieces import Piece
from distill.records.fields import Record, as_object, at_path

_PREFIX = "attributes."


def recognise(record: Record) -> bool:
    return "spankind" in record and ("context.traceid" in record or "context" in record)


def read(record: Record, context: Context) -> Piece:
    columns = getattr(record, "spelt", record)
    named = {k.removeprefix(_PREFIX): v for k, v in columns.items() if k.startswith(_PREFIX)}
    attributes = dict(flattened(as_object(record.get("attributes")) | named, ""))
    span = {
        "resource": {},
        "attributes": {SPAN_KIND: record["spankind"]} | attributes,
        "traceid": at_path(record, "context.trace_id"),
        "spanid": at_path(record, "context.span_id"),
        "parentspanid": record.get("parentid"),
        "status": {"code": f"STATUS_CODE_{record.get('statuscode')}"},
        "name": record.get("name"),
        "userid": record.get("userid"),
    }
    piece = otel.read(span, context)
    piece.at = context.time(record.get("starttime"), in_utc=True)
    return piece
