"""Ranking a user's memories and the shared ones together."""

import math
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cached_property

import numpy as np

from distill.memory import Memory, Source
from distill.serve.now import Now, users_now
from distill.serve.options import Options
from distill.serve.query import Filter
from distill.serve.search.floor import bar
from distill.serve.search.narrowing import narrowed
from distill.serve.search.relevance import Query, Relevance, relevance
from distill.serve.storage.collection import Collection, Mask
from distill.serve.storage.release import Release
from distill.serve.storage.vectors import Rows, Scores
from distill.snapshot.layout import Flag
from distill.text.dates import periods_asked_for
from distill.text.english.asking import (
    asks_for_account,
    asks_for_figure,
    asks_for_verdict,
    asks_what_was_replied,
    subject_of_account,
)

PERSONAL = ("card", "event", "preference", "insight")
CONCLUSIONS = ("statistic", "rule")
ADVICE = (*CONCLUSIONS, "strategy")
SUPPORT = 0.6
"""Another conversation or fact is shown if it matches by this times the square of the best."""
LEAST_SUPPORT = 0.4
"""And by this share of the floor, however weak the best is."""
EXACT_MATCH = 0.6
"""A match that leaves no doubt. An identifier takes it far higher."""
OPEN_IMPORTANCE = 0.5
"""Added for what is still open: "my trip" is the coming one."""
CONCLUSION_BONUS = 0.3
"""A count or a rule answers a question, where a topic only shares its subject."""
STANDING_WEIGHT = 0.5
"""How far a strategy's importance, which follows the runs that were given it, scales its score."""
RERANKER_WEIGHT = 0.006
SAME_MESSAGE, SAME_CONVERSATION = 0.1, 0.015

# A study's rule and its statistics share their words, so the kind of question must choose.
_ASKS_FOR = {"rule": asks_for_verdict, "statistic": asks_for_figure}


@dataclass(frozen=True)
class Ranking:
    query: Query
    collection: Collection
    allowed: Mask
    relevance: Relevance
    scores: Scores
    bar: float
    """The relevance floor, as it stands for this query and this many memories."""

    def best(self, k: int, among: Mask | None = None) -> list[int]:
        rows = np.flatnonzero(self.allowed if among is None else self.allowed & among)
        return list(rows[np.argsort(-self.scores[rows], kind="stable")[:k]].tolist())

    def hit(self, row: int) -> Memory:
        return replace(for_agents(self.collection.memory(row)), score=float(self.scores[row]))

    @cached_property
    def relevant(self) -> Mask:
        """What is worth showing. Once one of a user's memories reaches the floor, weaker ones
        may add to it. A shared memory has to reach the floor itself."""
        reaches = self.allowed & (self.relevance.match >= self.bar)
        if self.collection.user is None or not reaches.any():
            return reaches
        # The more exactly the query is answered, the more it takes for another subject to matter.
        best = min(self.relevance.match[reaches].max(), EXACT_MATCH)
        subject = self.collection.turns.best_of_conversation(self.relevance.match)
        supports = (
            subject >= max(SUPPORT * best**2, LEAST_SUPPORT * self.bar)
        ) & ~self.collection.of_kind(*ADVICE)
        return reaches | (self.allowed & supports)


def rank(
    release: Release, text: str, user: str | None, only: Filter, at: datetime | None, k: int | None
) -> list[Ranking]:
    """The user's ranking, then the shared one. Either is left out if nothing passes the filter.

    Of a large shared part, only rows that may be among the best `k` are ranked. None: all are.
    """
    collections = [release.collection(owner) for owner in dict.fromkeys((user, None))]
    allowed = [(each, mask) for each in collections if each and (mask := only.mask(each)).any()]
    if not text or not allowed:
        return []
    own = collections[0] if user is not None else None
    now = users_now(at, own.latest if own else None)
    query = read_query(release, text, now)
    rankings = []
    for collection, mask in allowed:
        speakers = None if collection.user is None else collection.block.speakers
        height = bar(release.options.floor, text, int(mask.sum()), speakers)
        if speakers is not None and _asks_for_everything(text):
            height = -math.inf
        if k is not None and release.options.approximate and collection.vectors.approximate:
            collection = narrowed(collection, mask, query, k)
            mask = only.mask(collection)
        found = relevance(collection, query, replace(only, kinds=None).mask(collection))
        scores = _weighted(collection, found.score, text, release.options, now)
        rankings.append(Ranking(query, collection, mask, found, scores, height))
    return rankings


def _asks_for_everything(text: str) -> bool:
    """As "Summarise our chats" does, which resembles nothing that was said in them."""
    return asks_for_account(text) and not subject_of_account(text)


def read_query(release: Release, text: str, now: Now | None) -> Query:
    """A request for a summary is searched by its subject, which the rest of it would drown."""
    periods = periods_asked_for(text, now.today if now else None)
    subject = (asks_for_account(text) and subject_of_account(text)) or text
    vector, offset = release.encoder.encode([subject], "query")[0], now.offset if now else 0
    return Query(subject, vector, periods, release.options, offset, asks_what_was_replied(text))


def search(
    release: Release,
    text: str,
    user: str | None,
    only: Filter,
    k: int,
    at: datetime | None = None,
    floor: bool = False,
) -> list[Memory]:
    options = release.options
    depth = max(k, options.rerank_depth) if options.rerank else k
    rankings = rank(release, text, user, only, at, depth) if k else []
    rankings = [_varied(ranking, options) for ranking in rankings]
    found = [(r, row) for r in rankings for row in r.best(depth, r.relevant if floor else None)]
    found.sort(key=lambda pair: -pair[0].scores[pair[1]])
    hits = [ranking.hit(row) for ranking, row in found[:depth]]
    if options.rerank and hits:
        hits[: options.rerank_depth] = _reranked(release, text, hits[: options.rerank_depth])
    return hits[:k]


def for_agents(memory: Memory) -> Memory:
    """A shared memory's sources name other people's conversations, so an agent never gets them."""
    return replace(memory, sources=list[Source]()) if memory.user is None else memory


def _varied(ranking: Ranking, options: Options) -> Ranking:
    """A passage loses for better ones of its message, and a little for its conversation's."""
    collection, scores = ranking.collection, ranking.scores.copy()
    rows = np.flatnonzero(ranking.allowed & collection.turns.passages)
    rows = rows[np.argsort(-scores[rows])]
    losses = SAME_MESSAGE * _repeats(collection.turns.message[rows])
    losses += SAME_CONVERSATION * np.log1p(_repeats(collection.rows["conversation"][rows]))
    scores[rows] -= options.relevance_weight * losses
    return replace(ranking, scores=scores)


def _repeats(values: Rows) -> Rows:
    """For each value, how many times it came before."""
    order = np.argsort(values, kind="stable")
    before = np.empty_like(order)
    before[order] = np.arange(len(values)) - np.searchsorted(values[order], values[order])
    return before


def _weighted(
    collection: Collection, score: Scores, text: str, options: Options, now: Now | None
) -> Scores:
    rows = collection.rows
    age_days = np.maximum((np.nan if now is None else now.seconds) - rows["start"], 0) / 86_400
    recency = np.nan_to_num(0.5 ** (age_days / options.half_life_days))
    importance = rows["importance"] + OPEN_IMPORTANCE * collection.flagged(Flag.OPEN)
    personal = options.recency_weight * recency + options.importance_weight * importance
    answers = [kind for kind, asks in _ASKS_FOR.items() if asks(text)] or CONCLUSIONS
    score = score * (1 + CONCLUSION_BONUS * collection.of_kind(*answers))
    score *= 1 + STANDING_WEIGHT * (rows["importance"] - 0.5) * collection.of_kind("strategy")
    total = options.relevance_weight * score + personal * collection.of_kind(*PERSONAL)
    return np.asarray(total, dtype=np.float32)


def _reranked(release: Release, text: str, hits: list[Memory]) -> list[Memory]:
    """The cross-encoder's opinion is added: alone, it knows nothing of dates or nearby turns."""
    logits = release.reranker.logits(text, hits)
    gains = (logits - logits.min()) * RERANKER_WEIGHT * release.options.relevance_weight
    scored = [replace(m, score=(m.score or 0) + float(g)) for m, g in zip(hits, gains, strict=True)]
    return sorted(scored, key=lambda each: -(each.score or 0))
