"""Which members of a shared topic are really about it. Clustering finds a place for any text."""

from collections.abc import Callable, Sequence

from distill.models.encoders import Vectors
from distill.steps.topics.standing import Standing
from distill.steps.topics.tree import Topic, Tree
from distill.steps.topics.vectors import fetched, unit

MIN_COSINE = 0.4
"""With the mean of the other members. Unrelated sentences have about 0.1 with each other."""


class Fitting:
    """While a topic has only grown a little, its new members alone are judged."""

    def __init__(
        self, tree: Tree, embed: Callable[[Sequence[str]], Vectors], standing: Standing
    ) -> None:
        self._tree, self._embed, self._standing = tree, embed, standing
        self._judged: dict[Topic, list[str]] = {}
        self._fitting: dict[Topic, list[str]] = {}

    def __call__(self, topic: Topic) -> list[str]:
        """The keys of those that fit."""
        if len(topic.members) < 2:
            return list(topic.members)
        if self._is_due(topic):  # with the others, since fetching vectors has a high fixed cost
            lowest = self._tree.levels[0] if self._tree.levels else []
            self._judge([each for each in dict.fromkeys([topic, *lowest]) if self._is_due(each)])
        return self._fitting[topic]

    def _is_due(self, topic: Topic) -> bool:
        return len(topic.members) > 1 and self._judged.get(topic) != topic.members

    def _judge(self, topics: Sequence[Topic]) -> None:
        recalled = [self._standing.recall(each, "misfits", each.members) for each in topics]
        unseen = [t.members[e.seen if e else 0 :] for t, e in zip(topics, recalled, strict=True)]
        rows = zip(topics, recalled, unseen, fetched(unseen, self._embed), strict=True)
        for topic, earlier, keys, vectors in rows:
            misfits = set(earlier.value if earlier else ())
            if keys:
                total = topic.centre * len(topic.members) if earlier else vectors.sum(axis=0)
                cosines = (vectors * unit(total - vectors)).sum(axis=1)
                misfits.update(k for k, c in zip(keys, cosines, strict=True) if c < MIN_COSINE)
            self._standing.keep(topic, "misfits", topic.members, sorted(misfits), earlier)
            self._judged[topic] = list(topic.members)
            self._fitting[topic] = [key for key in topic.members if key not in misfits]
