"""Finding the dates on which a policy changed, and the clauses that held between them."""

import math
from datetime import datetime
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from distill.conditions import Clause, Value
from distill.config.studies import OUTCOME
from distill.steps.studies.cases import Cases
from distill.steps.studies.learning.learn import Learned, learn
from distill.steps.studies.rules.checking import predictions
from distill.text.english.refusals import refusal_among

MAX_DEPTH = 3
MIN_CASES = 5
DOUBT_BITS = 4.0
"""Two rules must describe the outcomes this much more briefly than one, their date included."""


class Era(NamedTuple):
    start: datetime | None
    """The time of the first case under these clauses; None if they held from the beginning."""
    clauses: list[Clause]


class Split(NamedTuple):
    row: int
    before: Learned
    after: Learned

    @property
    def bits(self) -> float:
        return self.before.bits + self.after.bits


def learn_eras(votes: Cases, otherwise: str | None, min_users: int) -> list[Era]:
    """Oldest first. `votes` are in time order, and `min_users` must bear out each change."""
    refusal = refusal_among(map(str, set(votes.columns[OUTCOME])))
    historian = Historian(refusal, otherwise, min_users)
    return historian.eras(votes, historian.learn(votes), None, MAX_DEPTH)


class Historian(NamedTuple):
    refusal: str | None
    otherwise: str | None
    min_users: int

    def learn(self, votes: Cases) -> Learned:
        return learn(votes.fields, votes.columns[OUTCOME], self.refusal, self.otherwise)

    def eras(self, votes: Cases, whole: Learned, start: datetime | None, depth: int) -> list[Era]:
        split = self._best_split(votes, whole) if depth and whole.errors >= 2 else None
        if split is None:
            return [Era(start, whole.clauses)]
        before, after = _parts(votes, split.row)
        return [
            *self.eras(before, split.before, start, depth - 1),
            *self.eras(after, split.after, after.origins[0].at, depth - 1),
        ]

    def _best_split(self, votes: Cases, whole: Learned) -> Split | None:
        times = [each.at for each in votes.origins]
        edges = range(MIN_CASES, len(votes) - MIN_CASES + 1)
        rows = np.array([row for row in edges if times[row] != times[row - 1]], dtype=np.intp)
        if not len(rows):
            return None
        outcomes = votes.columns[OUTCOME]
        drift = _drift(predictions(whole.clauses, votes), outcomes)[rows]
        starts = [int(rows[drift.argmax()])] if drift.max() > math.log2(len(rows)) else []
        if not whole.clauses:  # a policy that was reversed shows no drift until it is cut in two
            starts.append(int(rows[len(rows) // 2]))
        splits = [self._settled(votes, rows, row) for row in dict.fromkeys(starts)]
        best = min(splits, key=lambda each: each.bits, default=None)
        if best is None or not (best.before.clauses and best.after.clauses):
            return None
        is_shorter = best.bits + math.log2(len(rows)) + DOUBT_BITS < whole.bits
        return best if is_shorter and self._is_borne_out(votes, best) else None

    def _settled(self, votes: Cases, rows: NDArray[np.intp], row: int) -> Split:
        """Learn both sides, then move the cut to the first case that only the new rule explains."""
        split = Split(row, *map(self.learn, _parts(votes, row)))
        old, new = (_is_right(each.clauses, votes) for each in (split.before, split.after))
        gains = np.cumsum(old.astype(int) - new)[rows - 1]
        moved = int(rows[np.flatnonzero(gains == gains.max())[-1]])
        return split if moved == row else Split(moved, *map(self.learn, _parts(votes, moved)))

    def _is_borne_out(self, votes: Cases, split: Split) -> bool:
        old, new = (_is_right(each.clauses, votes) for each in (split.before, split.after))
        telling = [row for row in np.flatnonzero(new & ~old).tolist() if row >= split.row]
        return (len(telling) if votes.owner else votes.users(telling)) >= self.min_users


def _parts(votes: Cases, row: int) -> tuple[Cases, Cases]:
    return votes.take(range(row)), votes.take(range(row, len(votes)))


def _is_right(clauses: list[Clause], votes: Cases) -> NDArray[np.bool_]:
    pairs = zip(predictions(clauses, votes), votes.columns[OUTCOME], strict=True)
    return np.array([predicted == outcome for predicted, outcome in pairs])


def _drift(predicted: list[Value], outcomes: list[Value]) -> NDArray[np.float64]:
    """For each cut, the bits saved by letting the rule err differently on its two sides."""
    saved = np.zeros(len(outcomes) + 1)
    guesses, truths = np.array(predicted, dtype=str), np.array(outcomes, dtype=str)
    for guess in np.unique(guesses):
        cells = (guesses == guess)[:, None] & (truths[:, None] == np.unique(truths))
        before = np.vstack([np.zeros(cells.shape[1]), np.cumsum(cells, axis=0)])
        saved += _bits(before[-1:]) - _bits(before) - _bits(before[-1] - before)
    return saved


def _bits(counts: NDArray[np.float64]) -> NDArray[np.float64]:
    shares = (counts + 1e-9) / (counts.sum(axis=1, keepdims=True) + 1e-9)
    return np.asarray(-(counts * np.log2(shares)).sum(axis=1))
