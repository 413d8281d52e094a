"""Choosing the rows of a large shared part that are worth scoring in full."""

import numpy as np

from distill.memory import KINDS
from distill.serve.search.relevance import Query, bm25, damping
from distill.serve.storage.collection import Collection, Mask, Shortlist
from distill.serve.storage.vectors import Rows, Scores

MIN_DEPTH = 200
"""How many rows each way of looking puts forward, unless more hits are wanted."""


def narrowed(collection: Collection, allowed: Mask, query: Query, k: int) -> Collection:
    """The allowed rows that are nearest in meaning or in words, or that hold an identifier.

    A kind with few members is taken whole, so that no crowd of topics can hide a rule.
    """
    depth = max(MIN_DEPTH, 4 * k)
    chosen = [
        collection.vectors.nearest(query.vector, allowed, depth),
        _best_by_words(collection, allowed, query, depth),
    ]
    for term in query.identifiers:
        rows = collection.postings(term)[0]
        chosen.append(rows[allowed[rows]][:depth].astype(np.int64))
    few = [kind for kind, n in zip(KINDS, collection.kind_counts, strict=True) if 0 < n <= depth]
    if few:
        chosen.append(np.flatnonzero(allowed & collection.of_kind(*few)))
    return Shortlist(collection, np.unique(np.concatenate(chosen)))


def _best_by_words(collection: Collection, allowed: Mask, query: Query, depth: int) -> Rows:
    scores: Scores = np.zeros(len(collection), dtype=np.float32)
    for word in query.words:
        rows, counts = collection.postings(word)
        scores[rows] += collection.rarity(word) * bm25(counts, damping(collection, rows))
    found = np.flatnonzero((scores > 0) & allowed)
    return found[np.argpartition(-scores[found], depth)[:depth]] if len(found) > depth else found
