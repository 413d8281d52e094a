"""Request logs of LiteLLM and Helicone. Their `user` fields name the owner of the key."""

import re
from typing import Any

from distill.ingest.feedback import score, with_feedback
from distill.ingest.formats.calls import read_call
from distill.ingest.formats.context import Context
from distill.ingest.formats.responses import is_chat
from distill.ingest.stitching.pieces import Piece
from distill.records.fields import (
    THREAD_NAMES,
    Record,
    as_id,
    as_list,
    as_object,
    as_word,
    by_plain_name,
    first,
    other_values,
    unpacked,
)
from distill.records.rejects import Unreadable

_NOT_CHAT = re.compile(
    "embed|image|moderation|speech|transcri|rerank|batch|file|audio|ocr|mcp|text_completion|token"
)


def is_litellm(record: Record) -> bool:
    return "calltype" in record and "starttime" in record


def is_helicone(record: Record) -> bool:
    return "requestcreatedat" in record and not {"requestbody", "signedbodyurl"}.isdisjoint(record)


def read_litellm(record: Record, context: Context) -> Piece | None:
    if _NOT_CHAT.search(as_word(record["calltype"])):
        return None
    sent = as_object(record.get("proxyserverrequest"))
    request = as_object(record.get("modelparameters")) | (as_object(sent.get("body")) or sent)
    if messages := unpacked(record.get("messages")):
        request["messages"] = messages
    if not first(request, "messages", "input"):
        raise Unreadable("no_body")
    failed = record.get("status") == "failure"
    piece = read_call(request, None if failed else unpacked(record.get("response")), context)
    metadata = as_object(record.get("metadata"))
    asked = by_plain_name(as_object(metadata.get("requester_metadata")))
    # A chain of responses names its members by their own ids.
    piece.id = (piece.id if "resp_" in piece.id else "") or as_id(first(record, "requestid", "id"))
    user = first(record, "enduser") or metadata.get("user_api_key_end_user_id")
    piece.user = as_id(user) or piece.user
    piece.thread = piece.thread or as_id(first(asked, *THREAD_NAMES))
    if not piece.thread:
        piece.thread, piece.is_doubtful = as_id(first(record, "sessionid", "traceid")), True
    piece.at = context.time(record["starttime"], in_utc=True)
    piece.metadata = {
        name: value for name, value in piece.metadata.items() if "api_key" not in name
    } | other_values(asked, THREAD_NAMES)
    if tags := as_list(record.get("requesttags")):
        piece.metadata["tags"] = tags
    return _failed(piece) if failed else piece


def read_helicone(record: Record, context: Context) -> Piece | None:
    request, response = as_object(record.get("requestbody")), unpacked(record.get("responsebody"))
    if _NOT_CHAT.search(as_word(record.get("requestpath")).rpartition("/")[2]):
        return None
    if request.keys().isdisjoint(("messages", "contents", "input", "prompt", "query")):
        raise Unreadable("no_body")
    if not is_chat(request, as_object(response)):
        return None
    failed = _is_failure(record.get("responsestatus"))
    piece = read_call(request, None if failed else response, context)
    properties = as_object(record.get("properties")) | as_object(record.get("requestproperties"))
    piece.id = (piece.id if "resp_" in piece.id else "") or as_id(record.get("requestid"))
    piece.user = as_id(first(record, "requestuserid")) or piece.user
    piece.thread = as_id(by_plain_name(properties).get("heliconesessionid")) or piece.thread
    piece.at = context.time(record["requestcreatedat"], in_utc=True)
    piece.metadata |= other_values(properties, {"heliconesessionid"})
    scores = [score(name, value) for name, value in as_object(record.get("scores")).items()]
    if (rating := first(record, "feedbackrating")) is not None:
        scores.append(score("rating", rating))
    return with_feedback(_failed(piece) if failed else piece, scores)


def _is_failure(status: Any) -> bool:
    """Helicone's own failures, such as a timeout, have negative codes."""
    return str(status).startswith(("4", "5", "-"))


def _failed(piece: Piece) -> Piece:
    piece.metadata["finish_reason"] = "error"
    return piece
