"""The little geometry that clustering and growing a tree share."""

import base64
from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from distill.models.encoders import Vectors

Key = TypeVar("Key")
Labels = NDArray[np.intp]
ROWS_AT_ONCE = 8192


def unit(vectors: NDArray[Any]) -> Vectors:
    """Rows of length one. A row of length zero stays so."""
    lengths = np.linalg.norm(vectors, axis=-1, keepdims=True)
    scaled: Vectors = np.where(lengths > 1e-5, vectors / np.maximum(lengths, 1e-5), 0)
    return scaled.astype(np.float32, copy=False)


def fetched(
    groups: Sequence[Sequence[Key]], embed: Callable[[Sequence[Key]], Vectors]
) -> Iterator[Vectors]:
    """The vectors of each group of keys, a few groups at a time, so that memory stays bounded.

    Each look-up passes over the whole ledger, so one for each group would take quadratic time.
    """
    keys, ends = list[Key](), []
    for number, group in enumerate(groups, 1):
        keys += group
        ends.append(len(keys))
        if len(keys) >= ROWS_AT_ONCE or number == len(groups):
            yield from np.split(embed(keys), ends[:-1])
            keys, ends = [], []


def directions(vectors: Vectors, labels: Labels) -> Vectors:
    """The direction of each group, in the order of their labels."""
    return unit(np.stack([vectors[labels == label].sum(axis=0) for label in np.unique(labels)]))


def nearest(vectors: Vectors, targets: Vectors, origin: Vectors | float = 0.0) -> Labels:
    """For each vector, the row of the target that it points at most, as seen from the origin."""
    blocks = (vectors[at : at + ROWS_AT_ONCE] for at in range(0, len(vectors), ROWS_AT_ONCE))
    return np.concatenate([((block - origin) @ targets.T).argmax(axis=1) for block in blocks])


def renumbered(labels: Labels) -> Labels:
    """The same groups, numbered from zero without gaps."""
    return np.unique(labels, return_inverse=True)[1]


def packed(vector: Vectors) -> str:
    return base64.b64encode(vector.astype("<f2").tobytes()).decode()


def unpacked(text: str) -> Vectors:
    return np.frombuffer(base64.b64decode(text), dtype="<f2").astype(np.float32)


SEED = 0
