"""Which rows of a collection follow one another in a conversation."""

import numpy as np
from numpy.typing import NDArray

from distill.serve.storage.vectors import Rows, Scores

NEARBY_TURNS = {-2: 0.33, -1: 0.42, 1: 0.25}
"""The turns whose subject a passage is taken to share, and how much each counts."""


class Turns:
    """A distilled memory has no turns around it, so it stands in for them itself."""

    def __init__(self, passages: NDArray[np.bool_], conversations: NDArray[np.int32]) -> None:
        self.passages = passages
        self._conversation = np.where(passages, conversations, -1)
        self._beside = np.stack([self._steps_away(step) for step in NEARBY_TURNS])
        self._weights = np.array([[each] for each in NEARBY_TURNS.values()], dtype=np.float32)

    def mean_nearby(self, scores: Scores) -> Scores:
        mean: Scores = (self._weights * scores.take(self._beside)).sum(axis=0)
        return mean

    def here_or_nearby(self, holds: NDArray[np.bool_]) -> NDArray[np.bool_]:
        found: NDArray[np.bool_] = holds | holds.take(self._beside).any(axis=0)
        return found

    def best_of_conversation(self, scores: Scores) -> Scores:
        best = np.zeros(int(self._conversation.max()) + 2, dtype=np.float32)
        np.maximum.at(best, self._conversation, scores)
        return np.where(self.passages, best[self._conversation], scores)

    def _steps_away(self, step: int) -> Rows:
        """For each row, the row that many turns away, or the row itself where there is none."""
        rows = np.arange(len(self.passages))
        other = np.clip(rows + step, 0, len(rows) - 1)
        together = self.passages & (self._conversation[other] == self._conversation)
        return np.where(together, other, rows)
