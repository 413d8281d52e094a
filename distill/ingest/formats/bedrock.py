"""Amazon Bedrock's invocation logs. The ARN is the app's, so only metadata can name a user."""

from typing import Any

from distill.ingest.formats.calls import read_call
from distill.ingest.formats.context import Context
from distill.ingest.stitching.pieces import Piece
from distill.records.fields import Record, as_id, as_object, as_word, objects, unpacked
from distill.records.rejects import Unreadable


def recognise(record: Record) -> bool:
    return record.get("schematype") == "ModelInvocationLog"


def read(record: Record, context: Context) -> Piece | None:
    request = as_object(as_object(record.get("input")).get("inputBodyJson"))
    if not request:
        raise Unreadable("no_body")
    if "messages" not in request:
        return None
    metadata = as_object(request.get("metadata")) | as_object(record.get("requestmetadata"))
    response = _whole(unpacked(as_object(record.get("output")).get("outputBodyJson")))
    request = request | {"metadata": metadata, "model": record.get("modelid")}
    piece = read_call(request, response, context)
    piece.id = as_id(record.get("requestid"))
    piece.user = as_id(record.get("userid")) or piece.user
    piece.at = context.time(record.get("timestamp"), in_utc=True)
    if record.get("errorcode"):
        piece.reply, piece.metadata["finish_reason"] = [], "error"
    return piece


def _whole(body: Any) -> Any:
    """A streamed reply is logged as its chunks."""
    if not isinstance(body, list):
        return body
    deltas = (as_object(c.get("contentBlockDelta", c)).get("delta") for c in objects(body))
    return {"content": "".join(as_word(as_object(each).get("text")) for each in deltas)}
