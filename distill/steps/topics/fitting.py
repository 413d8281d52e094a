"""Which members of a shared topic are really about it. Clustering finds a place for any text."""

from collections.abc import Callable, Sequence

from distill.models.encoders import Vectors
from distill.steps.topics.standing import Standing
from distill.steps.topics.tree import Topic
from distill.steps.topics.vectors import unit

MIN_COSINE = 0.4
"""With the mean of the other members. Unrelated sentences have about 0.1 with each other."""


class Fitting:
    """While a large topic has only grown a little, its new members alone are judged."""

    def __init__(self, embed: Callable[[Sequence[str]], Vectors], standing: Standing) -> None:
        self._embed, self._standing = embed, standing
        self._known: dict[str, tuple[list[str], list[str]]] = {}

    def __call__(self, topic: Topic) -> list[str]:
        """The keys of those that fit."""
        if len(topic.members) < 2:
            return list(topic.members)
        if topic.id not in self._known or self._known[topic.id][0] != topic.members:
            misfits = set(self._misfits(topic))
            fitting = [key for key in topic.members if key not in misfits]
            self._known[topic.id] = list(topic.members), fitting
        return self._known[topic.id][1]

    def _misfits(self, topic: Topic) -> list[str]:
        members = topic.members
        earlier = self._standing.recall(topic, "misfits", members)
        misfits, new = (earlier.value, members[earlier.seen :]) if earlier else ([], members)
        if new:
            vectors = self._embed(new)
            total = topic.centre * len(members) if earlier else vectors.sum(axis=0)
            cosines = (vectors * unit(total - vectors)).sum(axis=1)
            misfits = misfits + [k for k, c in zip(new, cosines, strict=True) if c < MIN_COSINE]
        self._standing.keep(topic, "misfits", members, misfits, earlier)
        return list(misfits)
