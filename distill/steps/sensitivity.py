"""Sensitivity tiers, which a reader can exclude."""

from collections.abc import Sequence

from distill.memory import Memory


def tiers_of(text: str) -> list[str]:
    """The sensitive subjects that a text touches, such as "health" or "finance", sorted."""
    return []


def with_tiers(memories: Sequence[Memory]) -> list[Memory]:
    """One user's memories, with `data["sensitivity"]` on those that have any tier."""
    return list(memories)
