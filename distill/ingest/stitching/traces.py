"""Choosing which spans of a trace speak: several repeat one turn, and many say nothing."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from distill.conversation import Message
from distill.ingest.stitching.alignment import alike, answered_part, key_of
from distill.ingest.stitching.pieces import Piece, with_events_joined
from distill.ingest.stitching.threads import Call, stitch

MAX_ANCESTORS = 100
MAX_LABEL_WORDS = 12
_SIDE_NAME = re.compile(
    r"title|classif|categor|moderat|guard|intent|rout(?:e|er|ing)\b|rewrit|rephras|condens|judge"
    r"|eval|sentiment|tagg|suggest|follow.?up|rerank|extract|summar|detect|label"
)
_SIDE_TASK = re.compile(
    r"\b(?:(?:generate|write|create|give|produce|suggest)\W+(?:\w+\W+){0,6}title|title (?:for|this)"
    r"|classify|categori[sz]e|classifier|one (?:word|label)|standalone question)",
    re.IGNORECASE,
)


def calls_of_trace(spans: Sequence[Piece]) -> Iterator[Call]:
    """The trace's turns, each with its user and conversation."""
    spans = sorted(spans, key=lambda each: each.order)
    by_id = {each.id: each for each in spans}
    users, threads = ({getattr(s, name) for s in spans} - {""} for name in ("user", "thread"))
    groups: dict[tuple[str, str], list[Piece]] = defaultdict(list)
    in_tools = set()
    for span in spans:
        line = list(_lineage(span, by_id))
        user, thread = span.resource or ("", "")
        user = next((each.user for each in line if each.user), user) or _only(users)
        thread = next((each.thread for each in line if each.thread), thread) or _only(threads)
        groups[user, thread].append(span)
        if any(each.kind == "tool" for each in line):
            in_tools.add(span.id)
    for (user, thread), parts in groups.items():
        speaking = _speaking(with_events_joined([p for p in parts if p.id not in in_tools]))
        for number, piece in enumerate(speaking or [replace(parts[0], request=[], reply=[])]):
            piece = replace(piece, user=user, thread=thread)
            yield Call(piece, [] if number else parts, piece.trace)


def _lineage(span: Piece | None, by_id: dict[str, Piece]) -> Iterator[Piece]:
    for _ in range(MAX_ANCESTORS):
        if span is None:
            return
        yield span
        span = by_id.get(span.parent)


def _only(values: set[str]) -> str:
    return next(iter(values)) if len(values) == 1 else ""


def _speaking(spans: Sequence[Piece]) -> list[Piece]:
    def with_text(kind: str) -> list[Piece]:
        return [each for each in spans if each.kind == kind and (each.request or each.reply)]

    if chats := with_text("chat"):
        return _without_side_calls(chats)
    if agents := with_text("agent"):
        ids = {each.id for each in agents}
        return [each for each in agents if each.parent not in ids]
    generations = _main_line(_without_side_calls(with_text("generation")))
    tops = [each for each in spans if each.kind != "trace" and not each.parent]
    turns = with_text("trace") + (with_text("root") if len(tops) == 1 else [])
    turn = min(turns, key=lambda t: (t.is_doubtful, not t.request, not t.reply), default=None)
    if turn is None or not turn.request or (turn.is_doubtful and generations):
        return generations
    lines = stitch([Call(replace(each, thread="one"), [], "") for each in generations])
    history = lines[0].history if lines else []
    asked = max((n for n, each in enumerate(history, 1) if each.role == "user"), default=0)
    request = _earlier_turns(turn, history[:asked]) + turn.request
    return [replace(turn, request=request, reply=_reply_with_tools(turn, history[asked:]))]


def _earlier_turns(turn: Piece, history: list[Message]) -> list[Message]:
    """A trace of several turns names only its last. Examples in a prompt were no call's turn."""
    if not history or answered_part(turn.request) or not alike(history[-1], turn.request[-1]):
        return []
    begun = (n for n, each in enumerate(history) if each.role == "user" and each.created_at)
    earlier = history[next(begun, len(history)) : -1]
    return [replace(each, created_at=turn.at) for each in earlier] if answered_part(earlier) else []


def _reply_with_tools(turn: Piece, generated: list[Message]) -> list[Message]:
    """The turn says what was shown, and its generations say which tools led there."""
    if not turn.reply:
        return generated
    if any(each.tool_calls for each in turn.reply):
        return turn.reply
    steps = [each for each in generated if each.tool_calls or each.role == "tool"]
    steps = [replace(m, content="") if m.tool_calls else m for m in steps]
    return [*(replace(each, created_at=None) for each in steps), *turn.reply]


def _without_side_calls(calls: list[Piece]) -> list[Piece]:
    main = [each for each in calls if not _is_side_call(each)]
    return main if any(_answer(each) for each in main) else calls


def _is_side_call(call: Piece) -> bool:
    if _SIDE_NAME.search(call.name.lower()):
        return True
    answer = _answer(call)
    is_label = 0 < len(answer.split()) <= MAX_LABEL_WORDS or answer.startswith("{")
    prompts = [each for each in call.request if each.role == "system"] + call.request[-1:]
    return is_label and any(_SIDE_TASK.search(each.content[:300]) for each in prompts)


def _main_line(generations: Sequence[Piece]) -> list[Piece]:
    """Of the generations that do not continue one another, those that most resemble a chat."""
    calls = [Call(replace(g, thread=""), [g], f"{n}") for n, g in enumerate(generations)]
    lines: dict[object, list[Piece]] = defaultdict(list)
    for thread in stitch(calls):
        parts = [call.parts[0] for call in thread.calls]
        lines[parts[0].name, tuple(map(key_of, thread.system))] += parts

    def resemblance(line: list[Piece]) -> tuple[bool, bool, bool, int]:
        answer = _answer(line[-1])
        is_prose = not answer.startswith(("{", "[")) and bool(answer)
        has_history = any(answered_part(each.request) for each in line)
        return is_prose, has_history, answer.endswith(tuple(".!?。！？")), len(answer)

    return sorted(max(lines.values(), key=resemblance, default=[]), key=lambda each: each.order)


def _answer(call: Piece) -> str:
    return " ".join(each.content for each in call.reply if each.is_dialogue).strip()
