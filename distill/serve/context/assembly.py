"""The text that an agent is given on each turn."""

from dataclasses import dataclass, field
from datetime import date, datetime
from typing import Any

import numpy as np

from distill.memory import Memory
from distill.serve.context.account import add_account
from distill.serve.context.advice import advice_for
from distill.serve.context.counted import count_asked
from distill.serve.context.offers import Offers
from distill.serve.context.page import Page
from distill.serve.context.resident import resident_lines
from distill.serve.context.selection import fill
from distill.serve.context.standing import add_standing
from distill.serve.fence import as_data, cost, fence_cost, fenced, with_notice
from distill.serve.now import users_now
from distill.serve.query import Filter
from distill.serve.search.ranking import Ranking, rank
from distill.serve.shared_topics import topics_asked
from distill.serve.storage.release import Release
from distill.text.enclosures import NOTICE, PROFILE_TAG, RECALLED_TAG
from distill.text.english.asking import asks_for_account
from distill.text.english.counting import asks_for_count

PASSAGES_PER_TOKEN = 0.15
MIN_PASSAGES, MAX_PASSAGES = 200, 2000
"""How many of the best passages are read for sentences to quote."""
TIGHT = 1.5
"""A budget is tight if this many words are relevant for each of its tokens."""
CONVINCING = 0.8
"""A best match of this share of the setting `floor` may have all of the budget."""
MIN_ROOM = 300
"""Tokens that even a weak match may have: what a user did not think to ask matches weakly."""
SHARED_TOPICS = 3

Line = tuple[Memory, str]


@dataclass(frozen=True)
class Context:
    text: str = ""
    memories: list[Memory] = field(default_factory=list)
    """Those that the text shows, in whole or in part, in its order."""
    resident: str = ""
    """The start of `text`, which is the same for every query on a given day."""
    recalled: str = ""
    """The rest of `text`, with the notice again, for a prompt that keeps the two apart."""

    @property
    def ids(self) -> list[str]:
        """Log these as a conversation's `metadata["memories"]`, to learn which memories help."""
        return [memory.id for memory in self.memories]

    def to_dict(self) -> dict[str, Any]:
        memories = [memory.to_dict() for memory in self.memories]
        parts = {"resident": self.resident, "recalled": self.recalled}
        return {"text": self.text, **parts, "memories": memories}


def build_context(
    release: Release, query: str, user: str | None, only: Filter, budget: int, at: datetime | None
) -> Context:
    left = budget - cost(NOTICE)
    resident: list[Line] = []
    now = users_now(at, None)
    if user is not None and (own := release.collection(user)):
        now = users_now(at, own.latest)
        room = left - fence_cost(PROFILE_TAG)
        resident = resident_lines(own, only.mask(own), release.options, room, now)
        left -= sum(cost(line) for _, line in resident) + (
            fence_cost(PROFILE_TAG) if resident else 0
        )
    left -= fence_cost(RECALLED_TAG)
    rankings = rank(release, query, user, only, at, SHARED_TOPICS) if left > 0 else []

    today = now and now.today
    advice = topics_asked(release, query, only, today if at else None, left)
    advice += _count(release, query, user, today, left - sum(cost(line) for _, line in advice))
    advice += advice_for(rankings, query, left - sum(cost(line) for _, line in advice))
    left -= sum(cost(line) for _, line in advice)
    lines: list[str] = []
    shown: list[Memory] = []
    for ranking in rankings:
        if ranking.collection.user is not None:
            lines, shown = _recalled(ranking, query, left, resident + advice)
        elif not lines and not advice:
            advice = _shared_topics(ranking, left)

    profile = fenced(PROFILE_TAG, [line for _, line in resident])
    recalled = fenced(RECALLED_TAG, lines + [line for _, line in advice])
    memories = [*(memory for memory, _ in resident), *shown, *(memory for memory, _ in advice)]
    once = list({memory.id: memory for memory in memories}.values())
    return Context(
        with_notice(profile, recalled), once, with_notice(profile), with_notice(recalled)
    )


def _recalled(
    ranking: Ranking, query: str, budget: int, others: list[Line]
) -> tuple[list[str], list[Memory]]:
    count = min(MIN_PASSAGES + int(budget * PASSAGES_PER_TOKEN), MAX_PASSAGES)
    said = ranking.relevant & ranking.collection.of_kind("passage")
    words = int(ranking.collection.rows["words"][said].sum())
    page, offers = Page(budget), Offers(ranking, count, tight=words > TIGHT * budget)
    known = [memory.text for memory, _ in others]
    is_broad = asks_for_account(query) and bool(ranking.relevant.any())
    add_standing(page, offers, ranking, query, known, briefly=is_broad or ranking.query.asks_reply)
    if is_broad:
        add_account(page, offers, ranking)
    elif ranking.query.asks_reply:
        for each in offers.outlines():
            page.add(each)
    if not is_broad:
        page.left = min(page.left, max(MIN_ROOM, int(budget * _confidence(ranking))))
    fill(page, offers, query, known)
    return page.laid_out(in_time_order=is_broad)


def _confidence(ranking: Ranking) -> float:
    """The share of the budget that is worth spending: less where even the best match is weak."""
    best, floor = ranking.relevance.match[ranking.allowed].max(), ranking.query.options.floor
    return float(np.clip(best / (CONVINCING * floor), 0, 1)) ** 3 if floor else 1


def _count(
    release: Release, query: str, user: str | None, today: date | None, budget: int
) -> list[Line]:
    memory = count_asked(release.tables(user), query, today) if asks_for_count(query) else None
    line = f"- {as_data(memory.text)}" if memory else ""
    return [(memory, line)] if memory and cost(line) <= budget else []


def _shared_topics(ranking: Ranking, budget: int) -> list[Line]:
    """What people at large talk about is worth showing only where nothing nearer is known."""
    lines = []
    topics = ranking.relevant & ranking.collection.of_kind("topic", "community")
    for hit in map(ranking.hit, ranking.best(SHARED_TOPICS, topics)):
        if cost(line := f"- {as_data(hit.text)}") <= budget:
            lines.append((hit, line))
            budget -= cost(line)
    return lines
