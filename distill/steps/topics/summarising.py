"""Summarising the changed paths of a tree, from the leaves up."""

from collections.abc import Callable, Sequence
from typing import Any

from distill.hashing import fingerprint
from distill.memory import Memory
from distill.steps.summaries.checks import Checked
from distill.steps.topics.growth import Plan
from distill.steps.topics.tree import Topic, Tree

Writer = Callable[[Sequence[Topic]], list[Checked]]
"""Summarises topics of one level, whose children have their summaries."""


def summarise_changes(tree: Tree, plan: Plan, write: Writer, writer_recipe: str) -> int:
    """Give each shown topic a current summary, and return how many were made."""
    by_id = {topic.id: topic for topic in tree}
    made = 0
    for level in tree.levels:
        bases = {}
        for topic in level:
            children = [by_id[each] for each in topic.members] if topic.level > 1 else []
            if children or plan.is_shown(topic):
                is_root = len(level) == 1
                parts = [
                    (child.id, child.summary and child.summary.model_dump()) for child in children
                ]
                bases[topic] = fingerprint(writer_recipe, is_root, parts)
        due = [t for t, basis in bases.items() if t.summary is None or t.basis != basis]
        for topic, checked in zip(due, write(due), strict=True):
            topic.summary, topic.unread = checked.summary, 0
            topic.basis = "" if checked.provisional else bases[topic]
        made += len(due)
    return made


def shape_of(topic: Topic, size: int) -> dict[str, Any]:
    """What the `data` of every topic holds."""
    assert topic.summary is not None
    children = topic.members if topic.level > 1 else []
    data = {"title": topic.summary.title, "level": topic.level, "size": size, "children": children}
    return data | ({"drift": round(topic.drift, 3)} if topic.level == 1 else {})


def root_first(memories: list[Memory]) -> list[Memory]:
    return sorted(memories, key=lambda each: (-each.data["level"], -each.data["size"], each.id))
