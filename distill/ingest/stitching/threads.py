"""Stitching calls that repeat their history into conversations."""

from collections import defaultdict, deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime

from distill.conversation import Message
from distill.ingest.stitching.alignment import (
    alike,
    answered_part,
    find_overlap,
    is_cut,
    key_of,
    repeated_tail,
)
from distill.ingest.stitching.pieces import Piece

RECENT_THREADS = 20


@dataclass(slots=True)
class Call:
    """What one step of a conversation says, and the records that it was made of."""

    piece: Piece
    parts: list[Piece]
    label: str
    """The id for a conversation that begins with it and has none."""


@dataclass(eq=False)
class Thread:
    id: str
    calls: list[Call] = field(default_factory=list)
    system: list[Message] = field(default_factory=list)
    history: list[Message] = field(default_factory=list)
    state: int | None = None

    def add(self, call: Call, *, sends_history: bool = True) -> None:
        piece = call.piece
        self.calls.append(call)
        self.system = [each for each in piece.request if each.role == "system"] or self.system
        request = _spoken(piece.request)
        kept, known = self._place(request, piece.is_new or not sends_history)
        del self.history[kept:]
        # When earlier turns were said is known only from the calls that they were new in.
        newest = max(known, answered_part(request))
        self.history += request[known:newest]
        self.history += [dated(each, piece.at) for each in (*request[newest:], *piece.reply)]

    def _place(self, request: list[Message], is_new: bool) -> tuple[int, int]:
        """How much of the history stays, and how much of the request that covers."""
        history = self.history
        if not is_new and (overlap := find_overlap(history, request)):
            if overlap.shift < 0:
                return self._prepend(request, overlap.shift)
            kept, known = overlap.in_history + 1, overlap.in_request + 1
            if kept == known and not overlap.shift:
                history[:kept] = map(_better, history[:kept], request)
            return self._follow(request, kept, known)
        asked = [n for n, each in enumerate(history[:9]) if each.role == "user"]
        is_redone = not is_new and len(asked) == 1 and len(history) < 9
        if is_redone and len(request) > asked[0] and alike(history[asked[0]], request[asked[0]]):
            return self._follow(request, 0, 0)
        return len(history), repeated_tail(history, request)

    def _prepend(self, request: list[Message], shift: int) -> tuple[int, int]:
        """The log began halfway, and this request reaches further back."""
        said = [n for n, each in enumerate(request) if each.is_dialogue]
        self.history[:0] = request[: said[-shift]]
        overlap = find_overlap(self.history, request)
        if overlap is None:
            return 0, 0
        return self._follow(request, overlap.in_history + 1, overlap.in_request + 1)

    def _follow(self, request: list[Message], kept: int, known: int) -> tuple[int, int]:
        """Go on for as long as both agree. After that, the later history wins."""
        for old, new in zip(self.history[kept:], request[known:], strict=False):
            if not alike(old, new):
                break
            kept, known = kept + 1, known + 1
        return kept, known


def dated(message: Message, at: datetime | None) -> Message:
    m = message
    at = m.created_at or at
    return Message(m.id, m.role, m.content, m.name, at, m.tool_calls, m.tool_call_id, m.metadata)


def stitch(calls: Sequence[Call]) -> list[Thread]:
    """One user's calls as conversations."""
    calls = sorted(calls, key=lambda each: each.piece.order)
    named = defaultdict(list)
    for call in calls:
        named[call.piece.thread].append(call.piece)
    newest_only = {id_ for id_, pieces in named.items() if id_ and _sends_no_history(pieces)}
    threads: dict[str, Thread] = {}
    by_label: dict[str, Thread] = {}
    states = _States()
    for call in calls:
        id_ = call.piece.thread
        thread = None if id_ else by_label.get(call.label) or states.continued_by(call.piece)
        thread = thread or threads.setdefault(id_ or call.label, Thread(id_ or call.label))
        by_label[call.label] = thread
        thread.add(call, sends_history=id_ not in newest_only)
        if "" in named:
            states.note(thread)
    return list(threads.values())


class _States:
    """Where each thread stands and has stood, so that a request finds the one it continues."""

    def __init__(self) -> None:
        self._now: dict[int | None, dict[Thread, None]] = defaultdict(dict)
        self._past: dict[int, Thread] = {}
        self._recent: deque[Thread] = deque(maxlen=RECENT_THREADS)

    def note(self, thread: Thread) -> None:
        self._now[thread.state].pop(thread, None)
        if thread not in self._recent:
            self._recent.append(thread)
        if thread.history and (state := deque(_prefixes(thread.history), 1)[0]):
            thread.state = state
            self._now[state][thread] = None
            if thread.history[-1].role == "assistant":
                self._past[state] = thread

    def continued_by(self, piece: Piece) -> Thread | None:
        request = _spoken(piece.request)
        for prefix in reversed(list(_prefixes(request))):
            if waiting := self._now.get(prefix):
                return next(reversed(waiting))
            if thread := self._past.get(prefix):  # an edit or a regeneration
                return thread
        # A window of the history, or text with gaps, is no exact prefix.
        for thread in reversed(self._recent):
            overlap = find_overlap(thread.history, request)
            if overlap and _is_continuation(
                thread.history, request, overlap.matches, overlap.shift
            ):
                return thread
        return None


def _is_continuation(
    history: Sequence[Message], request: Sequence[Message], matches: int, shift: int
) -> bool:
    """Whether all of the history from where the request begins is in the request."""
    said = sum(each.is_dialogue for each in history)
    old = sum(each.is_dialogue for each in request[: answered_part(request)])
    return matches > 1 and shift >= 0 and matches == said - shift <= old


def _prefixes(messages: Sequence[Message]) -> Iterator[int]:
    """A hash for each prefix. Finished tool calls do not count: many clients drop them."""
    dialogue = 0
    for message in messages:
        state = hash((dialogue, key_of(message)))
        dialogue = state if message.is_dialogue else dialogue
        yield state


def _spoken(request: Sequence[Message]) -> list[Message]:
    return [each for each in request if each.role != "system"]


def _sends_no_history(pieces: Sequence[Piece]) -> bool:
    if any(answered_part(each.request) for each in pieces):
        return False
    return len({tuple(map(key_of, _spoken(each.request))) for each in pieces if each.request}) > 1


def _better(old: Message, new: Message) -> Message:
    """The message as it was first seen, unless it was cut then or has been changed since."""
    if old.role != new.role or (alike(old, new) and (is_cut(new) or not is_cut(old))):
        return old
    return replace(new, created_at=old.created_at)
