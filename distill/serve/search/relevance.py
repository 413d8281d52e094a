"""How well each memory of a collection answers a query: the signals, and their weighted sum."""

import re
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from distill.models.encoders import Vectors
from distill.serve.options import Options
from distill.serve.query import start_of
from distill.serve.search.entity_types import naming_what_is_asked
from distill.serve.storage.collection import FEW_PASSAGES, Collection, Mask
from distill.serve.storage.vectors import Scores
from distill.snapshot.layout import Flag, Numbers
from distill.snapshot.terms import identifier_terms, terms
from distill.text.periods import Period

SATURATION, LENGTH_PENALTY = 1.2, 0.4
"""BM25's k1 and b."""
DAYS_LATER = 7
"""People tell of things after they happen. A date's pull fades over about this many days."""

WEIGHTS = {
    "meaning": 0.29,
    "nearby_meaning": 0.3,
    "conversation_meaning": 0.11,
    "words": 0.09,
    "nearby_words": 0.13,
    "conversation_words": 0.07,
    "cited": 0.14,
    "speaker": 0.09,
    "date": 0.18,
    "identifier": 1.0,
    "length": 0.025,
    "question": -0.025,
    "tells_time": 0.02,
    "answers_when": 0.065,
    "entity_type": 0.12,
    "advice": -0.11,
    "continues": -0.07,
    "of_self": 0.02,
    "standing": 0.06,
    "reply_asked": 0.05,
    "typical": -0.33,
    "feedback": 0.055,
}
"""From benchmarks/weights.py, on chats between friends, with an assistant and with a firm."""
CUES = (
    *("speaker", "date", "entity_type", "length", "question", "tells_time", "answers_when"),
    *("advice", "continues", "of_self", "standing", "reply_asked"),
)
FEEDBACK_PASSAGES = 5
STANDING_HALF_RANK = 3
"""An instruction or preference counts half as much when this many others fit the query better."""

_ASKS_WHEN = re.compile(r"\b(?:when|how long|wh(?:at|ich) (?:day|date|month|year))\b", re.I)


@dataclass(frozen=True)
class Query:
    text: str
    vector: Vectors
    periods: list[Period]
    options: Options
    offset: float = 0
    """By how many seconds the user's days start before those of UTC."""
    asks_reply: bool = False
    """Whether it is about what the assistant said."""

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
    match, nearby = _match(meaning, own_words), turns.mean_nearby(meaning)
    speaker = _by_named_speakers(collection, query.words)
    voice = _by_voice(collection, query, match + nearby, visible)
    first_pass = match + WEIGHTS["speaker"] * speaker + WEIGHTS["advice"] * voice["advice"]
    return voice | {
        "meaning": meaning,
        "typical": collection.typicality,
        "feedback": _like_the_best(collection, first_pass, visible),
        "nearby_meaning": nearby,
        "conversation_meaning": turns.best_of_conversation(meaning),
        "words": own_words,
        "nearby_words": nearby_words,
        "conversation_words": turns.best_of_conversation(own_words),
        "cited": _best_citing(collection, match),
        "speaker": speaker,
        "date": _in_periods(collection, query),
        "entity_type": naming_what_is_asked(collection, query.text, visible),
        "identifier": _holding(collection, query.identifiers),
        "length": length * turns.passages,
        "question": collection.flagged(Flag.QUESTION).astype(np.float32),
        "tells_time": tells_time,
        "answers_when": tells_time * bool(_ASKS_WHEN.search(query.text)),
    }


def _by_voice(
    collection: Collection, query: Query, fit: Scores, visible: Mask
) -> dict[str, Scores]:
    """What the user said counts for more than advice, unless the advice is asked for."""
    rows = np.flatnonzero(visible & collection.flagged(Flag.STANDING))
    standing = np.zeros_like(fit)
    # By rank, since an instruction shares little with the requests to which it applies.
    standing[rows[np.argsort(-fit[rows])]] = 1 / (1 + np.arange(len(rows)) / STANDING_HALF_RANK)
    for_user, for_reply = np.float32(not query.asks_reply), np.float32(query.asks_reply)
    return {
        "advice": for_user * collection.flagged(Flag.ADVICE),
        "continues": for_user * collection.flagged(Flag.CONTINUES),
        "of_self": for_user * collection.flagged(Flag.OF_SELF),
        "standing": for_user * standing,
        "reply_asked": for_reply * collection.flagged(Flag.ASSISTANT),
    }


def _like_the_best(collection: Collection, scores: Scores, visible: Mask) -> Scores:
    """A second hop: what resembles the best passages, though the query does not name it."""
    rows = np.flatnonzero(visible & collection.turns.passages)
    if len(rows) < FEW_PASSAGES:  # the best of so few are mostly beside the point
        return np.zeros_like(scores)
    best = rows[np.argpartition(-scores[rows], FEEDBACK_PASSAGES)[:FEEDBACK_PASSAGES]]
    return collection.likeness(best) - collection.typicality


def _weights(options: Options) -> dict[str, float]:
    """The weights as the settings scale them. What context gives up goes to the memory itself."""
    weights = dict(WEIGHTS)
    for own, scale in (("meaning", options.meaning_weight), ("words", options.keyword_weight)):
        around = [f"nearby_{own}", f"conversation_{own}"]
        whole = weights[own] + sum(weights[name] for name in around)
        weights |= {name: weights[name] * options.context_weight for name in around}
        share = whole / (weights[own] + sum(weights[name] for name in around))
        weights |= {name: weights[name] * share * scale for name in (own, *around)}
    weights |= {name: weights[name] * options.meaning_weight for name in ("typical", "feedback")}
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


def _word_scores(collection: Collection, words: list[str], visible: Mask) -> Scores:
    """Two rows: BM25, and how much of the query the turns around a row cover between them.

    Both are shares of what a memory of ordinary length with every word would get.
    """
    scores = np.zeros(len(collection), dtype=np.float32)
    holds = np.zeros((len(words), len(collection)), dtype=np.bool_)
    weights = np.array([collection.rarity(word) for word in words], dtype=np.float32)
    for number, word in enumerate(words):
        rows, counts = collection.postings(word)
        if len(rows):
            scores[rows] += weights[number] * bm25(counts, damping(collection, rows))
            holds[number, rows] = True
    covered = np.einsum("w,wr->r", weights, collection.turns.here_or_nearby(holds & visible))
    return np.stack([scores * visible, covered], dtype=np.float32) / np.float32(weights.sum() or 1)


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
