"""The part of a context that does not depend on the query, and so can be cached with a prompt."""

from collections.abc import Iterator
from datetime import date
from itertools import chain, zip_longest

import numpy as np

from distill.memory import Memory
from distill.serve.fence import as_data, cost
from distill.serve.now import Now
from distill.serve.options import Options
from distill.serve.storage.collection import Collection, Mask
from distill.snapshot.layout import Flag
from distill.text.sentences import sentences

MAX_BOUNDARY_SHARE = 0.7
MAX_CANDIDATES = 200
"""Of each sort. Only the most important are read, however much is known of a user."""


def resident_lines(
    collection: Collection, allowed: Mask, options: Options, budget: int, now: Now | None
) -> list[tuple[Memory, str]]:
    """Boundaries, then in turn who the user is, what is due and recent conversations.

    Only the day of `now` counts, so the lines stay the same until midnight or the next snapshot.
    """

    def marked(flag: Flag) -> list[Memory]:
        distilled = collection.of_kind("card", "preference", "event", "insight")
        return _most_important(collection, allowed & distilled & collection.flagged(flag))

    boundaries = [(each, _line(each)) for each in marked(Flag.BOUNDARY)]
    due = _due(marked(Flag.DATED | Flag.OPEN), now.today if now else None, options.due_days)
    sorts = (
        [(each, _line(each)) for each in marked(Flag.RESIDENT)],
        [(each, _line(each)) for each in due],
    )
    recent = latest_conversations(collection, allowed, options.recent_conversations, now)
    chosen: dict[str, tuple[Memory, str]] = {}
    spent = 0
    for limit, offers in (
        (max(MAX_BOUNDARY_SHARE, options.resident_share), boundaries),
        (options.resident_share, filter(None, chain.from_iterable(zip_longest(*sorts)))),
        (max(MAX_BOUNDARY_SHARE, options.resident_share), map(_headline, recent)),
    ):
        for memory, line in offers:
            if line not in chosen and spent + cost(line) <= limit * budget:
                chosen[line] = memory, line
                spent += cost(line)
    return list(chosen.values())


def latest_conversations(
    collection: Collection, allowed: Mask, count: int, now: Now | None
) -> list[Memory]:
    """Summaries of the conversations up to the end of today, the latest first."""
    starts = np.nan_to_num(collection.rows["start"], nan=-np.inf)
    rows = np.flatnonzero(allowed & collection.of_kind("conversation"))
    found: list[Memory] = []
    for row in rows[np.argsort(starts[rows], kind="stable")[::-1]].tolist():
        if len(found) == count:
            break
        if now is None or starts[row] < now.start_of(now.today) + 86_400:
            found.append(collection.memory(row))
    return found


def dates_of(memory: Memory) -> Iterator[date]:
    """The days that a memory concerns. A month stands for its first day."""
    data = memory.data
    for text in filter(None, [*data.get("dates", ()), data.get("start"), data.get("end")]):
        try:
            yield date.fromisoformat(f"{text}-01"[:10])
        except ValueError:
            continue


def _due(memories: list[Memory], today: date | None, days: int) -> list[Memory]:
    """What is open or falls due soon. An event comes before a card, since it names several."""

    def is_due(memory: Memory) -> bool:
        ahead = [(day - today).days for day in dates_of(memory)] if today else []
        is_open = bool(memory.data.get("open")) and max(ahead, default=0) >= -days
        return is_open or any(0 <= each <= days for each in ahead)

    return sorted(filter(is_due, memories), key=lambda each: each.kind == "card")


def _most_important(collection: Collection, among: Mask) -> list[Memory]:
    rows = np.flatnonzero(among)[::-1]  # of equals, the latest
    order = np.argsort(-collection.rows["importance"][rows], kind="stable")
    return [collection.memory(row) for row in rows[order[:MAX_CANDIDATES]].tolist()]


def _line(memory: Memory) -> str:
    return f"- {as_data(memory.text)}"


def _headline(summary: Memory) -> tuple[Memory, str]:
    title = summary.data.get("title") or next(iter(sentences(summary.text)), "")
    day = summary.valid_from.date() if summary.valid_from else "undated"
    return summary, f"- Conversation, {day}: {as_data(title)}"
