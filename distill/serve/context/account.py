"""Answering a broad question with a dated account: the topics, then what was said of them."""

import math
from collections import Counter
from collections.abc import Hashable, Iterator
from itertools import islice

import numpy as np

from distill.serve.context.offers import Offers, most_telling
from distill.serve.context.page import Page
from distill.serve.search.ranking import Ranking
from distill.serve.storage.vectors import Scores
from distill.snapshot.layout import Flag

CANDIDATES = 80
SAME_TOPIC, SAME_DAY, SAME_CONVERSATION = 0.05, 0.04, 0.08
"""What a turn loses to the turns already drawn from each, by the logarithm of their number."""
MAX_TOPICS = 20
TOPICS_SHARE = 0.07
LEADING_TURNS = 4


def add_account(page: Page, offers: Offers, ranking: Ranking) -> None:
    """Its frame: the main topics, and a turn from each of the first. Details follow as usual."""
    gains, space = _branch_fits(ranking), page.left
    for offer in offers.excerpts:
        offer.score += float(gains[offer.place[0]])
    turns = list(islice(_turns(ranking, gains), MAX_TOPICS))
    for topic in _lowest_topics(turns, ranking):
        if page.left > space * (1 - TOPICS_SHARE):
            page.add(offers.topic(topic))
    for row in turns[:LEADING_TURNS]:
        if (said := most_telling(offers.sentences(row), ranking.query.words)) and page.add(said):
            for update in said.updates:
                page.add(update)


def _branch_fits(ranking: Ranking) -> Scores:
    """For each passage, how much better the topics above it fit the query than topics do at large.

    A summary leaves most things out, so a topic's passages speak for it as much.
    """
    match = ranking.relevance.match
    under = {t: rows for t, rows in ranking.collection.tree.under.items() if ranking.allowed[t]}
    fits = np.array([(match[topic] + match[rows].mean()) / 2 for topic, rows in under.items()])
    total, depth = np.zeros_like(match), np.zeros_like(match)
    for fit, rows in zip(fits, under.values(), strict=True):
        total[rows] += fit - fits.mean()
        depth[rows] += 1
    total /= np.maximum(depth, 1)
    return total


def _turns(ranking: Ranking, gains: Scores) -> Iterator[int]:
    """The user's turns, spread over branches and days. The best hits would repeat each other."""
    own = ranking.collection
    told = own.turns.passages & ~own.flagged(Flag.PASTED | Flag.ASSISTANT)
    losses: dict[int, dict[Hashable, float]] = {}
    for row in ranking.best(CANDIDATES, ranking.relevant & told):
        topics = own.tree.above.get(row, [])
        losses[row] = {each: SAME_TOPIC / len(topics) for each in topics}
        losses[row]["conversation", own.rows["conversation"][row]] = SAME_CONVERSATION
        losses[row]["day", np.nan_to_num(own.rows["start"][row]) // 86_400] = SAME_DAY
    drawn = Counter[Hashable]()

    def claim(row: int) -> float:
        lost = sum(loss * math.log1p(drawn[group]) for group, loss in losses[row].items())
        return float(ranking.scores[row] + gains[row]) - lost

    while losses:
        row = max(losses, key=claim)
        drawn.update(losses.pop(row).keys())
        yield row


def _lowest_topics(turns: list[int], ranking: Ranking) -> list[int]:
    above = ranking.collection.tree.above
    lowest = (topic for row in turns for topic in above.get(row, [])[:1])
    return [topic for topic in dict.fromkeys(lowest) if ranking.allowed[topic]]
