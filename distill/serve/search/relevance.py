"""How well each memory of a collection answers a query: the signals, and their weighted sum."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from distill.models.encoders import Vectors
from distill.serve.options import Options
from distill.serve.query import start_of
from distill.serve.search.entity_types import naming_what_is_asked
from distill.serve.storage.collection import Collection, Mask
from distill.serve.storage.vectors import Scores
from distill.snapshot.layout import Flag, Numbers
from distill.snapshot.terms import identifier_terms, terms
from distill.text.periods import Period

SATURATION, LENGTH_PENALTY = 1.2, 0.4
"""BM25's k1 and b."""
DAYS_LATER = 7
"""People tell of things after they happen. A date's pull fades over about this many days."""

WEIGHTS = {
    "meaning": 0.24,
    "nearby_meaning": 0.33,
    "conversation_meaning": 0.13,
    "words": 0.1,
    "nearby_words": 0.13,
    "conversation_words": 0.07,
    "cited": 0.1,
    "speaker": 0.08,
    "date": 0.125,
    "identifier": 1.0,
    "length": 0.03,
    "question": -0.03,
    "tells_time": 0.02,
    "answers_when": 0.055,
    "entity_type": 0.12,
}
"""Fitted to LoCoMo questions with known evidence. benchmarks/retrieval.py measures them."""
CUES = ("speaker", "date", "entity_type", "length", "question", "tells_time", "answers_when")

_ASKS_WHEN = re.compile(r"\b(?:when|how long|wh(?:at|ich) (?:day|date|month|year))\b", re.I)


@dataclass(frozen=True)
class Query:
    text: str
    vector: Vectors
    periods: list[Period]
    options: Options
    offset: float = 0
    """By how many seconds the user's days start before those of UTC."""

    @cached_property
    def words(self) -> list[str]:
        return list(dict.fromkeys(terms(self.text)))

    @cached_property
    def identifiers(self) -> list[str]:
        return list(dict.fromkeys(identifier_terms(self.text)))


@dataclass(frozen=True)
class Relevance:
    """Two numbers for each row of a collection. Those of different collections can be compared."""

    match: Scores
    """What the memory itself has in common with the query, from about 0 to 1."""
    score: Scores
    """The same with its surroundings, speaker and date taken into account."""


def relevance(collection: Collection, query: Query, visible: Mask) -> Relevance:
    """Only `visible` memories lend relevance to others."""
    found = signals(collection, query, visible)
    score = sum(weight * found[name] for name, weight in _weights(query.options).items())
    match = _match(found["meaning"], found["words"]) + found["identifier"]
    return Relevance(match, np.asarray(score, dtype=np.float32))


def signals(collection: Collection, query: Query, visible: Mask) -> dict[str, Scores]:
    turns = collection.turns
    meaning = collection.similarities(query.vector) * visible
    own_words, nearby_words = _word_scores(collection, query.words, visible)
    tells_time = (collection.flagged(Flag.TELLS_TIME) & turns.passages).astype(np.float32)
    length = np.log((np.minimum(collection.rows["words"], 60) + 1) / 15, dtype=np.float32)
    return {
        "meaning": meaning,
        "nearby_meaning": turns.mean_nearby(meaning),
        "conversation_meaning": turns.best_of_conversation(meaning),
        "words": own_words,
        "nearby_words": nearby_words,
        "conversation_words": turns.best_of_conversation(own_words),
        "cited": _best_citing(collection, _match(meaning, own_words)),
        "speaker": _by_named_speakers(collection, query.words),
        "date": _in_periods(collection, query),
        "entity_type": naming_what_is_asked(collection, query.text, visible),
        "identifier": _holding(collection, query.identifiers),
        "length": length * turns.passages,
        "question": collection.flagged(Flag.QUESTION).astype(np.float32),
        "tells_time": tells_time,
        "answers_when": tells_time * bool(_ASKS_WHEN.search(query.text)),
    }


def _weights(options: Options) -> dict[str, float]:
    """The weights as the settings scale them. What context gives up goes to the memory itself."""
    weights = dict(WEIGHTS)
    for own, scale in (("meaning", options.meaning_weight), ("words", options.keyword_weight)):
        around = [f"nearby_{own}", f"conversation_{own}"]
        whole = weights[own] + sum(weights[name] for name in around)
        weights |= {name: weights[name] * options.context_weight for name in around}
        share = whole / (weights[own] + sum(weights[name] for name in around))
        weights |= {name: weights[name] * share * scale for name in (own, *around)}
    weights["cited"] *= options.citation_weight
    return weights | {name: weights[name] * options.cue_weight for name in CUES}


def _match(meaning: Scores, words: Scores) -> Scores:
    return 0.85 * meaning + 0.15 * words


def damping(collection: Collection, rows: Numbers) -> Scores:
    lengths = collection.rows["words"][rows] / collection.mean_words
    return np.asarray(SATURATION * (1 + LENGTH_PENALTY * (lengths - 1)), dtype=np.float32)


def bm25(counts: Numbers, damped: Scores) -> Scores:
    """1 for a word that stands once in a memory of ordinary length."""
    return np.asarray(counts * (SATURATION + 1) / (counts + damped), dtype=np.float32)


def _word_scores(collection: Collection, words: Iterable[str], visible: Mask) -> Scores:
    """Two rows: BM25, and how much of the query the turns around a row cover between them.

    Both are shares of what a memory of ordinary length with every word would get.
    """
    scores, covered = np.zeros((2, len(collection)), dtype=np.float32)
    attainable = 0.0
    for word in words:
        rows, counts = collection.postings(word)
        weight = collection.rarity(word)
        attainable += weight
        if len(rows):
            scores[rows] += weight * bm25(counts, damping(collection, rows))
            holds = np.zeros_like(visible)
            holds[rows] = visible[rows]
            covered[collection.turns.here_or_nearby(holds)] += weight
    return np.stack([scores * visible, covered]) / np.float32(attainable or 1)


def _best_citing(collection: Collection, match: Scores) -> Scores:
    """Distilled memories are extra keys to the passages that they cite, unless they cite many."""
    citing, cited = collection.block.citations
    best = np.zeros_like(match)
    np.maximum.at(best, cited, match[citing] * np.minimum(1, 3 / np.bincount(citing)[citing]))
    return np.where(collection.of_kind("passage"), np.maximum(best - match, 0), 0)


def _in_periods(collection: Collection, query: Query) -> Scores:
    """1 for what was said in a period or concerns it, and less for what was said soon after."""
    scores = np.zeros(len(collection), dtype=np.float32)
    for first, last, _, slack in query.periods:
        days = (collection.rows["start"] + query.offset) / 86_400
        late = np.maximum(days - start_of(last) / 86_400 - 1 - slack, 0)
        near = np.where(days >= start_of(first) / 86_400 - slack, np.exp(-late / DAYS_LATER), 0)
        scores = np.maximum(scores, near, dtype=np.float32)
        if (last - first).days < 31:
            term = first.isoformat() if first == last else first.isoformat()[:7]
            scores[collection.postings(f"@{term}")[0]] = 1
    return scores


def _by_named_speakers(collection: Collection, words: list[str]) -> Scores:
    named = [not set(terms(name)).isdisjoint(words) for name in collection.block.speakers]
    return np.array([*named, False], dtype=np.float32).take(collection.rows["speaker"])  # -1: none


def _holding(collection: Collection, identifiers: list[str]) -> Scores:
    scores = np.zeros(len(collection), dtype=np.float32)
    for term in identifiers:
        scores[collection.postings(term)[0]] = 1
    return scores
