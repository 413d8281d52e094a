"""Following the entity graph and the topic trees."""

from collections.abc import Callable, Sequence

from distill.memory import Memory


def related(memories: Sequence[Memory], start: str, depth: int = 1) -> list[Memory]:
    """What is linked to an entity, given by name, alias or id, or to any memory, given by id.

    `memories` are all of one user's active ones. The nearest come first.
    """
    raise NotImplementedError


def children(memories: Sequence[Memory], topic: Memory) -> list[Memory]:
    """A topic's sub-topics or, at level 1, its passages. `memories` are those of its owner."""
    raise NotImplementedError


def walk(memories: Sequence[Memory], relevance: Callable[[Memory], float], k: int) -> list[Memory]:
    """From the root down to the leaves, through the `k` most relevant nodes of each level."""
    raise NotImplementedError
