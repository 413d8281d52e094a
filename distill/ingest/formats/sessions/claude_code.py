"""Claude Code's sessions."""

import re
from dataclasses import replace

from distill.conversation import Conversation, Message
from distill.ingest.formats.branches import path_to
from distill.ingest.formats.context import Context
from distill.ingest.formats.sessions.session import SessionFormat, Use, about, own_words, stamped
from distill.records.fields import Record, as_id, as_object, as_word, first, objects

_BOOKKEEPING = {"summary", "file-history-snapshot", "queue-operation"}
_OF_THE_HARNESS = _BOOKKEEPING | {"system", "attachment", "progress"}
_NOT_SAID = ("isMeta", "isCompactSummary", "isApiErrorMessage", "isVisibleInTranscriptOnly")
_INTERRUPTED = re.compile(r"^\[Request interrupted by user[^\]\n]*\]", re.MULTILINE)


def _is_its_own(event: Record) -> bool:
    if as_word(event.get("type")) in _BOOKKEEPING:
        return not event.keys().isdisjoint(("leafUuid", "snapshot", "sessionId"))
    return "sessionId" in event and "uuid" in event and ("parentUuid" in event or "cwd" in event)


def _use_of(event: Record) -> Use:
    """Events of any type may be links in the chain of parents."""
    kind = as_word(event.get("type"))
    if event.get("isSidechain"):
        return "harness_event"
    if kind in ("user", "assistant") or (kind in _OF_THE_HARNESS and event.get("uuid")):
        return "read"
    return "harness_event" if kind in _OF_THE_HARNESS else "unknown_event"


def _read(events: list[Record], context: Context) -> Conversation:
    replies: dict[str, Record] = {}
    turns = []
    for event in _live(events):
        body = as_object(event.get("message"))
        if any(map(event.get, _NOT_SAID)) or body.get("model") == "<synthetic>":
            continue
        # One reply is spread over several lines, a block each.
        reply = as_word(body.get("id")) if event["type"] == "assistant" else ""
        if reply in replies:
            replies[reply]["content"] += _blocks(event)
            continue
        turn = {"role": event["type"], "content": _blocks(event)}
        replies |= {reply: turn} if reply else {}
        turns.append((event, turn))
    messages = [
        message
        for event, turn in turns
        for at in [context.time(event.get("timestamp"))]
        for message in stamped(_said(turn, context), as_id(event.get("uuid")), at)
    ]
    start = next((each for each in events if each.get("cwd")), {})
    metadata = about(agent="claude_code", project=start.get("cwd"), branch=start.get("gitBranch"))
    return Conversation(as_id(events[-1].get("sessionId")), "", messages, None, metadata)


def _live(events: list[Record]) -> list[Record]:
    """The dialogue that no rewind has undone."""
    parents: dict[str, str] = {}
    by_id: dict[str, Record] = {}
    before = leaf = ""
    for number, event in enumerate(events):
        key = as_id(event.get("uuid")) or str(number)
        if key in parents:
            continue
        parent = as_id(first(event, "parentUuid", "logicalParentUuid"))
        starts_again = "parentUuid" in event and not parent and _is_prompt(event)
        # A parent that was skipped or damaged must not cut off all that came before it.
        parents[key] = parent if parent in parents or starts_again else before
        before = key
        if event["type"] in ("user", "assistant"):
            by_id[key], leaf = event, key
    live = set(path_to(leaf, parents))
    # Parallel tool calls and their results fork the chain, and all of them happened.
    replies = {_reply_id(by_id[key]) for key in live & by_id.keys()} - {""}
    live |= {key for key, event in by_id.items() if _reply_id(event) in replies}
    calls = {as_word(b.get("id")) for key in live & by_id.keys() for b in _blocks(by_id[key])}
    calls.discard("")
    return [
        event
        for key, event in by_id.items()
        if key in live or any(as_word(b.get("tool_use_id")) in calls for b in _blocks(event))
    ]


def _is_prompt(event: Record) -> bool:
    return event["type"] == "user" and not any(map(event.get, _NOT_SAID))


def _reply_id(event: Record) -> str:
    return as_word(as_object(event.get("message")).get("id"))


def _blocks(event: Record) -> list[Record]:
    content = as_object(event.get("message")).get("content")
    return [{"type": "text", "text": content}] if isinstance(content, str) else objects(content)


def _said(turn: Record, context: Context) -> list[Message]:
    return [
        each if each.role != "user" else replace(each, content=_typed(each.content))
        for each in context.turns(turn)
    ]


def _typed(text: str) -> str:
    return own_words(_INTERRUPTED.sub("", text))


FORMAT = SessionFormat(
    "claude_code", _is_its_own, _use_of, lambda event: as_word(event.get("sessionId")), _read
)
