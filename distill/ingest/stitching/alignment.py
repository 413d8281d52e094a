"""Finding where a request overlaps the history so far."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from distill.conversation import Message
from distill.text.masks import MASK

LOOK_BACK_MESSAGES = 200
MAX_CANDIDATES = 8
MAX_SECRET_CHARS = 40
_NOTICE = r"(?:[^()]|\([^()]{0,100}\)){0,400}\)(?: ?\.\.\.)?"
_LITELLMS_NOTICE = re.compile(rf"\.{{0,3}} ?\(litellm_truncated{_NOTICE}")
_LOSS = re.compile(rf"\[erased\]|\.{{0,3}} ?\((?:litellm_)?truncated{_NOTICE}")
_GAP = re.compile(f"{_LOSS.pattern}|{MASK.pattern}")


class Overlap(NamedTuple):
    matches: int
    in_history: int
    """The position of the last match."""
    in_request: int
    shift: int
    """How much dialogue the history has before the request begins; negative if it lacks some."""


def key_of(message: Message) -> tuple[str, str]:
    """What is compared. Loggers and clients differ in how they space and split text."""
    if message.tool_call_id:
        return message.role, message.tool_call_id
    if text := "".join(message.content.split()):
        return message.role, text
    calls = (call["id"] or call["function"]["name"] for call in message.tool_calls)
    return message.role, " ".join(calls)


def has_gap(message: Message) -> bool:
    """Whether a part of its text was masked, erased, or cut by the logger."""
    text = message.content
    return ("[" in text or "truncated" in text) and bool(_GAP.search(text))


def is_cut(message: Message) -> bool:
    return "truncated" in message.content and bool(_LOSS.search(message.content))


def without_notice(message: Message) -> Message:
    """With a plain mark where the logger explains that it cut the text."""
    if "litellm_truncated" not in message.content:
        return message
    return replace(message, content=_LITELLMS_NOTICE.sub(" […] ", message.content).strip())


def alike(one: Message, other: Message) -> bool:
    """Whether they are one message, give or take what is missing from either."""
    if one.role != other.role:
        return False
    if one is other or key_of(one) == key_of(other):
        return True
    if not (has_gap(one) or has_gap(other)) or not (one.content and other.content):
        return False
    is_lossy = _LOSS.search(one.content) or _LOSS.search(other.content)
    if not is_lossy and abs(len(one.content) - len(other.content)) > MAX_SECRET_CHARS:
        return False
    a, b = (["".join(p.split()) for p in _GAP.split(each.content)] for each in (one, other))
    start, end = min(len(a[0]), len(b[0])), min(len(a[-1]), len(b[-1]))
    return a[0][:start] == b[0][:start] and (not end or a[-1][-end:] == b[-1][-end:])


def answered_part(request: Sequence[Message]) -> int:
    """How many of a request's messages precede its newest turn."""
    return max((n for n, each in enumerate(request, 1) if each.role == "assistant"), default=0)


def find_overlap(history: Sequence[Message], request: Sequence[Message]) -> Overlap | None:
    """The best way to lay the request's old dialogue over the history's."""
    old = [n for n in range(answered_part(request)) if request[n].is_dialogue]
    start = max(0, len(history) - 4 * len(request) - LOOK_BACK_MESSAGES)
    known = [n for n in range(start, len(history)) if history[n].is_dialogue]
    if not old or not known:
        return None

    def lay(shift: int) -> Overlap:
        laid = zip(known[max(shift, 0) :], old[max(-shift, 0) :], strict=False)
        pairs = [(j, i) for j, i in laid if alike(history[j], request[i])]
        return Overlap(len(pairs), *(pairs[-1] if pairs else (-1, -1)), shift)

    whole = lay(0)
    if whole.matches >= len(known):
        return whole
    shifts = set()
    for anchor in {0, len(old) - 1}:
        places = [j for j, n in enumerate(known) if alike(history[n], request[old[anchor]])]
        shifts |= {j - anchor for j in places[-MAX_CANDIDATES:]}
    places = [i for i, n in enumerate(old) if alike(history[known[-1]], request[n])]
    shifts |= {len(known) - 1 - i for i in places[:MAX_CANDIDATES]}
    # One match in the middle proves nothing: people say "yes" twice.
    likely = [
        each
        for each in (whole, *map(lay, sorted(shifts)))
        if each.matches > 1 or (each.matches and (each.in_history == known[-1] or not each.shift))
    ]
    return max(likely, key=lambda each: (each.matches, each.in_history), default=None)


def repeated_tail(history: Sequence[Message], request: Sequence[Message]) -> int:
    """How many of the request's first messages are the history's last, as in a retry."""
    for size in range(min(len(history), len(request), LOOK_BACK_MESSAGES), 0, -1):
        if all(map(alike, history[-size:], request)):
            return size
    return 0
