"""Answering a broad question with a dated account: the topics, then what was said of them."""

import math
from collections import Counter
from collections.abc import Hashable, Iterator
from itertools import islice

import numpy as np

from distill.serve.context.offers import Offers, most_telling
from distill.serve.context.page import Page
from distill.serve.search.ranking import Ranking
from distill.snapshot.layout import Flag

CANDIDATES = 80
SAME_TOPIC, SAME_DAY, SAME_CONVERSATION = 0.05, 0.04, 0.08
"""What a turn loses to the turns already drawn from each, by the logarithm of their number."""
TOPICS_SHARE = 0.1
LEADING_TURNS = 5


def add_account(page: Page, offers: Offers, ranking: Ranking) -> None:
    """Its frame: the topics, and a turn from each of the main ones. Details are added as usual."""
    turns, space = list(islice(_turns(ranking), CANDIDATES // 4)), page.left
    for topic in _topics_of(turns, ranking):
        if page.left > space * (1 - TOPICS_SHARE):
            page.add(offers.topic(topic))
    for row in turns[:LEADING_TURNS]:
        if (said := most_telling(offers.sentences(row), ranking.query.words)) and page.add(said):
            for update in said.updates:
                page.add(update)


def _topic_fits(ranking: Ranking) -> dict[int, float]:
    """A summary leaves most things out, so a topic's passages speak for it as much."""
    match = ranking.relevance.match
    return {
        topic: float(match[topic] + match[passages].mean()) / 2
        for topic, passages in ranking.collection.tree.under.items()
        if ranking.allowed[topic]
    }


def _turns(ranking: Ranking) -> Iterator[int]:
    """The user's turns, spread over the branches that fit and over time.

    Each gains by the fit of the topics above it. The best hits alone would repeat each other.
    """
    own, fits = ranking.collection, _topic_fits(ranking)
    others = own.flagged(Flag.PASTED | Flag.ASSISTANT)
    scores: dict[int, float] = {}
    losses: dict[int, dict[Hashable, float]] = {}
    for row in ranking.best(CANDIDATES, ranking.relevant & own.turns.passages & ~others):
        topics = [each for each in own.tree.above.get(row, ()) if each in fits]
        scores[row] = ranking.scores[row] + sum(fits[each] / len(topics) for each in topics)
        losses[row] = {each: SAME_TOPIC / len(topics) for each in topics}
        losses[row]["conversation", own.rows["conversation"][row]] = SAME_CONVERSATION
        losses[row]["day", np.nan_to_num(own.rows["start"][row]) // 86_400] = SAME_DAY
    drawn = Counter[Hashable]()

    def claim(row: int) -> float:
        return scores[row] - sum(loss * math.log1p(drawn[g]) for g, loss in losses[row].items())

    while scores:
        del scores[row := max(scores, key=claim)]
        drawn.update(losses[row].keys())
        yield row


def _topics_of(turns: list[int], ranking: Ranking) -> list[int]:
    """The lowest topic of each turn."""
    above = ranking.collection.tree.above
    lowest = (topic for row in turns for topic in above.get(row, [])[:1])
    return [topic for topic in dict.fromkeys(lowest) if ranking.allowed[topic]]
