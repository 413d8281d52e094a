"""What was worked out for a shared topic, and stands until the topic has grown or changed.

A night adds a little to nearly every topic, and reading them all would cost what a first run does.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from distill.hashing import fingerprint
from distill.steps.topics.tree import Topic

MIN_MEMBERS = 20
"""A smaller topic is read whole at every change."""


class Result(NamedTuple):
    value: Any
    seen: int
    """How many inputs it has taken in."""
    basis: str
    """A hash of those."""
    begun_with: int
    """How many there were when all of them were last read."""


@dataclass(frozen=True)
class Standing:
    recipe: str
    stale_share: float

    def recall(self, topic: Topic, name: str, inputs: Sequence[object]) -> Result | None:
        """None unless its inputs are unchanged, and few have been added after them."""
        if name not in topic.standing:
            return None
        result = Result(*topic.standing[name])
        share = self.stale_share if result.begun_with >= MIN_MEMBERS else 0
        is_recent = len(inputs) <= (1 + share) * result.begun_with
        return result if is_recent and result.basis == self._basis(inputs[: result.seen]) else None

    def keep(
        self,
        topic: Topic,
        name: str,
        inputs: Sequence[object],
        value: Any,
        extended: Result | None = None,
    ) -> None:
        begun_with = extended.begun_with if extended else len(inputs)
        result = Result(value, len(inputs), self._basis(inputs), begun_with)
        topic.standing = topic.standing | {name: list(result)}

    def _basis(self, inputs: Sequence[object]) -> str:
        return fingerprint(self.recipe, inputs)
