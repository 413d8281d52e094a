"""Which members of a shared topic are really about it. Clustering finds a place for any text."""

from collections.abc import Callable, Sequence

from distill.models.encoders import Vectors
from distill.steps.topics.vectors import unit

MIN_COSINE = 0.4
"""With the mean of the other members. Unrelated sentences have about 0.1 with each other."""


class Fitting:
    def __init__(self, embed: Callable[[Sequence[str]], Vectors]) -> None:
        self._embed = embed
        self._known: dict[tuple[str, ...], list[str]] = {}

    def __call__(self, members: Sequence[str]) -> list[str]:
        """The keys of those that fit."""
        if len(members) < 2:
            return list(members)
        if (keys := tuple(members)) not in self._known:
            vectors = self._embed(keys)
            cosines = (vectors * unit(vectors.sum(axis=0) - vectors)).sum(axis=1)
            self._known[keys] = [k for k, c in zip(keys, cosines, strict=True) if c >= MIN_COSINE]
        return self._known[keys]
