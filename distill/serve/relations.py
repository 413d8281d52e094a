"""Following the entity graph and the topic trees."""

import re
from collections.abc import Callable, Sequence

from distill.memory import Memory

FACTS = ("card", "event", "preference", "insight")

_WORD = re.compile(r"\w+")
_DETERMINER = re.compile(r"^(?:my|our|the user's|the) ")
_OWNER = re.compile(r"^.{1,60}?'s ")


def related(memories: Sequence[Memory], start: str, depth: int = 1) -> list[Memory]:
    """What is linked to an entity, given by name, alias or id, or to any memory, given by id.

    `memories` are all of one user's active ones. The nearest come first: an entity that was asked
    for by name, then at each step the entities, the facts about them and their communities.
    """
    graph = _Graph(memories)
    frontier = [graph.by_id[start]] if start in graph.by_id else named(graph.entities, start)
    found = {memory.id: memory for memory in frontier}
    while frontier and depth > 0:
        linked = {each.id: each for memory in frontier for each in graph.linked_to(memory)}
        new = [each for each in linked.values() if each.id not in found]
        found |= {each.id: each for each in new}
        frontier, depth = [each for each in new if each.kind == "entity"], depth - 1
    return [memory for memory in found.values() if memory.id != start]


def named(entities: Sequence[Memory], name: str) -> list[Memory]:
    """The entities of that name or alias or, if there are none, those with one that holds it."""
    wanted = _words(_DETERMINER.sub("", name.casefold()))
    names = [(entity, _names(entity)) for entity in entities]
    exact = [entity for entity, own in names if wanted in own]
    return exact or [entity for entity, own in names if any(wanted in each for each in own)]


def children(memories: Sequence[Memory], topic: Memory) -> list[Memory]:
    """A topic's sub-topics or, at level 1, its passages. `memories` are those of its owner."""
    by_id = {memory.id: memory for memory in memories}
    return [by_id[each] for each in child_ids(topic) if each in by_id]


def roots(memories: Sequence[Memory]) -> list[Memory]:
    """The root topic or, where a filter has hidden it, the highest topics that are left."""
    topics = [memory for memory in memories if memory.kind == "topic"]
    below = {child for topic in topics for child in topic.data["children"]}
    return [topic for topic in topics if topic.id not in below]


def walk(memories: Sequence[Memory], relevance: Callable[[Memory], float], k: int) -> list[Memory]:
    """From the root down to the leaves, through the `k` most relevant nodes of each level.

    A summary leaves most things out, so a topic is as relevant as the best node under it.
    """
    by_id = {memory.id: memory for memory in memories}
    best: dict[str, float] = {}

    def below(node: Memory) -> list[Memory]:
        return [by_id[each] for each in child_ids(node) if each in by_id]

    def promise(node: Memory) -> float:
        if node.id not in best:
            best[node.id] = max([relevance(node), *map(promise, below(node))])
        return best[node.id]

    path: dict[str, Memory] = {}
    level = roots(memories)
    while level:
        chosen = sorted(level, key=promise, reverse=True)[:k]
        path |= {node.id: node for node in chosen}
        level = list({n.id: n for node in chosen for n in below(node) if n.id not in path}.values())
    return list(path.values())


class _Graph:
    def __init__(self, memories: Sequence[Memory]) -> None:
        self.by_id = {memory.id: memory for memory in memories}
        self.entities = [memory for memory in memories if memory.kind == "entity"]
        self._facts = [memory for memory in memories if memory.kind in FACTS]
        self._communities = [memory for memory in memories if memory.kind == "community"]

    def linked_to(self, memory: Memory) -> list[Memory]:
        if memory.kind == "community":
            return self._among(memory.data["members"])
        if memory.kind != "entity":
            return [entity for entity in self.entities if _is_about(memory, entity)]
        return [
            *self._among([relation["target"] for relation in memory.data["relations"]]),
            *(fact for fact in self._facts if _is_about(fact, memory)),
            *(each for each in self._communities if memory.id in each.data["members"]),
        ]

    def _among(self, ids: Sequence[str]) -> list[Memory]:
        return [self.by_id[each] for each in ids if each in self.by_id]


def _is_about(memory: Memory, entity: Memory) -> bool:
    """Whether it names the entity, or quotes words in which an alias was found to mean it."""
    name = entity.data["name"]
    if name in memory.text and re.search(rf"(?<!\w){re.escape(name)}(?!\w)", memory.text):
        return True
    return any(
        own.quote and its.quote and (own.quote in its.quote or its.quote in own.quote)
        for own in memory.sources
        for its in entity.sources
        if own.message_id == its.message_id and own.conversation_id == its.conversation_id
    )


def child_ids(node: Memory) -> list[str]:
    ids: list[str] = node.data.get("children") or node.data.get("passages", [])
    return ids if node.kind == "topic" else []


def _names(entity: Memory) -> list[str]:
    """Each also without its owner, so that "my dentist" finds "Ana's dentist"."""
    names = [each.casefold() for each in (entity.data["name"], *entity.data["aliases"])]
    return [_words(start.sub("", each)) for each in names for start in (_DETERMINER, _OWNER)]


def _words(text: str) -> str:
    """Padded, so that one such string is inside another only as whole words."""
    return f" {' '.join(_WORD.findall(text))} "
