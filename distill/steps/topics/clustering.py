"""Grouping texts when nobody has said how many groups there are.

Each text is linked to its nearest neighbours, by meaning and by wording. Averaging the vectors
along those links draws each group together, much as UMAP does, in a few sparse products. Ward's
method then gives every coarser grouping, and `group_count` says at which one to stop. A first
pass finds how large the groups are, and a second takes neighbourhoods of that size.
"""

from collections import Counter
from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from distill.models.encoders import Vectors
from distill.snapshot.terms import terms
from distill.steps.topics.group_count import Merges, count_by_silhouette, cut, group_count
from distill.steps.topics.vectors import SEED, Labels, directions, nearest, renumbered, unit

Clusterer = Callable[[Vectors, Sequence[str], int, int], Labels]
"""Takes unit vectors, their texts (or none), and the fewest and the most groups that are wanted."""

MAX_EXACT = 4000
"""Ward's method holds every distance. Above this size it groups a sample, and the rest join."""
MIN_NEIGHBOURS, FIRST_NEIGHBOURS, MAX_NEIGHBOURS = 3, 10, 20
NEIGHBOURS_SHARE = 0.9
"""Of the size of a group. A wider neighbourhood would draw small groups into each other."""
WORDING_SHARE = 0.35
MIN_ROUNDS, MAX_ROUNDS = 2, 9
ROUNDS_A_ROOT = 1 / 6
"""Times the square root of the number of texts. Much smoothing blurs a small set into one."""
DIMENSIONS = 128
WHITENING = 0.2
"""How far the strongest directions, which stand for broad themes, are damped: 0.5 is wholly."""


def clusterer(method: str) -> Clusterer:
    if method == "raptor":
        from distill.steps.topics.raptor import cluster_as_raptor

        return cluster_as_raptor
    return cluster_by_graph


def cluster_by_graph(vectors: Vectors, texts: Sequence[str], fewest: int, most: int) -> Labels:
    """A label for each row. Identical vectors stay together, even if that leaves too few groups."""
    rows, has_copies = _sample(vectors)
    if len(rows) < 3 or most < 2 or (vectors[rows] == vectors[rows[0]]).all():
        return np.zeros(len(vectors), dtype=np.intp)
    mean = vectors[rows].mean(axis=0)
    sample = unit(vectors[rows] - mean)
    neighbours = _neighbours(sample, [texts[row] for row in rows] if texts else [])
    whitened = _whitened(vectors[rows] - mean)
    _, merges = _smoothed(whitened, neighbours[:, :FIRST_NEIGHBOURS])
    group_size = len(rows) / count_by_silhouette(merges, sample, fewest, most)[0]
    neighbours = neighbours[:, : max(MIN_NEIGHBOURS, round(NEIGHBOURS_SHARE * group_size))]
    smooth, merges = _smoothed(whitened, neighbours)
    labels = cut(merges, group_count(merges, _links(neighbours), sample, fewest, most))
    for _ in range(2):  # Ward's method never takes a merge back
        labels = nearest(smooth, directions(smooth, labels))
    if has_copies or len(rows) < len(vectors):
        labels = _extended(vectors, rows, labels, mean)
    return renumbered(labels)


def _smoothed(vectors: Vectors, neighbours: Labels) -> tuple[Vectors, Merges]:
    """The vectors averaged along their links, of which the closer half weighs more."""
    count = neighbours.shape[1]
    links = _links(neighbours) + 2 * _links(neighbours[:, : max(2, count // 2)])
    for _ in range(int(np.clip(ROUNDS_A_ROOT * len(vectors) ** 0.5, MIN_ROUNDS, MAX_ROUNDS))):
        vectors = unit(links @ vectors)
    return vectors, _ward(vectors)


def _sample(vectors: Vectors) -> tuple[Labels, bool]:
    """Seeded rows, with no more copies of one than fill a neighbourhood, and whether any repeat."""
    copies: Counter[bytes] = Counter()
    rows = []
    for row in np.random.default_rng(SEED).permutation(len(vectors)).tolist():
        key = vectors[row].tobytes()
        copies[key] += 1
        if copies[key] <= MAX_NEIGHBOURS:
            rows.append(row)
            if len(rows) == MAX_EXACT:
                break
    return np.sort(np.array(rows, dtype=np.intp)), len(copies) < len(rows)


def _extended(vectors: Vectors, rows: Labels, labels: Labels, mean: Vectors) -> Labels:
    """Labels for all vectors: that of its first copy in the sample, or of the nearest group."""
    labels = renumbered(labels)
    guesses = nearest(vectors, directions(vectors[rows] - mean, labels), mean)
    known = {vectors[row].tobytes(): label for row, label in zip(rows, labels, strict=True)}
    return np.array([known.get(v.tobytes(), g) for v, g in zip(vectors, guesses, strict=True)])


def _whitened(centred: Vectors) -> Vectors:
    few = len(centred) < centred.shape[1]  # then the other product is the smaller one
    strengths, axes = np.linalg.eigh(centred @ centred.T if few else centred.T @ centred)
    kept = np.flatnonzero(strengths > 1e-4 * strengths[-1])[-DIMENSIONS:]
    scores = axes[:, kept] * strengths[kept] ** 0.5 if few else centred @ axes[:, kept]
    return unit(scores / strengths[kept] ** WHITENING)


def _neighbours(vectors: Vectors, texts: Sequence[str]) -> Labels:
    """For each row, the rows most like it, the nearest first."""
    size = len(vectors)
    count = min(MAX_NEIGHBOURS, int(size**0.5))
    likeness = vectors @ vectors.T
    if texts:
        likeness *= 1 - WORDING_SHARE
        likeness += WORDING_SHARE * _wording_likeness(texts)
    np.fill_diagonal(likeness, -np.inf)
    near = np.argpartition(likeness, -count, axis=1)[:, -count:]
    ranks = np.argsort(-np.take_along_axis(likeness, near, axis=1), axis=1, kind="stable")
    return np.take_along_axis(near, ranks, axis=1)


def _links(neighbours: Labels) -> Any:
    """A symmetric sparse matrix, in which a link that both ends chose weighs far more."""
    from scipy.sparse import csr_matrix

    size, count = neighbours.shape
    weights = np.tile(np.arange(1, count + 1, dtype=np.float32) ** -0.5, size)
    starts = np.arange(size + 1) * count
    chosen = csr_matrix((weights, neighbours.flatten(), starts), shape=(size, size))
    return (0.1 * (chosen + chosen.T) + chosen.multiply(chosen.T).sqrt()).tocsr()


def _wording_likeness(texts: Sequence[str]) -> Any:
    """Cosines of TF-IDF over stems and their pairs, which tell apart what an encoder blurs."""
    from sklearn.feature_extraction.text import TfidfVectorizer

    counter = TfidfVectorizer(analyzer=_wording, sublinear_tf=True, min_df=2, dtype=np.float32)
    try:
        counts = counter.fit_transform(texts)
    except ValueError:  # no two texts share a word
        return 0.0
    return (counts @ counts.T).toarray()


def _wording(text: str) -> list[str]:
    words = text.casefold().split()
    return terms(text) + [f"{a} {b}" for a, b in pairwise(words)]


def _ward(vectors: Vectors) -> Merges:
    from scipy.cluster.hierarchy import linkage
    from scipy.spatial.distance import squareform

    # A matrix product is many times quicker than scipy's own distances.
    distances = squareform(2 - 2 * (vectors @ vectors.T), checks=False)
    merges: Merges = linkage(np.sqrt(np.maximum(distances, 0)), "ward")
    return merges
