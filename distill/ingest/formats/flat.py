"""Tables with one message, or one question and its answer, a row."""

import re
from dataclasses import replace

from distill.conversation import Message
from distill.ingest.exclusion import NO, YES, blank
from distill.ingest.formats.context import Context
from distill.ingest.formats.turns import read_turn
from distill.ingest.stitching.pieces import Piece, day_of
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

_ROLES = ("role", "sendertype", "authortype", "sender", "speaker", "author", "from")
_TEXTS = ("content", "text", "message", "body", "messagetext", "utterance")
_NAMES = ("name", "sendername", "speakername", "authorname")
_OUTCOMES = ("outcome", "rating", "feedback")
_THREADS = (*THREAD_NAMES, "conversation", "session", "thread", "chat")
_USERS = (*USER_NAMES, "customer", "clientid", "visitorid", "memberid")
_DIRECTIONS = ("inbound", "isinbound", "incoming", "direction")
_IDS = ("messageid", "id", "rowid")
_POSTS, _AUTHORS = ("tweetid", "postid", "commentid"), ("authorid", "senderid")
_PARENTS = (
    *("replyto", "replytoid", "inreplyto", "inreplytoid", "parentid", "parentmessageid"),
    *("replytomessageid", "inresponseto", "inresponsetotweetid"),
)
_NO_PARENT = ("null", "none", "nan", "n/a", "-1")
_EXCHANGES = (
    *(("prompt", "response"), ("prompt", "completion"), ("question", "answer")),
    *(("usermessage", "botresponse"), ("usermessage", "assistantmessage")),
)
_KNOWN = {*_ROLES, *_TEXTS, *_NAMES, *_OUTCOMES, *_THREADS, *_USERS, *TIME_NAMES}
_KNOWN |= {name for pair in _EXCHANGES for name in pair}
_KNOWN |= {"id", "messageid", "rowid", "toolcalls", "toolcallid", "iserror", "metadata"}


def names_its_place(record: Record) -> bool:
    """Whether it says which conversation, user or message it goes with, as only rows need to."""
    return not record.keys().isdisjoint((*_THREADS, *_USERS, *_PARENTS))


def recognise(record: Record) -> bool:
    return _has_turn(record) or any(
        asked in record and answer in record for asked, answer in _EXCHANGES
    )


def read(record: Record, context: Context) -> Piece:
    is_chained = record.keys().isdisjoint(_THREADS) and not record.keys().isdisjoint(_PARENTS)
    is_chained = is_chained and "conversation_id" not in context.in_path
    speaker = _speaker(record)
    role = context.roles.get(as_word(speaker).strip().casefold())
    left_out = context.exclusions.reason(record | {"role": speaker}, role)
    if left_out and not (is_chained or context.is_live):
        raise Unreadable(left_out)
    piece = Piece(
        "row",
        id=as_id(first(record, *_IDS, *(_POSTS if is_chained else ()))),
        user=as_id(_cell(record, (*_USERS, *_AUTHORS) if is_chained else _USERS)),
        thread=as_id(_cell(record, _THREADS)),
        at=context.time(_time(record)),
        is_new=True,
    )
    if left_out:  # it still links a chain, or takes the place of what the row said before
        piece.reply = [blank(left_out)]
    else:
        piece.reply = _messages(record, speaker, context)
        piece.metadata = other_values(record, _KNOWN) | as_object(record.get("metadata"))
        piece.outcome = as_text(first(record, *_OUTCOMES)).strip() or None
    if is_chained and piece.id:
        piece.parent = _parent(record)
    elif not piece.thread:
        if any(name in record for name in _THREADS):
            raise Unreadable("no_conversation")
        _put_in_its_day(piece, context)
    return piece


def _put_in_its_day(piece: Piece, context: Context) -> None:
    """Without conversations, a user's day is one. A bot's row follows its user's."""
    if not piece.user and piece.reply[0].role != "user":
        piece.user = context.remembered.get("last_user", "")
    context.remembered["last_user"] = piece.user
    piece.thread, piece.is_doubtful = day_of(piece.at), True


def _parent(record: Record) -> str:
    """Data frames write a column of ids with gaps as floats."""
    parent = re.sub(r"^(\d+)\.0$", r"\1", as_id(_cell(record, _PARENTS)))
    return "" if parent.casefold() in _NO_PARENT or not parent.strip("0-") else parent


def _speaker(record: Record) -> object:
    if not record.keys().isdisjoint(_ROLES):
        return _cell(record, _ROLES)
    direction = _cell(record, _DIRECTIONS)
    flag = str(direction).strip().casefold()
    return "user" if flag in YES else "assistant" if flag in NO else direction


def _has_turn(record: Record) -> bool:
    has_speaker = not record.keys().isdisjoint((*_ROLES, *_DIRECTIONS))
    return has_speaker and not record.keys().isdisjoint(_TEXTS)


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


def _messages(record: Record, speaker: object, context: Context) -> list[Message]:
    if not _has_turn(record):
        asked, answer = next(pair for pair in _EXCHANGES if set(pair) <= record.keys())
        sides = (("user", record[asked]), ("assistant", record[answer]))
        return [read_turn({"role": role, "content": as_text(text)})[0] for role, text in sides]
    turn = {
        "role": speaker,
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
