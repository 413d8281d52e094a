"""Exports keep edits and regenerations as a tree, of which one branch is the conversation."""

from collections.abc import Callable, Mapping
from datetime import datetime

from distill.records.rejects import Unreadable
from distill.times import EARLIEST


def path_to(leaf: str, parents: Mapping[str, str]) -> list[str]:
    """The ids from the root to the leaf. A parent that is not in the tree ends the path."""
    path = []
    while leaf in parents:
        path.append(leaf)
        leaf = parents[leaf]
        if len(path) > len(parents):
            raise Unreadable("bad_message")
    return path[::-1]


def newest_leaf(parents: Mapping[str, str], time_of: Callable[[str], datetime | None]) -> str:
    """Of equally new ones, the last."""
    inner = set(parents.values())
    leaves = [key for key in parents if key not in inner]
    return max(reversed(leaves), key=lambda key: time_of(key) or EARLIEST, default="")
