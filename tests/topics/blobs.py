"""Vectors whose groups are known."""

import numpy as np

from distill.steps.topics.vectors import unit


def blobs(groups, size, seed=0, spread=0.7):
    """Unit vectors, one of each group in turn, and their labels."""
    rng = np.random.default_rng(seed)
    centres, labels = unit(rng.standard_normal((groups, 48))), np.tile(np.arange(groups), size)
    return unit(centres[labels] + spread * unit(rng.standard_normal((len(labels), 48)))), labels
