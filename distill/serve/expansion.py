"""What lies behind a memory."""

import numpy as np

from distill.memory import Memory
from distill.serve import relations
from distill.serve.query import Filter
from distill.serve.search.ranking import for_agents
from distill.serve.storage.collection import Collection, Mask
from distill.serve.storage.release import Release

TURNS_AROUND = 3


def expand(release: Release, memory_id: str, user: str | None, only: Filter) -> list[Memory]:
    for owner in dict.fromkeys((user, None)):
        collection = release.collection(owner)
        if collection and (row := collection.row_of(memory_id)) is not None:
            allowed = only.mask(collection)
            found = _behind(collection, allowed, row) if allowed[row] else []
            return [for_agents(each) for each in found]
    return []


def _behind(collection: Collection, allowed: Mask, row: int) -> list[Memory]:
    memory, passages = collection.memory(row), allowed & collection.of_kind("passage")
    if memory.kind == "topic":
        topics = allowed & collection.of_kind("topic")
        among = topics | (passages & _cited(collection, row))
        return relations.children(collection.memories(among), memory)
    if memory.kind in ("entity", "community"):
        distilled = collection.memories(allowed & ~passages)
        return relations.related(distilled, memory.id) + collection.memories(
            passages & _cited(collection, row)
        )
    conversation = collection.rows["conversation"]
    if memory.kind == "conversation":
        return collection.memories(passages & (conversation == conversation[row]))
    if memory.kind == "passage":
        near = abs(np.arange(len(collection)) - row) <= TURNS_AROUND
        return collection.memories(passages & near & (conversation == conversation[row]))
    named = map(
        collection.row_of, [*memory.data.get("parts", ()), *memory.data.get("premises", ())]
    )
    linked = [collection.memory(each) for each in named if each is not None and allowed[each]]
    return linked + collection.memories(passages & _cited(collection, row))


def _cited(collection: Collection, row: int) -> Mask:
    citing, cited = collection.block.citations
    found = np.zeros(len(collection), dtype=np.bool_)
    found[cited[citing == row]] = True
    return found
