"""How well each memory of a collection answers a query: the signals, and their weighted sum."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from distill.models.encoders import Vectors
from distill.serve.collection import Collection, Mask, Scores
from distill.serve.layout import Flag
from distill.serve.periods import Period
from distill.serve.query import start_of
from distill.serve.words import identifier_terms, terms

SATURATION, LENGTH_PENALTY = 1.2, 0.4
"""BM25's k1 and b."""
DAYS_LATER = 7
"""People tell of things after they happen. A date's pull fades over about this many days."""

WEIGHTS = {
    "match": 0.6,
    "previous": 0.12,
    "next": 0.08,
    "conversation": 0.2,
    "cited": 0.1,
    "speaker": 0.12,
    "date": 0.15,
    "identifier": 1.0,
}


@dataclass(frozen=True)
class Query:
    text: str
    vector: Vectors
    periods: list[Period]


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
    score = sum(weight * found[name] for name, weight in WEIGHTS.items())
    return Relevance(found["match"] + found["identifier"], np.asarray(score, dtype=np.float32))


def signals(collection: Collection, query: Query, visible: Mask) -> dict[str, Scores]:
    words = dict.fromkeys(terms(query.text))
    named = [n for n, name in enumerate(collection.block.speakers) if words.keys() & terms(name)]
    meaning = collection.similarities(query.vector)
    match = (0.6 * meaning + 0.4 * word_scores(collection, words)) * visible
    passages = collection.of_kind("passage")
    conversation = np.where(passages, collection.rows["conversation"], -1)
    return {
        "match": match,
        "previous": _neighbour(match, conversation, -1),
        "next": _neighbour(match, conversation, 1),
        "conversation": np.where(passages, _best_of_conversation(match, conversation), match),
        "cited": np.where(passages, _best_citing(collection, match), match),
        "speaker": np.isin(collection.rows["speaker"], named).astype(np.float32),
        "date": _in_periods(collection, query.periods),
        "identifier": _identifiers(collection, query.text),
        "question": collection.flagged(Flag.QUESTION).astype(np.float32),
    }


def word_scores(collection: Collection, words: Iterable[str]) -> Scores:
    """BM25, as a share of what a memory of ordinary length with every word would get."""
    lengths = collection.rows["words"].astype(np.float32)
    damping = SATURATION * (1 + LENGTH_PENALTY * (lengths / max(lengths.mean(), 1) - 1))
    scores, attainable = np.zeros(len(collection), dtype=np.float32), 0.0
    for word in words:
        rows, counts = collection.postings(word)
        weight = rarity(collection, len(rows))
        scores[rows] += weight * counts * (SATURATION + 1) / (counts + damping[rows])
        attainable += weight
    return scores / np.float32(attainable or 1)


def rarity(collection: Collection, holders: int) -> float:
    """A word's weight. The added rows keep a collection of two or three from skewing it."""
    return math.log((len(collection) + 20) / (holders + 1))


def _neighbour(match: Scores, conversation: Scores, step: int) -> Scores:
    """The match of the passage `step` turns away, or a memory's own where there is none."""
    beside = (np.roll(conversation, -step) == conversation) & (conversation >= 0)
    return np.where(beside, np.roll(match, -step), match)


def _best_of_conversation(match: Scores, conversation: Scores) -> Scores:
    best = np.zeros(int(conversation.max()) + 2, dtype=np.float32)
    np.maximum.at(best, conversation, match)
    return best[conversation]


def _best_citing(collection: Collection, match: Scores) -> Scores:
    """Distilled memories are extra keys to the passages that they cite, unless they cite many."""
    citing, cited = collection.block.citations
    best = match.copy()
    np.maximum.at(best, cited, match[citing] * np.minimum(1, 3 / np.bincount(citing)[citing]))
    return best


def _in_periods(collection: Collection, periods: list[Period]) -> Scores:
    """1 for what was said in a period or concerns it, and less for what was said soon after."""
    days = collection.rows["start"] / 86_400
    scores = np.zeros(len(collection), dtype=np.float32)
    for first, last in dict.fromkeys(periods):
        late = np.maximum(days - start_of(last) / 86_400 - 1, 0)
        near = np.where(days >= start_of(first) / 86_400, np.exp(-late / DAYS_LATER), 0)
        scores = np.maximum(scores, near, dtype=np.float32)
        if (last - first).days < 31:
            term = first.isoformat() if first == last else first.isoformat()[:7]
            scores[collection.postings(f"@{term}")[0]] = 1
    return scores


def _identifiers(collection: Collection, text: str) -> Scores:
    scores = np.zeros(len(collection), dtype=np.float32)
    for term in dict.fromkeys(identifier_terms(text)):
        scores[collection.postings(term)[0]] = 1
    return scores
