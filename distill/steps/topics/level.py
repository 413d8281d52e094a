"""One level of a tree: how members leave it, join it and are grouped again."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import count

import numpy as np

from distill.memory import memory_id
from distill.models.encoders import Vectors
from distill.steps.topics.clustering import Clusterer
from distill.steps.topics.partition import Points, partition
from distill.steps.topics.tree import Topic
from distill.steps.topics.vectors import ROWS_AT_ONCE, fetched, nearest, unit

OUTDATING_SHARE = 0.5
VISITING_MARGIN = 0.05
"""A leaf also belongs to its second topic if that is within this cosine of its own."""
VISITING_FLOOR = 0.25
VISITING_ROOM = 0.8
"""Visitors fill no more of a topic's limit than this, so that it has room to grow."""


@dataclass
class Level:
    """Members are leaves at level 1, and the topics of the level below above that."""

    number: int
    user: str | None
    topics: list[Topic]
    weights: Mapping[str, int]
    """Of every member that the level is to hold, oldest first."""
    limit: int
    points: Callable[[Sequence[str]], Points]
    cluster: Clusterer
    ended: set[str] = field(default_factory=set)
    """The ids of topics that lost all members to others, which no new topic may take."""

    def weight_of(self, topic: Topic) -> int:
        return sum(self.weights[key] for key in topic.members + topic.visitors)

    def newcomers(self) -> list[str]:
        placed = {key for topic in self.topics for key in topic.members}
        return [key for key in self.weights if key not in placed]

    def drop_departed(self) -> list[Topic]:
        """Remove the members that no longer exist, and return the topics that had to shrink."""
        shrunk = []
        for topic in self.topics:
            members = [key for key in topic.members if key in self.weights]
            visitors = [key for key in topic.visitors if key in self.weights]
            if (members, visitors) != (topic.members, topic.visitors):
                topic.members, topic.visitors, topic.summary = members, visitors, None
                shrunk.append(topic)
        self.topics = [topic for topic in self.topics if topic.members]
        return [topic for topic in shrunk if topic.members]

    def recentre(self, topics: Sequence[Topic]) -> None:
        groups = fetched([each.members for each in topics], lambda keys: self.points(keys).vectors)
        for topic, vectors in zip(topics, groups, strict=True):
            topic.centre = vectors.mean(axis=0)

    def join(self, keys: Sequence[str]) -> None:
        """Put each new member in the nearest topic."""
        for start in range(0, len(keys), ROWS_AT_ONCE):
            block = keys[start : start + ROWS_AT_ONCE]
            vectors = self.points(block).vectors
            origin, targets = self._bearings()
            rows = nearest(vectors, targets, origin)
            for key, vector, row in zip(block, vectors, rows, strict=True):
                topic = self.topics[row]
                topic.members.append(key)
                topic.centre = topic.centre + (vector - topic.centre) / len(topic.members)
                topic.unread += 1

    def regroup(
        self, topics: Sequence[Topic], keys: Sequence[str] = (), fewest: int = 1, most: int = 0
    ) -> None:
        """Cluster these topics' members again, with these new ones.

        Each old topic hands its id to the group that has most of its members.
        """
        old = {key: topic for topic in topics for key in topic.members}
        keys = [*old, *keys]
        points = self.points(keys)
        groups = partition(points, self.cluster, self.limit, fewest, most)
        members = [[keys[row] for row in rows] for rows in groups]
        heirs = heirs_of(members, old)
        ended = set(topics).difference(heirs.values())
        for number, rows in enumerate(groups):
            topic = heirs.get(number) or self.new_topic(members[number][0])
            self.settle(topic, members[number], points.vectors[rows])
        self.topics = [topic for topic in self.topics if topic not in ended]

    def settle(self, topic: Topic, members: list[str], vectors: Vectors) -> None:
        """Give a topic, new or old, these members. With none it ends."""
        if not members:
            topic.members = []
            self.topics.remove(topic)
            self.ended.add(topic.id)
            return
        if topic not in self.topics:
            self.topics.append(topic)
        if is_outdated_by(topic, members):
            topic.summary = None
        now = set(members)
        topic.unread += len(now.symmetric_difference(topic.members))
        topic.members, topic.visitors = members, [key for key in topic.visitors if key not in now]
        topic.centre = topic.settled_centre = vectors.mean(axis=0)
        topic.settled_size = len(members)
        if self.weight_of(topic) > self.limit and topic.visitors:
            topic.visitors, topic.summary = [], None

    def around(self, topic: Topic, most: int) -> list[Topic]:
        """The topic and those most like it, as far as they hold no more than `most` members."""
        _, targets = self._bearings()
        order = np.argsort(-(targets @ targets[self.topics.index(topic)]), kind="stable")
        others = [self.topics[row] for row in order if self.topics[row] is not topic]
        sizes = np.cumsum([len(each.members) for each in others]) + len(topic.members)
        return [topic, *others[: int((sizes <= most).sum())]]

    def invite(self, keys: Sequence[str]) -> None:
        """Let each of these members visit a second topic, if it is about both."""
        if len(self.topics) < 2:
            return
        origin, targets = self._bearings()
        home = {key: row for row, topic in enumerate(self.topics) for key in topic.members}
        loads = [self.weight_of(topic) for topic in self.topics]
        for start in range(0, len(keys), ROWS_AT_ONCE):
            block = keys[start : start + ROWS_AT_ONCE]
            likeness = unit(self.points(block).vectors - origin) @ targets.T
            for key, row in zip(block, likeness, strict=True):
                needed = max(row[home[key]] - VISITING_MARGIN, VISITING_FLOOR)
                row[home[key]] = -1
                second = int(row.argmax())
                has_room = loads[second] + self.weights[key] <= VISITING_ROOM * self.limit
                if row[second] >= needed and has_room:
                    self.topics[second].visitors.append(key)
                    self.topics[second].unread += 1
                    loads[second] += self.weights[key]

    def new_topic(self, first_member: str) -> Topic:
        """Its id rests on a member, so that a fresh build of the same logs has many of the ids."""
        taken = self.ended | {topic.id for topic in self.topics}
        ids = (memory_id("topic", self.user, self.number, first_member, n) for n in count())
        return Topic(next(each for each in ids if each not in taken), self.number)

    def _bearings(self) -> tuple[Vectors, Vectors]:
        """The mean of all members, and each topic's direction from there."""
        centres = np.stack([topic.centre for topic in self.topics])
        sizes = np.array([len(topic.members) for topic in self.topics], dtype=np.float32)
        origin = sizes @ centres / sizes.sum()
        return origin, unit(centres - origin)


def heirs_of(groups: Sequence[Sequence[str]], old: Mapping[str, Topic]) -> dict[int, Topic]:
    """By the number of a group, the old topic whose id it takes."""
    overlaps = Counter(
        (number, old[key]) for number, keys in enumerate(groups) for key in keys if key in old
    )
    heirs: dict[int, Topic] = {}
    used: set[Topic] = set()
    for (number, topic), _ in overlaps.most_common():
        if number not in heirs and topic not in used:
            heirs[number] = topic
            used.add(topic)
    return heirs


def is_outdated_by(topic: Topic, members: Sequence[str]) -> bool:
    """Whether its summary could not wait if these were its members."""
    before, now = set(topic.members), set(members)
    has_lost_evidence = not (before - now).isdisjoint(topic.cited)
    return has_lost_evidence or topic.unread + len(before ^ now) > OUTDATING_SHARE * len(now)
