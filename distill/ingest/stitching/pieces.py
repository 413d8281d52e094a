"""Records that are only a part of a conversation: a model call, a table row, a span, a score."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, fields, replace
from datetime import datetime
from functools import lru_cache
from typing import Any, Literal

import orjson

from distill.conversation import Message
from distill.ingest.stitching.alignment import key_of
from distill.records.fields import Record
from distill.times import EARLIEST, from_iso, in_utc, to_iso

Kind = Literal[
    "call", "row", "trace", "root", "generation", "chat", "event", "agent", "tool", "other"
]
"""Langfuse has trace, root and generation. OpenTelemetry has chat, event, agent and tool."""


@dataclass(slots=True)
class Piece:
    kind: Kind
    id: str = ""
    user: str = ""
    thread: str = ""
    """The conversation id that the record gives."""
    at: datetime | None = None
    request: list[Message] = field(default_factory=list)
    reply: list[Message] = field(default_factory=list)
    is_new: bool = False
    """Whether the request is known to repeat nothing of the history."""
    is_doubtful: bool = False
    """Whether the logger may have made `thread` up for this one request."""
    is_current: bool = False
    """Whether it replaces an earlier record with its id, as an edited message does."""
    trace: str = ""
    parent: str = ""
    """The span above it, the response before it, or the row that it replies to."""
    name: str = ""
    resource: list[str] = field(default_factory=list)
    """The user and thread that hold where neither a span nor those above it name one."""
    metadata: Record = field(default_factory=dict)
    feedback: list[Record] = field(default_factory=list)
    outcome: str | None = None
    owner: str = ""
    """The user, if no record of the conversation names one."""
    file: str = ""
    line: int = 0
    files: list[str] = field(default_factory=list)
    """Every file that it was found in."""
    ordinal: int = 0
    """Its place in its conversation and file, if it has neither an id nor a time."""
    position: str = ""
    """What its row has in the column that says what is new, until it is stored."""
    may_be_cut: bool = False
    """Whether it ended its file without a newline, and so may have been half written."""
    recipe: str = ""
    """Stands for the settings that it was read with."""
    reading: str = ""
    """Stands for one pass over one file."""
    is_fresh: bool = False
    """Whether this run has yet to account for it."""
    links: list[int] = field(default_factory=list)
    """Pieces that share a link may be of one conversation. Others never are."""

    @property
    def order(self) -> tuple[datetime, int, str, int]:
        """Of two calls in the same second, the one with less history came first."""
        history = sum(each.role == "assistant" for each in self.request) if self.at else 0
        return self.at or EARLIEST, history, self.file, self.line


_PLAIN_FIELDS = [each.name for each in fields(Piece) if each.name not in ("at", "request", "reply")]


def short_hash(*parts: object) -> str:
    return hashlib.blake2b(
        orjson.dumps(parts, option=orjson.OPT_SORT_KEYS), digest_size=8
    ).hexdigest()


def day_of(at: datetime | None) -> str:
    """As the id of a conversation: in UTC, so that no zone changes it."""
    return f"{in_utc(at):%Y-%m-%d}" if at else "undated"


def message_id(message: Message) -> str:
    """From its content, since its position changes when earlier logs arrive later."""
    return f"m{short_hash(*key_of(message))[:8]}"


def outline(message: Message) -> str:
    """Enough to tell messages apart, and too little to recover a secret from its hash.

    It is the same for a long message whose end a logger has cut.
    """
    start = message.content[:200].strip()
    is_one_word = start.isascii() and " " not in start
    return "" if is_one_word else re.sub(r"[\W\d_]", "", start)[:24]


def links_of(piece: Piece) -> list[int]:
    links: list[tuple[str, ...]] = [("thread", piece.thread)] if piece.thread else []
    if piece.kind == "row" and not piece.thread:
        return sorted({_link("reply", each) for each in (piece.id, piece.parent) if each})
    if piece.kind == "row":
        # A day stands in for the conversation id of every user.
        return [_link(*links[0], piece.user or piece.owner if piece.is_doubtful else "")]
    if piece.trace:
        links += [
            ("trace", piece.trace),
            *(("thread", each) for each in piece.resource[1:] if each),
        ]
    elif piece.kind == "call":
        links += [("call", each) for each in (piece.id, piece.parent) if each]
    if not piece.trace and (piece.is_doubtful or not (piece.thread or piece.is_new)):
        links += [(piece.user or piece.owner, *each) for each in _landmarks(piece)]
    return sorted({_link(*each) for each in links or [("alone", piece.id)]})


def link_traces(pieces: Sequence[Piece]) -> None:
    """Link traces that name no conversation by what they say. Any span may name their user."""
    traces = defaultdict(list)
    for piece in pieces:
        if piece.trace:
            traces[piece.trace].append(piece)
    for spans in traces.values():
        named = [(s.user, s.thread) for s in spans] + [s.resource for s in spans if s.resource]
        users = ({user for user, _ in named} - {""}) or ({s.owner for s in spans} - {""})
        has_thread = any(thread for _, thread in named)
        whole = {each.id: each for each in with_events_joined(spans)}
        for span in spans:
            marks = [] if has_thread or span.is_new else _landmarks(whole.get(span.id, span))
            span.links = links_of(span) + [_link(u, *each) for u in sorted(users) for each in marks]


def with_events_joined(spans: Sequence[Piece]) -> list[Piece]:
    """The log records of each span as one call, under the id of the first."""
    events = defaultdict(list)
    for each in spans:
        if each.kind == "event":
            events[each.parent].append(each)
    calls = [each for each in spans if each.kind != "event"]
    for own in events.values():
        own.sort(key=lambda each: (each.at or EARLIEST, each.file, each.line, each.ordinal))
        request, reply = [m for e in own for m in e.request], [m for e in own for m in e.reply]
        calls.append(replace(own[0], kind="chat", request=request, reply=reply))
    return calls


@lru_cache(maxsize=1024)
def _link(*parts: str) -> int:
    return int(short_hash(*parts), 16) >> 1


def _landmarks(piece: Piece) -> list[tuple[str, ...]]:
    """What a call with no id shares with the calls before and after it."""
    said = [each for each in (*piece.request, *piece.reply) if each.is_dialogue]
    answers = [n for n in range(1, len(said)) if said[n].role == "assistant"]
    marks: list[tuple[str, ...]] = [
        (outline(said[n - 1]), outline(said[n])) for n in answers[:1] + answers[-2:]
    ]
    if not piece.trace:
        marks += [(outline(each),) for each in said if each.role == "user"][:1]
    else:  # a call that only asks for a tool has no answer to be known by
        calls = [c["id"] for each in (*piece.request, *piece.reply) for c in each.tool_calls]
        marks += [(id_, outline(each)) for id_ in calls[-2:] if id_ for each in said[:1]]
    return marks


def pack(pieces: Sequence[Piece]) -> tuple[str, str]:
    """The pieces' distinct messages, and the rest, as JSON: requests repeat their history."""
    numbers: dict[bytes, int] = {}

    def numbered(messages: list[Message]) -> list[int]:
        return [numbers.setdefault(orjson.dumps(m.to_native()), len(numbers)) for m in messages]

    body = [
        {name: value for name in _PLAIN_FIELDS if (value := getattr(piece, name))}
        | ({"at": to_iso(piece.at)} if piece.at else {})
        | {"request": numbered(piece.request), "reply": numbered(piece.reply)}
        for piece in pieces
    ]
    return f"[{b','.join(numbers).decode()}]", orjson.dumps(body).decode()


def unpack(messages: str | bytes, body: str | bytes) -> list[Piece]:
    distinct = [
        Message(**each | {"created_at": from_iso(each.get("created_at"))})
        for each in orjson.loads(messages)
    ]
    records: list[dict[str, Any]] = orjson.loads(body)
    for record in records:
        record["request"] = [distinct[n] for n in record["request"]]
        record["reply"] = [distinct[n] for n in record["reply"]]
        record["at"] = from_iso(record.get("at"))
    return [Piece(**record) for record in records]
