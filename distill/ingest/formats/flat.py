"""Tables with one message, or one question and its answer, a row."""

from dataclasses import replace

from distill.conversation import Message
from distill.ingest.formats.context import Context
from distill.ingest.formats.turns import read_turn
from distill.ingest.stitching.pieces import Piece
from distill.records.fields import (
    THREAD_NAMES,
    TIME_NAMES,
    USER_NAMES,
    Record,
    as_id,
    as_object,
    as_text,
    as_word,
    first,
    other_values,
)
from distill.records.rejects import Unreadable
from distill.times import in_utc

_ROLES = ("role", "sendertype", "authortype", "sender", "speaker", "author", "from")
_TEXTS = ("content", "text", "message", "body", "messagetext", "utterance")
_NAMES = ("name", "sendername", "speakername", "authorname")
_OUTCOMES = ("outcome", "rating", "feedback")
_THREADS = (*THREAD_NAMES, "conversation", "session", "thread", "chat")
_USERS = (*USER_NAMES, "customer", "clientid", "visitorid", "memberid")
_EXCHANGES = (
    *(("prompt", "response"), ("prompt", "completion"), ("question", "answer")),
    *(("usermessage", "botresponse"), ("usermessage", "assistantmessage")),
)
_KNOWN = {*_ROLES, *_TEXTS, *_NAMES, *_OUTCOMES, *_THREADS, *_USERS, *TIME_NAMES}
_KNOWN |= {name for pair in _EXCHANGES for name in pair}
_KNOWN |= {"id", "messageid", "rowid", "toolcalls", "toolcallid", "iserror", "metadata"}


def recognise(record: Record) -> bool:
    return _has_turn(record) or any(
        asked in record and answer in record for asked, answer in _EXCHANGES
    )


def read(record: Record, context: Context) -> Piece:
    piece = Piece(
        "row",
        id=as_id(first(record, "messageid", "id", "rowid")),
        user=as_id(_cell(record, _USERS)),
        thread=as_id(_cell(record, _THREADS)),
        at=context.time(_time(record)),
        reply=_messages(record, context),
        is_new=True,
        metadata=other_values(record, _KNOWN) | as_object(record.get("metadata")),
        outcome=as_text(first(record, *_OUTCOMES)).strip() or None,
    )
    if not piece.thread:
        if any(name in record for name in _THREADS):
            raise Unreadable("no_conversation")
        # Without conversations, a user's day is one: in UTC, so that no zone changes its id.
        # A bot's row follows its user's.
        if not piece.user and piece.reply[0].role != "user":
            piece.user = context.remembered.get("last_user", "")
        context.remembered["last_user"] = piece.user
        piece.thread = f"{in_utc(piece.at):%Y-%m-%d}" if piece.at else "undated"
        piece.is_doubtful = True
    return piece


def _has_turn(record: Record) -> bool:
    return not (record.keys().isdisjoint(_ROLES) or record.keys().isdisjoint(_TEXTS))


def _cell(record: Record, names: tuple[str, ...]) -> object:
    """The first column that exists, even if blank: another one would name something else."""
    for name in names:
        if name in record:
            return record[name]
    return None


def _time(record: Record) -> object:
    day, hour = as_word(record.get("date")), as_word(record.get("time"))
    found = first(record, *TIME_NAMES)
    return f"{day} {hour}" if day and hour and found == day else found


def _messages(record: Record, context: Context) -> list[Message]:
    if not _has_turn(record):
        asked, answer = next(pair for pair in _EXCHANGES if set(pair) <= record.keys())
        sides = (("user", record[asked]), ("assistant", record[answer]))
        return [read_turn({"role": role, "content": as_text(text)})[0] for role, text in sides]
    turn = {
        "role": _cell(record, _ROLES),
        "content": _cell(record, _TEXTS),
        "name": first(record, *_NAMES),
        "tool_calls": record.get("toolcalls"),
        "tool_call_id": record.get("toolcallid"),
        "is_error": as_text(record.get("iserror")).lower() in ("true", "1") or None,
    }
    id_ = as_id(first(record, "messageid", "id"))
    given = {name: cell for name, cell in turn.items() if cell is not None or name == "content"}
    return [
        each if not id_ and text == each.content else replace(each, id=id_, content=text)
        for each in read_turn(given, context.roles)
        for text in [each.content.replace("\r\n", "\n").strip()]
    ]
