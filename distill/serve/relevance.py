"""How well each memory of a collection answers a query: the signals, and their weighted sum."""

import math
import re
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from distill.models.encoders import Vectors
from distill.serve.collection import Collection, Mask, Scores
from distill.serve.layout import Flag
from distill.serve.options import Options
from distill.serve.periods import Period
from distill.serve.query import start_of
from distill.serve.words import identifier_terms, terms

SATURATION, LENGTH_PENALTY = 1.2, 0.4
"""BM25's k1 and b."""
DAYS_LATER = 7
"""People tell of things after they happen. A date's pull fades over about this many days."""

NEARBY_TURNS = {-2: 0.33, -1: 0.42, 1: 0.25}
"""The turns whose subject a passage is taken to share, and how much each counts."""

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
}
"""Fitted to questions with known evidence; benchmarks/retrieval.py measures them."""
CUES = ("speaker", "date", "length", "question", "tells_time", "answers_when")

_ASKS_WHEN = re.compile(r"\b(?:when|how long|wh(?:at|ich) (?:day|date|month|year))\b", re.I)


@dataclass(frozen=True)
class Query:
    text: str
    vector: Vectors
    periods: list[Period]
    options: Options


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
    """A distilled memory has no turns around it, so it stands in for them itself."""
    words = dict.fromkeys(terms(query.text))
    turns = Turns(collection)
    meaning = collection.similarities(query.vector) * visible
    own_words, nearby_words = _word_scores(collection, words, turns, visible)
    named = [n for n, name in enumerate(collection.block.speakers) if words.keys() & terms(name)]
    tells_time = (collection.flagged(Flag.TELLS_TIME) & turns.passages).astype(np.float32)
    length = np.log((np.minimum(collection.rows["words"], 60) + 1) / 15, dtype=np.float32)
    return {
        "meaning": meaning,
        "nearby_meaning": sum(w * meaning[turns.beside[step]] for step, w in NEARBY_TURNS.items()),
        "conversation_meaning": turns.best_of_conversation(meaning),
        "words": own_words,
        "nearby_words": nearby_words,
        "conversation_words": turns.best_of_conversation(own_words),
        "cited": _best_citing(collection, _match(meaning, own_words)),
        "speaker": np.isin(collection.rows["speaker"], named).astype(np.float32),
        "date": _in_periods(collection, query.periods),
        "identifier": _identifiers(collection, query.text),
        "length": length * turns.passages,
        "question": collection.flagged(Flag.QUESTION).astype(np.float32),
        "tells_time": tells_time,
        "answers_when": tells_time * bool(_ASKS_WHEN.search(query.text)),
    }


class Turns:
    """Which rows follow one another in a conversation."""

    def __init__(self, collection: Collection) -> None:
        self.passages = collection.of_kind("passage")
        self._conversation = np.where(self.passages, collection.rows["conversation"], -1)
        self.beside = {step: self._beside(step) for step in NEARBY_TURNS}
        """For each row, the row that many turns away, or the row itself where there is none."""

    def best_of_conversation(self, scores: Scores) -> Scores:
        best = np.zeros(int(self._conversation.max()) + 2, dtype=np.float32)
        np.maximum.at(best, self._conversation, scores)
        return np.where(self.passages, best[self._conversation], scores)

    def _beside(self, step: int) -> NDArray[np.intp]:
        rows = np.arange(len(self.passages))
        other = np.clip(rows + step, 0, len(rows) - 1)
        together = self.passages & (self._conversation[other] == self._conversation)
        return np.where(together, other, rows)


def rarity(collection: Collection, holders: int) -> float:
    """A word's weight. The added rows keep a collection of two or three from skewing it."""
    return math.log((len(collection) + 20) / (holders + 1))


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
    return 0.7 * meaning + 0.3 * words


def _word_scores(
    collection: Collection, words: Iterable[str], turns: Turns, visible: Mask
) -> Scores:
    """Two rows: BM25, and how much of the query the turns around a row cover between them.

    Both are shares of what a memory of ordinary length with every word would get.
    """
    lengths = collection.rows["words"].astype(np.float32)
    damping = SATURATION * (1 + LENGTH_PENALTY * (lengths / max(lengths.mean(), 1) - 1))
    scores, covered = np.zeros((2, len(collection)), dtype=np.float32)
    attainable = 0.0
    for word in words:
        rows, counts = collection.postings(word)
        weight = rarity(collection, len(rows))
        attainable += weight
        if len(rows):
            scores[rows] += weight * counts * (SATURATION + 1) / (counts + damping[rows])
            holds = np.zeros_like(visible)
            holds[rows] = visible[rows]
            covered[np.any([holds, *(holds[at] for at in turns.beside.values())], axis=0)] += weight
    return np.stack([scores * visible, covered]) / np.float32(attainable or 1)


def _best_citing(collection: Collection, match: Scores) -> Scores:
    """Distilled memories are extra keys to the passages that they cite, unless they cite many."""
    citing, cited = collection.block.citations
    best = np.zeros_like(match)
    np.maximum.at(best, cited, match[citing] * np.minimum(1, 3 / np.bincount(citing)[citing]))
    return np.where(collection.of_kind("passage"), np.maximum(best - match, 0), 0)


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
