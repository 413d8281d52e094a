"""Groups that are natural and also fit a limit, whatever the clusterer makes of the input."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from distill.models.encoders import Vectors
from distill.steps.topics.clustering import Clusterer
from distill.steps.topics.vectors import Labels

SMALLEST_MEAN_GROUP = 3
MAX_ATTEMPTS = 3


@dataclass(frozen=True)
class Points:
    vectors: Vectors
    texts: Sequence[str]
    """Empty if there are none."""
    weights: Labels

    def at(self, rows: Labels) -> "Points":
        texts = [self.texts[row] for row in rows] if self.texts else []
        return Points(self.vectors[rows], texts, self.weights[rows])


def partition(
    points: Points, cluster: Clusterer, limit: int, fewest: int = 1, most: int = 0
) -> list[Labels]:
    """The rows of each group, in the order of their first rows. None weighs over the limit.

    `most`, if it is given, holds for the natural groups, before those over the limit are divided.
    """
    most = most or len(points.weights) // SMALLEST_MEAN_GROUP
    groups = _split(points, cluster, limit, fewest, most, MAX_ATTEMPTS)
    return sorted(groups, key=lambda rows: int(rows[0]))


def _split(
    points: Points, cluster: Clusterer, limit: int, fewest: int, most: int, attempts: int
) -> list[Labels]:
    labels = cluster(points.vectors, points.texts, fewest, max(fewest, most))
    groups = []
    for label in np.unique(labels):
        rows = np.flatnonzero(labels == label)
        needed = math.ceil(points.weights[rows].sum() / limit)
        if needed < 2 or len(rows) < 2:
            groups.append(rows)
        elif attempts > 1 and (len(rows) < len(labels) or fewest < needed):
            most = min(2 * needed, len(rows) // 2)
            parts = _split(points.at(rows), cluster, limit, needed, most, attempts - 1)
            groups += [rows[part] for part in parts]
        else:
            groups += [rows[part] for part in _sliced(points.at(rows), limit)]
    return groups


def _sliced(points: Points, limit: int) -> list[Labels]:
    """For what will not come apart: line it up along its widest spread, and cut it evenly."""
    centred = points.vectors - points.vectors.mean(axis=0)
    outermost = centred[np.linalg.norm(centred, axis=1).argmax()]
    total = int(points.weights.sum())
    even = total / math.ceil(total / limit)
    slices: list[list[int]] = [[]]
    weight = 0
    for row in np.argsort((centred @ outermost).round(4), kind="stable").tolist():
        if slices[-1] and (weight >= even or weight + points.weights[row] > limit):
            slices.append([])
            weight = 0
        slices[-1].append(row)
        weight += points.weights[row]
    return [np.sort(np.array(rows, dtype=np.intp)) for rows in slices]
