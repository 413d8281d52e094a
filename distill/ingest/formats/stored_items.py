"""Rows that each hold one message as JSON, as the OpenAI Agents SDK and LangChain store them."""

from dataclasses import replace

from distill.ingest.formats.context import Context
from distill.ingest.formats.shapes import is_wrapped
from distill.ingest.stitching.pieces import Piece
from distill.records.fields import USER_NAMES, Record, as_id, as_object, first
from distill.records.rejects import Unreadable


def is_agents_sdk(record: Record) -> bool:
    return "messagedata" in record and "sessionid" in record


def is_langchain(record: Record) -> bool:
    is_row = "sessionid" in record and "message" in record and "role" not in record
    return is_row and is_wrapped(as_object(record["message"]))


def read(record: Record, context: Context) -> Piece | None:
    item, id_ = as_object(first(record, "messagedata", "message")), as_id(record.get("id"))
    if not item:
        raise Unreadable("bad_message")
    if not (thread := as_id(record["sessionid"])):
        raise Unreadable("no_conversation")
    if not (said := context.turns(item)):
        return None
    return Piece(
        "row",
        id=id_,
        user=as_id(first(record, *USER_NAMES)),
        thread=thread,
        at=context.time(record.get("createdat"), in_utc=True),
        reply=[replace(each, id=id_) for each in said],
        is_new=True,
    )
