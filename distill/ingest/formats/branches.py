"""Exports keep edits and regenerations as a tree, of which one branch is the conversation."""

from collections.abc import Mapping

from distill.records.rejects import Unreadable


def path_to(leaf: str, parents: Mapping[str, str]) -> list[str]:
    """The ids from the root to the leaf. A parent that is not in the tree ends the path."""
    path = []
    while leaf in parents:
        path.append(leaf)
        leaf = parents[leaf]
        if len(path) > len(parents):
            raise Unreadable("bad_message")
    return path[::-1]
