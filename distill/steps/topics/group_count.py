"""Where to cut a dendrogram: how many groups the data holds."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from distill.models.encoders import Vectors
from distill.steps.topics.vectors import Labels

Merges = NDArray[np.float64]
"""scipy's linkage matrix."""

RESOLUTION = 0.115
"""Halving a group is worth it if that cuts less than this share of its links, times ln 2."""
SILHOUETTE_TOLERANCE = 0.05
KNEE_TOLERANCE = 0.2
COUNTS_TRIED = 30
CLEAR_SILHOUETTE = 0.3
FEWEST_UNCLEAR = 0.65
"""Times the square root of the number of texts."""


def group_count(merges: Merges, links: Any, vectors: Vectors, fewest: int, most: int) -> int:
    """A geometric mean of two estimates, whose errors have little in common.

    The links give one that leans towards groups the size of a neighbourhood. The silhouette has no
    such scale, but its curve is flat.
    """
    fewest, most = _bounds(merges, fewest, most)
    by_links = fewest + int(_link_scores(merges, links)[fewest - 1 : most].argmax())
    by_silhouette, silhouette = count_by_silhouette(merges, vectors, fewest, most)
    count = by_links
    if by_links > 1 or silhouette > CLEAR_SILHOUETTE:
        count = round((max(2, by_links) * by_silhouette) ** 0.5)
    if silhouette > CLEAR_SILHOUETTE:
        return count
    # Texts with no clear groups are still easier to survey in parts than in one heap.
    return min(most, max(count, int(FEWEST_UNCLEAR * len(vectors) ** 0.5)))


def count_by_silhouette(
    merges: Merges, vectors: Vectors, fewest: int, most: int
) -> tuple[float, float]:
    """The middle of the curve's top, whose peak wanders, and the silhouette at that peak."""
    fewest, most = _bounds(merges, max(2, fewest), most)
    counts = np.unique(np.geomspace(fewest, most, COUNTS_TRIED).round().astype(int))
    scores = np.array([_silhouette(vectors, cut(merges, count)) for count in counts])
    top = counts[scores >= scores.max() - SILHOUETTE_TOLERANCE * abs(scores.max())]
    # In a large set the top runs on far to the right, through groups of mere paraphrases.
    knee = counts[scores >= scores.max() - KNEE_TOLERANCE * abs(scores.max())][0]
    return float(min(np.exp(np.log(top).mean()), 2 * knee)), float(scores.max())


def _bounds(merges: Merges, fewest: int, most: int) -> tuple[int, int]:
    fewest = min(fewest, len(merges))
    return fewest, min(max(most, fewest), len(merges))


def cut(merges: Merges, count: int) -> Labels:
    from scipy.cluster.hierarchy import fcluster

    labels: Labels = fcluster(merges, count, "maxclust").astype(np.intp) - 1
    return labels


def _link_scores(merges: Merges, links: Any) -> NDArray[np.float64]:
    """For 1, 2, … groups: the share of links inside groups + RESOLUTION × the groups' entropy."""
    size = len(merges) + 1
    rows = links.toarray() / links.sum()
    members = [[each] for each in range(size)]
    row_of = list(range(size))
    shares = rows.sum(axis=1).tolist()
    gains = []
    for left, right in merges[:, :2].astype(int).tolist():
        a, b = shares[left], shares[right]
        lost_entropy = a * np.log((a + b) / a) + b * np.log((a + b) / b)
        gains.append(2 * rows[row_of[left], members[right]].sum() - RESOLUTION * lost_entropy)
        rows[row_of[left]] += rows[row_of[right]]
        row_of.append(row_of[left])
        members.append(members[left] + members[right])
        members[left] = members[right] = []
        shares.append(a + b)
    return np.cumsum(gains)[::-1]


def _silhouette(vectors: Vectors, labels: Labels) -> float:
    """By cosine distance, whose mean over a group needs only the group's mean vector."""
    from scipy.sparse import csr_matrix

    rows = np.arange(len(labels))
    sizes = np.bincount(labels)
    sums = csr_matrix((np.ones(len(rows), dtype=np.float32), (labels, rows))) @ vectors
    distances = 1 - vectors @ (sums / sizes[:, None].astype(np.float32)).T
    own = sizes[labels]
    inside = distances[rows, labels] * own / np.maximum(own - 1, 1)
    distances[rows, labels] = 2
    outside = distances.min(axis=1)
    widths = (outside - inside) / np.maximum(np.maximum(inside, outside), 1e-6)
    return float(np.where(own > 1, widths, 0).mean())
