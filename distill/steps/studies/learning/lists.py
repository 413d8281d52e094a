"""Ordered lists of clauses, judged by the length of their description plus that of their errors."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from distill.steps.studies.learning.beam import Search
from distill.steps.studies.learning.matrix import Codes, Mask, Matrix, Test, Tests, log2_choices

MAX_CLAUSES = 60
MAX_PASSES = 4
PATIENCE = 3
"""Covering goes on for so many clauses that do not pay, since a later one may."""
CLAUSE_WEIGHT = 0.75
"""Many descriptions give the same list, so its plain length in bits overstates its cost."""


class Clause(NamedTuple):
    tests: Tests
    outcome: int


@dataclass(frozen=True)
class ClauseList:
    matrix: Matrix
    clauses: tuple[Clause, ...]
    default: int

    @cached_property
    def predicted(self) -> Codes:
        outcomes = np.full(len(self.matrix), self.default, dtype=np.int32)
        for clause in reversed(self.clauses):
            np.putmask(outcomes, self.matrix.mask(clause.tests), clause.outcome)
        return outcomes

    @cached_property
    def errors(self) -> int:
        return int(np.count_nonzero(self.predicted != self.matrix.y))

    @cached_property
    def bits(self) -> float:
        return sum(self.matrix.bits(clause.tests) for clause in self.clauses)

    @cached_property
    def error_bits(self) -> float:
        cases, outcomes = len(self.matrix), len(self.matrix.outcomes)
        # Past one half, more errors would be cheaper to list.
        which = log2_choices(cases, min(self.errors, cases // 2)) + max(0, self.errors - cases // 2)
        return which + self.errors * math.log2(max(1, outcomes - 1)) + math.log2(self.errors + 1)

    @property
    def cost(self) -> float:
        return CLAUSE_WEIGHT * self.bits + self.error_bits

    def spliced(self, start: int, end: int, *new: Clause) -> "ClauseList":
        clauses = (*self.clauses[:start], *new, *self.clauses[end:])
        return ClauseList(self.matrix, clauses, self.default)

    def stakes(self, position: int, outcome: int) -> tuple[Mask, Mask]:
        """The cases that a new clause in this place would put right, and those it would spoil."""
        reached = np.ones(len(self.matrix), dtype=np.bool_)
        for clause in self.clauses[:position]:
            reached &= ~self.matrix.mask(clause.tests)
        right, wanted = self.predicted == self.matrix.y, self.matrix.y == outcome
        return reached & wanted & ~right, reached & right & ~wanted


def cover(matrix: Matrix, default: int, penalty: float) -> ClauseList:
    """Add clauses one at a time, each for the cases that the ones before it leave over."""
    best = grown = ClauseList(matrix, (), default)
    left = np.ones(len(matrix), dtype=np.bool_)
    while (end := len(grown.clauses)) < min(MAX_CLAUSES, len(best.clauses) + PATIENCE):
        found = []
        for outcome in sorted(set(range(len(matrix.outcomes))) - {default}):
            good, bad = left & (matrix.y == outcome), left & (matrix.y != outcome)
            if tests := Search(matrix, good, bad, penalty).best():
                taken = matrix.mask(tests)
                gain = np.count_nonzero(taken & good) - penalty * np.count_nonzero(taken & bad)
                found.append((gain, Clause(tests, outcome)))
        if not found:
            break
        clause = max(found, key=lambda each: each[0])[1]
        grown = grown.spliced(end, end, clause)
        left &= ~matrix.mask(clause.tests)
        best = min(best, grown, key=_cost)
    return best


def improve(current: ClauseList) -> ClauseList:
    """Drop, refit and add clauses for as long as that shortens the whole description."""
    for _ in range(MAX_PASSES):
        before = current
        for position in reversed(range(len(current.clauses))):
            current = min([current, *_rewritten(current, position)], key=_cost)
        while len(current.clauses) < MAX_CLAUSES:
            longer = min([current, *_extended(current)], key=_cost)
            if longer is current:
                break
            current = longer
        if current is before:
            break
    return current


def best_cut(current: ClauseList, position: int, test: Test) -> tuple[int, int | None]:
    """The code at which a threshold errs least, and the nearest one that it then leaves out."""
    tests, outcome = current.clauses[position]
    good, bad = current.spliced(position, position + 1).stakes(position, outcome)
    codes, sign = current.matrix.codes[test.field], -1 if test.kind == "at_least" else 1
    rows = (good | bad) & (codes >= 0) & current.matrix.mask(_without(tests, test))
    if not rows.any():
        return test.codes[0], None
    seen, places = np.unique(sign * codes[rows], return_inverse=True)
    gains = np.cumsum(np.bincount(places, weights=np.where(good[rows], 1, -1)))
    cut = int(gains.argmax())
    return sign * int(seen[cut]), sign * int(seen[cut + 1]) if cut + 1 < len(seen) else None


def sharpened(current: ClauseList, position: int) -> ClauseList:
    """With each threshold of one clause at its exact best place."""
    for index, test in enumerate(current.clauses[position].tests):
        if isinstance(test, Test) and test.kind != "in":
            tests, outcome = current.clauses[position]
            moved = test._replace(codes=best_cut(current, position, test)[:1])
            clause = Clause((*tests[:index], moved, *tests[index + 1 :]), outcome)
            current = current.spliced(position, position + 1, clause)
    return current


def _rewritten(current: ClauseList, position: int) -> Iterator[ClauseList]:
    tests, outcome = current.clauses[position]
    rest = current.spliced(position, position + 1)
    yield rest
    search = Search(current.matrix, *rest.stakes(position, outcome))
    starts = [tests, *(_without(tests, each) for each in tests)]
    options = [*starts, *(search.best(start, width=2) for start in starts), search.best()]
    for option in dict.fromkeys(filter(None, options)):
        yield sharpened(rest.spliced(position, position, Clause(option, outcome)), position)


def _extended(current: ClauseList) -> Iterator[ClauseList]:
    """With one more clause: an exception in front, or another way to qualify at the end."""
    for position in sorted({0, len(current.clauses)}):
        for outcome in range(len(current.matrix.outcomes)):
            if tests := Search(current.matrix, *current.stakes(position, outcome)).best():
                yield sharpened(
                    current.spliced(position, position, Clause(tests, outcome)), position
                )


def _without(tests: Tests, dropped: object) -> Tests:
    return tuple(each for each in tests if each != dropped)


def _cost(each: ClauseList) -> float:
    return each.cost
