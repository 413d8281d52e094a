"""The search for one clause: a conjunction that takes in good cases and leaves out bad ones."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from distill.steps.studies.learning.matrix import Mask, Matrix, Test, Tests

SAMPLE = 3000
"""Counts are estimated from so many cases, so a search takes as long on any size of table."""
MAX_TESTS = 8

Grid = NDArray[np.float64]


class Candidate(NamedTuple):
    tests: Tests
    score: float
    """What it is worth as it stands."""
    promise: float
    """Its information gain, which says whether narrowing it further may pay."""
    ceiling: float
    """What it would be worth without its bad cases."""


@dataclass(frozen=True)
class Search:
    matrix: Matrix
    good: Mask
    bad: Mask
    penalty: float = 1.0
    """How many good cases make up for a bad one."""
    cases_per_bit: float = 0.1
    """What a bit of description must earn."""

    def best(self, start: Tests = (), width: int = 8) -> Tests:
        """The best clause that adds tests to `start`; that itself if none gains anything."""
        best = Candidate(start, 0.0, 0.0, 0.0)
        beam = [start]
        for _ in range(MAX_TESTS - len(start)):
            found = {frozenset(c.tests): c for tests in beam for c in self._narrowed(tests, width)}
            best = max([best, *found.values()], key=lambda each: each.score)
            hopeful = [each for each in found.values() if each.ceiling > best.score]
            chosen = sorted(hopeful, key=lambda each: -each.promise)[:width]
            chosen += sorted(hopeful, key=lambda each: -each.score)[: width // 2]
            beam = list(dict.fromkeys(each.tests for each in chosen))
        return best.tests

    def _narrowed(self, tests: Tests, width: int) -> Iterator[Candidate]:
        """The best ways to add one test, from a histogram of all fields at once."""
        matrix, inside = self.matrix, self.matrix.mask(tests)
        (good, goods), (bad, bads) = (self._histogram(m & inside) for m in (self.good, self.bad))
        if not goods or not bads:
            return
        purity = np.argsort(-good / (good + bad + 1e-9), axis=1, kind="stable")
        order = np.where(matrix.numeric[:, None], np.arange(matrix.width), purity)
        good, bad = (np.take_along_axis(each, order, axis=1) for each in (good, bad))
        taken, wrong = self._covered(good), self._covered(bad)
        bits = np.vstack([matrix.step_bits, matrix.step_bits[:, :1].repeat(matrix.width, axis=1)])
        bits[(np.vstack([good, good]) == 0) | (wrong >= bads - 1e-6)] = np.inf
        for test in tests:
            if isinstance(test, Test) and test.kind == "in":
                bits[[test.field, test.field + len(order)]] = np.inf
        bits += matrix.bits(tests)
        ceiling = taken - self.cases_per_bit * bits
        score = ceiling - self.penalty * wrong
        base = np.count_nonzero(self.good) / np.count_nonzero(self.good | self.bad)
        promise = taken * np.log2((taken + 1e-9) / (taken + wrong + 1e-9) / base) - bits / 4
        for measure in (score, promise):
            columns = measure.argmax(axis=1)
            for row in np.argsort(-measure.max(axis=1), kind="stable")[:width].tolist():
                at = (row, int(columns[row]))
                if np.isfinite(measure[at]):
                    more = (*tests, self._test(*at, order))
                    yield Candidate(more, score[at], promise[at], ceiling[at])

    def _histogram(self, cases: Mask) -> tuple[Grid, int]:
        matrix, rows = self.matrix, np.flatnonzero(cases)
        size = len(matrix.names) * matrix.width
        counts = np.bincount(matrix.bins[rows[:SAMPLE]].ravel(), minlength=size)
        grid = counts.reshape(-1, matrix.width) * max(1.0, len(rows) / SAMPLE)
        grid[:, -1] = 0
        return np.asarray(grid, np.float64), len(rows)

    def _covered(self, counts: Grid) -> Grid:
        """Two rows for each field: "at most" and "at least", or the purest values and one value."""
        onwards = np.cumsum(counts[:, ::-1], axis=1)[:, ::-1]
        second = np.where(self.matrix.numeric[:, None], onwards, counts)
        return np.vstack([np.cumsum(counts, axis=1), second])

    def _test(self, row: int, column: int, order: NDArray[np.intp]) -> Test:
        second, field = divmod(row, len(order))
        if not self.matrix.numeric[field]:
            codes = order[field, column if second else 0 : column + 1]
            return Test(field, "in", tuple(sorted(codes.tolist())))
        edges = [*self.matrix.edges[field].tolist(), len(self.matrix.levels[field])]
        if second:
            return Test(field, "at_least", (edges[column],))
        return Test(field, "at_most", (edges[column + 1] - 1,))
