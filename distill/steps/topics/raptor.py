"""The clustering of the RAPTOR paper (Sarthi et al., 2024), seeded and safe on small input.

UMAP and a Gaussian mixture find broad groups; the two are then run again inside each of them.
"""

import warnings
from collections.abc import Sequence

import numpy as np

from distill.models.encoders import Vectors
from distill.steps.topics.vectors import SEED, Labels, renumbered

DIMENSIONS = 10
LOCAL_NEIGHBOURS = 10
MAX_COMPONENTS = 50


def cluster_as_raptor(vectors: Vectors, texts: Sequence[str], fewest: int, most: int) -> Labels:
    """The mixtures choose their own size by BIC, so only the first pass heeds the bounds."""
    distinct, copy_of = np.unique(vectors, axis=0, return_inverse=True)
    broad = _mixture_labels(distinct, int((len(distinct) - 1) ** 0.5), fewest, most)
    labels = np.zeros(len(distinct), dtype=np.intp)
    for group in np.unique(broad):
        rows = np.flatnonzero(broad == group)
        share = most * len(rows) // len(distinct)
        labels[rows] = group * MAX_COMPONENTS + _mixture_labels(
            distinct[rows], LOCAL_NEIGHBOURS, 1, share
        )
    return renumbered(labels[copy_of.ravel()])


def _mixture_labels(vectors: Vectors, neighbours: int, fewest: int, most: int) -> Labels:
    sizes = range(min(fewest, MAX_COMPONENTS - 1), min(most + 1, MAX_COMPONENTS, len(vectors)))
    if len(vectors) <= DIMENSIONS + 1 or not sizes or most < 2:
        return np.zeros(len(vectors), dtype=np.intp)
    from sklearn.mixture import GaussianMixture
    from umap import UMAP

    reducer = UMAP(
        n_neighbors=neighbours,
        n_components=DIMENSIONS,
        metric="cosine",
        random_state=SEED,
        compatibility_layout=True,
    )
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # of the seed, and of mixtures that do not converge
        points = reducer.fit_transform(vectors).astype(np.float64)
        mixtures = (GaussianMixture(size, random_state=SEED).fit(points) for size in sizes)
        labels: Labels = min(mixtures, key=lambda each: each.bic(points)).predict(points)
    return labels
