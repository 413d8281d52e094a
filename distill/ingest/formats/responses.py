"""Calls of OpenAI's Responses API."""

from distill.ingest.formats.calls import read_call, sides_of, with_envelope
from distill.ingest.formats.context import Context
from distill.ingest.stitching.pieces import Piece
from distill.records.fields import Record, as_object, as_word


def recognise(record: Record) -> bool:
    if "response" in (record.get("object"), as_object(record.get("response")).get("object")):
        return True
    request = as_object(record.get("request"))
    return "input" in (as_object(request.get("body")) or request)


def read(record: Record, context: Context) -> Piece | None:
    request, response = sides_of(record)
    if not is_chat(request, as_object(response)):
        return None
    return with_envelope(read_call(request, response, context), record, context)


def is_chat(request: Record, response: Record) -> bool:
    """Embedding, moderation and speech calls have an `input` too."""
    if "messages" in request or "contents" in request or "output" in response:
        return True
    model, given = as_word(request.get("model")), request.get("input")
    return not (
        given is None
        or {"data", "results"} & response.keys()
        or {"voice", "encoding_format", "dimensions"} & request.keys()
        or any(word in model for word in ("embed", "moderation", "tts"))
        or (isinstance(given, list) and not all(isinstance(each, dict) for each in given))
    )
