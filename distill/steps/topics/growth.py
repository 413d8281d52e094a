"""Bringing a tree up to date with its leaves. A first build is the growth of an empty tree.

What has to be done is always done: placing new leaves, splitting what overflows, and withdrawing
a summary whose text is gone. What can wait is done most urgent first, and only as much of it as is
in proportion to what is new, so that a night's cost follows the night's logs.
"""

import math
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from distill.config.topics import TopicSettings
from distill.hashing import fingerprint
from distill.models.encoders import Vectors
from distill.steps.topics.clustering import clusterer
from distill.steps.topics.level import Level
from distill.steps.topics.partition import Points
from distill.steps.topics.rebuilding import rebuild
from distill.steps.topics.tree import Leaf, Topic, Tree
from distill.steps.topics.vectors import unit

EFFORT = 8
"""With 1% of the leaves new, work that can wait stops once 8% of the topics need summarising."""
CHANGES_A_REGION = 400
"""One region may be rebuilt for every so many leaves that came or went."""
REBUILD_SHARE = 0.5
"""If so much of a tree is new at once, all of it is clustered again."""
MAX_CLUSTERED_AT_ONCE = 100_000
REGROUP_GROWTH = 1.1
"""A topic that has grown by this factor is checked as if it had drifted."""


@dataclass(frozen=True)
class Plan:
    """What kind of tree to grow."""

    user: str | None
    settings: TopicSettings
    limit: int
    """The most that the leaves of one topic may weigh."""
    embed: Callable[[Sequence[Leaf]], Vectors]
    encoder: str
    overlap: bool = False
    """Whether a leaf may belong to two topics."""
    is_shown: Callable[[Topic], bool] = lambda topic: True
    """A lowest topic that is not shown goes on growing, but has no summary and no parent."""

    @property
    def recipe(self) -> str:
        shape = self.settings.clustering, self.settings.max_children, self.limit
        return fingerprint(self.encoder, shape)


def grow(tree: Tree, leaves: Sequence[Leaf], plan: Plan) -> Counter[str]:
    """Change the tree in place, and count what was done. Topics left with no summary need one."""
    level = _lowest_level(tree, leaves, plan)
    before = sum(len(topic.members) for topic in level.topics)
    shrunk = level.drop_departed()
    newcomers = level.newcomers()
    departed = before - (len(leaves) - len(newcomers))
    change = (len(newcomers) + departed) / max(len(leaves), 1)
    done: Counter[str] = Counter()
    if not leaves:
        tree.levels = []
        return done
    if tree.recipe != plan.recipe or change >= REBUILD_SHARE or not level.topics:
        _build_afresh(level)
        for topic in tree:  # rebuilding is as good a time as any, and the encoder may differ
            topic.visitors, topic.summary = [], None
        if plan.overlap:
            level.invite([leaf.key for leaf in leaves])
        _grow_upper_levels(tree, level, plan, afresh=True)
    else:
        level.recentre(shrunk)
        level.join(newcomers)
        done["split"] = _split_overgrown(level)
        if plan.overlap:
            level.invite(newcomers)
        if change:
            done += _catch_up(tree, level, plan, change)
        _grow_upper_levels(tree, level, plan, afresh=False)
    tree.recipe = plan.recipe
    return +done


def keep_as_one_topic(tree: Tree, leaves: Sequence[Leaf], plan: Plan) -> None:
    """For a tiny history, which is not worth embedding. It is clustered once it outgrows this."""
    level = _lowest_level(tree, leaves, plan)
    ids = [topic.id for topic in level.topics] or [level.new_topic(leaves[0].key).id]
    tree.levels, tree.recipe = [[Topic(ids[0], 1, [leaf.key for leaf in leaves])]], ""


def _lowest_level(tree: Tree, leaves: Sequence[Leaf], plan: Plan) -> Level:
    by_key = {leaf.key: leaf for leaf in leaves}

    def points(keys: Sequence[str]) -> Points:
        chosen = [by_key[key] for key in keys]
        weights = np.array([leaf.weight for leaf in chosen])
        return Points(plan.embed(chosen), [leaf.text for leaf in chosen], weights)

    weights = {leaf.key: leaf.weight for leaf in leaves}
    topics = list(tree.levels[0]) if tree.levels else []
    cluster = clusterer(plan.settings.clustering)
    return Level(1, plan.user, topics, weights, plan.limit, points, cluster)


def _build_afresh(level: Level) -> None:
    """Cluster an even sample, and let the rest join it, so that memory stays bounded."""
    keys = list(level.weights)
    sample = keys[:: math.ceil(len(keys) / MAX_CLUSTERED_AT_ONCE)]
    chosen = set(sample)
    for topic in level.topics:
        topic.members, topic.visitors = [key for key in topic.members if key in chosen], []
    placed = {key for topic in level.topics for key in topic.members}
    level.regroup(level.topics, [key for key in sample if key not in placed])
    level.join(level.newcomers())
    _split_overgrown(level)


def _split_overgrown(level: Level) -> int:
    overgrown = [t for t in level.topics if level.weight_of(t) > level.limit and len(t.members) > 1]
    for topic in overgrown:
        level.regroup([topic], fewest=2, most=3)
    return len(overgrown)


def _catch_up(tree: Tree, level: Level, plan: Plan, change: float) -> Counter[str]:
    """Regroup topics that have drifted, and withdraw summaries that have gone stale."""
    parents = {child: t.id for t in tree if t.level > 1 for child in t.members}
    settings = plan.settings
    allowance = EFFORT * change * sum(1 for _ in tree) if settings.stale_share else np.inf
    done: Counter[str] = Counter()

    def is_affordable(more: Sequence[Topic]) -> bool:
        due = [t for t in level.topics if t.summary is None and plan.is_shown(t)]
        paths = {each for topic in [*due, *more] for each in _path(topic.id, parents)}
        # A new topic changes a parent that is yet to be chosen, and may overfill it.
        unplaced = sum(topic.id not in parents for topic in [*due, *more])
        # One thing is always done, or a small tree would never afford anything.
        return not due or len(paths) + unplaced <= allowance

    def unsettledness(topic: Topic) -> float:
        growth = len(topic.members) / topic.settled_size - 1
        return max(topic.drift / settings.max_drift, growth / (REGROUP_GROWTH - 1))

    for _ in range(math.ceil(change * len(level.weights) / CHANGES_A_REGION)):
        drifted = [topic for topic in level.topics if unsettledness(topic) >= 1]
        if not drifted or not is_affordable([]):
            break
        drifted.sort(key=unsettledness, reverse=True)
        done["regrouped"] += rebuild(level, drifted, is_affordable)
        done["split"] += _split_overgrown(level)
    for topic in sorted(level.topics, key=lambda each: -each.unread / len(each.members)):
        if topic.summary and topic.unread >= max(1, settings.stale_share * len(topic.members)):
            if not is_affordable([topic]):
                break
            topic.summary = None
    return done


def _path(topic_id: str, parents: dict[str, str]) -> list[str]:
    path = [topic_id]
    while path[-1] in parents:
        path.append(parents[path[-1]])
    return path


def _grow_upper_levels(tree: Tree, lowest: Level, plan: Plan, afresh: bool) -> None:
    """Every level has fewer topics than the one below it, so this ends."""
    previous, tree.levels = tree.levels, [lowest.topics]
    below = [topic for topic in lowest.topics if plan.is_shown(topic)]
    while len(below) > 1:
        number = len(tree.levels) + 1
        topics = previous[number - 1] if number <= len(previous) else []
        level = _upper_level(number, topics, below, plan)
        level.drop_departed()
        if len(below) <= level.limit and (afresh or len(level.topics) in (0, len(below))):
            kept = level.topics[:1] or [level.new_topic(below[0].id)]
            level.topics, kept[0].members = kept, [topic.id for topic in below]
        elif afresh or len(level.topics) in (0, len(below)):
            level.regroup(level.topics, level.newcomers(), fewest=2)
        else:
            level.recentre(level.topics)
            level.join(level.newcomers())
            _split_overgrown(level)
        level.recentre(level.topics)
        tree.levels.append(level.topics)
        below = level.topics


def _upper_level(number: int, topics: list[Topic], below: list[Topic], plan: Plan) -> Level:
    centres = {topic.id: topic.centre for topic in below}

    def points(ids: Sequence[str]) -> Points:
        vectors = unit(np.stack([centres[each] for each in ids]))
        return Points(vectors, [], np.ones(len(ids), dtype=np.intp))

    cluster = clusterer(plan.settings.clustering)
    weights = dict.fromkeys(centres, 1)
    return Level(number, plan.user, topics, weights, plan.settings.max_children, points, cluster)
