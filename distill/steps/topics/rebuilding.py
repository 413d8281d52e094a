"""The local rebuild that follows drift.

Clustering a few topics on their own gives worse groups than they were. So a wide region around
them is clustered, and only those of its groups that mend the most are adopted. The rest of the
region keeps its members and its summaries.
"""

from collections import Counter
from collections.abc import Callable, Sequence

from distill.steps.topics.clustering import MAX_EXACT
from distill.steps.topics.level import Level, heirs_of, is_outdated_by
from distill.steps.topics.partition import partition
from distill.steps.topics.tree import Topic

GOOD_FIT = 0.25
"""A topic is left as it is if it differs from its fresh group by no more than this share."""


def rebuild(
    level: Level, drifted: Sequence[Topic], is_affordable: Callable[[list[Topic]], bool]
) -> int:
    """Mend the region of the first topic, and return how many groups were adopted.

    `is_affordable` says whether these topics can be summarised too.
    """
    region = level.around(drifted[0], MAX_EXACT)
    home = {key: topic for topic in region for key in topic.members}
    keys = list(home)
    points = level.points(keys)
    row_of = {key: row for row, key in enumerate(keys)}
    groups = [[keys[row] for row in rows] for rows in partition(points, level.cluster, level.limit)]
    heirs = heirs_of(groups, home)
    bound_for = {key: heirs.get(number) for number, group in enumerate(groups) for key in group}
    unsettled = set(drifted)
    misfits = {
        number: len(set(group) ^ set(heirs[number].members if number in heirs else ()))
        for number, group in enumerate(groups)
        if Counter(home[key] for key in group).most_common(1)[0][0] in unsettled
    }
    adopted, unmended = 0, set[Topic]()
    for number in sorted(misfits, key=lambda each: -misfits[each]):
        group = groups[number]
        if misfits[number] <= GOOD_FIT * len(group):
            continue
        heir = heirs.get(number) or level.new_topic(group[0])
        moves = {key: bound_for[key] or heir for key in heir.members} | dict.fromkeys(group, heir)
        changed = _members_after({k: t for k, t in moves.items() if t is not home[k]}, home)
        due = [topic for topic, members in changed.items() if is_outdated_by(topic, members)]
        if not is_affordable(due):
            unmended.update(home[key] for key in group)
            continue
        for topic, members in changed.items():
            level.settle(topic, members, points.vectors[[row_of[key] for key in members]])
        home |= moves
        adopted += 1
    for topic in unsettled.intersection(region) - unmended:
        topic.settled_centre, topic.settled_size = topic.centre, len(topic.members)
    return adopted


def _members_after(moves: dict[str, Topic], home: dict[str, Topic]) -> dict[Topic, list[str]]:
    touched = dict.fromkeys([*moves.values(), *(home[key] for key in moves)])
    members = {topic: [key for key in topic.members if key not in moves] for topic in touched}
    for key, topic in moves.items():
        members[topic].append(key)
    return members
