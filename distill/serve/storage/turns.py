"""Which rows of a collection make a message, and which messages follow one another."""

import numpy as np
from numpy.typing import NDArray

from distill.serve.storage.vectors import Rows, Scores

NEARBY_TURNS = {-2: 0.33, -1: 0.42, 1: 0.25}
"""The messages whose subject a passage is taken to share, and how much each counts."""

Mask = NDArray[np.bool_]


class Turns:
    """A distilled memory has no turns around it, so it stands in for them itself."""

    def __init__(self, passages: Mask, continues: Mask, conversations: NDArray[np.int32]) -> None:
        """`continues` marks the rows that are of the same message as the row before."""
        self.passages = passages
        self.message: Rows = np.cumsum(~continues) - 1
        """For each row, a number that the pieces of one message share."""
        self._starts = np.flatnonzero(~continues)
        self._conversation = np.where(passages, conversations, -1)
        self._beside = np.stack([self._steps_away(step) for step in NEARBY_TURNS])
        self._weights = np.array([[each] for each in NEARBY_TURNS.values()], dtype=np.float32)

    def mean_nearby(self, scores: Scores) -> Scores:
        """A message counts by its best piece."""
        around = np.concatenate([scores, np.maximum.reduceat(scores, self._starts)])
        mean: Scores = (self._weights * around.take(self._beside)).sum(axis=0)
        return mean

    def here_or_nearby(self, holds: Mask) -> Mask:
        """`holds` has a line for each of several things that a row may hold."""
        lines, rows = holds.nonzero()
        around = np.zeros((len(holds), len(self.passages) + len(self._starts)), dtype=np.bool_)
        around[lines, len(self.passages) + self.message[rows]] = True
        found: Mask = holds | around.take(self._beside, axis=1).any(axis=1)
        return found

    def best_of_conversation(self, scores: Scores) -> Scores:
        best = np.zeros(int(self._conversation.max()) + 2, dtype=np.float32)
        np.maximum.at(best, self._conversation, scores)
        return np.where(self.passages, best[self._conversation], scores)

    def _steps_away(self, step: int) -> Rows:
        """For each row, the message that many turns away, or the row itself where there is none.

        Messages are numbered after the rows.
        """
        count = len(self.passages)
        other = np.clip(self.message + step, 0, len(self._starts) - 1)
        together = self.passages & (self._conversation[self._starts[other]] == self._conversation)
        return np.where(together & (other != self.message), count + other, np.arange(count))
