"""The inputs and outputs that a tracer keeps: text, chat messages, or anything else."""

from typing import Any

from distill.conversation import Message, Role
from distill.ingest.formats.calls import read_reply, read_request
from distill.ingest.formats.context import Context
from distill.ingest.formats.turns import is_message
from distill.ingest.stitching.pieces import Piece
from distill.records.fields import as_object, as_word, first, objects, unpacked
from distill.records.rejects import Unreadable

_QUESTIONS = ("question", "query", "message", "user_message", "input", "text", "prompt")
_ANSWERS = ("answer", "response", "reply", "message", "output", "text", "completion")


def read_sides(piece: Piece, given: Any, returned: Any, context: Context) -> None:
    asked, answered = _payload(given), _payload(returned)
    piece.request = read_side(asked, "user", context)
    piece.reply = read_side(answered, "assistant", context)
    piece.is_new = isinstance(asked, str)
    if not piece.request and piece.kind != "generation":
        # Fields such as {"question"} and {"answer"} speak only where no generation does.
        question = as_word(first(as_object(asked), *_QUESTIONS))
        answer = as_word(first(as_object(answered), *_ANSWERS))
        if question and (piece.reply or answer):
            piece.request, piece.is_new, piece.is_doubtful = context.turns(question), True, True
            piece.reply = piece.reply or context.turns(answer, "assistant")


def read_side(value: Any, role: Role, context: Context) -> list[Message]:
    """Plain text or chat messages; nothing for any other payload."""
    try:
        if isinstance(value, dict) and "new_message" in value:
            return context.turns({"role": "user"} | as_object(value["new_message"]))
        if isinstance(value, dict) and ("messages" in value or "contents" in value):
            turns = read_request(value, context)
            asked = [n for n, each in enumerate(turns, 1) if each.role == "user"]
            return turns if role == "user" or not asked else turns[asked[-1] :]
        if isinstance(value, list) and not all(map(is_message, value)):
            is_blocks = all("type" in as_object(each) for each in value)
            return context.turns({"role": role, "content": value}) if is_blocks and value else []
        if isinstance(value, dict) and not is_message(value):
            is_reply = not value.keys().isdisjoint(("choices", "content", "candidates"))
            is_reply = is_reply or bool(objects(value.get("output")))
            return read_reply(value, context) if is_reply and role == "assistant" else []
        return context.turns(value, role)
    except Unreadable:
        return []


def _payload(value: Any) -> Any:
    """Exports hold JSON or plain text alike as strings, and a message may well be a number."""
    value = unpacked(unpacked(value))
    if value in ("null", ""):
        return None
    return str(value) if isinstance(value, int | float) else value
