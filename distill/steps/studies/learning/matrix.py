"""Cases as arrays, and the tests that pick some of them."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from distill.conditions import Value

Mask = NDArray[np.bool_]
Codes = NDArray[np.int32]

MAX_BINS = 48
"""Thresholds are searched among so many quantiles, and then moved to the exact best place."""
MASK_BYTES = 100_000_000


class Test(NamedTuple):
    """A condition on one field. Codes are positions in the field's sorted levels."""

    field: int
    kind: Literal["in", "at_least", "at_most"]
    codes: tuple[int, ...]


@dataclass(frozen=True)
class Tally:
    """A condition on how many of some tests hold."""

    tests: tuple[Test, ...]
    least: int
    most: int


Tests = tuple[Test | Tally, ...]


class Matrix:
    def __init__(self, fields: Mapping[str, Sequence[Value]], outcomes: Sequence[Value]) -> None:
        # Shuffled once, so that the first rows of any selection are a fair sample of it.
        order = np.random.default_rng(0).permutation(len(outcomes))
        self.names = list(fields)
        self.outcomes, coded = _encode(outcomes)
        self.y = coded[order]
        encoded = [_encode(column) for column in fields.values()]
        self.levels = [levels for levels, _ in encoded]
        self.codes = [codes[order] for _, codes in encoded]
        self.numeric = np.array([not isinstance(levels[0], str) for levels in self.levels])
        self.edges = [self._edges(field) for field in range(len(fields))]
        """For each field, the first code of each of its bins."""
        self.width = max(map(len, self.edges)) + 1
        self.bins = np.stack([self._bins(field) for field in range(len(fields))], axis=1)
        """For each case and field, its place in a flat histogram of all fields."""
        self.step_bits = self._step_bits()
        self._masks: dict[Test | Tally, Mask] = {}

    def __len__(self) -> int:
        return len(self.y)

    def mask(self, tests: Tests) -> Mask:
        """The cases that pass all tests. An unknown value passes none."""
        passing = np.ones(len(self), dtype=np.bool_)
        for test in tests:
            if test not in self._masks:
                if len(self._masks) * len(self) > MASK_BYTES:
                    self._masks.clear()
                self._masks[test] = self._passing(test)
            passing &= self._masks[test]
        return passing

    def bits(self, tests: Tests) -> float:
        """The length of a clause's description."""
        return 1 + math.log2(len(self.outcomes)) + sum(map(self._test_bits, tests))

    def _test_bits(self, test: Test | Tally) -> float:
        if isinstance(test, Tally):
            return sum(map(self._test_bits, test.tests)) + 2 * math.log2(len(test.tests))
        return float(self.step_bits[test.field, len(test.codes) - 1])

    def _passing(self, test: Test | Tally) -> Mask:
        if isinstance(test, Tally):
            number = np.sum([self.mask((each,)) for each in test.tests], axis=0)
            return np.asarray((number >= test.least) & (number <= test.most))
        codes = self.codes[test.field]
        if test.kind == "in":
            return np.isin(codes, test.codes)
        if test.kind == "at_least":
            return codes >= test.codes[0]
        return (codes >= 0) & (codes <= test.codes[0])

    def _edges(self, field: int) -> Codes:
        if not self.numeric[field] or len(self.levels[field]) <= MAX_BINS:
            return np.arange(len(self.levels[field]), dtype=np.int32)
        known = np.sort(self.codes[field][self.codes[field] >= 0])
        starts = known[np.arange(MAX_BINS) * len(known) // MAX_BINS]
        return np.union1d(starts, [1]).astype(np.int32)  # the lowest value may fill every quantile

    def _bins(self, field: int) -> Codes:
        bins = np.searchsorted(self.edges[field], self.codes[field], side="right") - 1
        return (bins % self.width + field * self.width).astype(np.int32)  # unknown goes last

    def _step_bits(self) -> NDArray[np.float64]:
        """The cost of a test by field and number of codes: infinite for a set of all values."""
        bits = np.full((len(self.names), self.width), np.inf)
        for field, edges in enumerate(self.edges):
            choices = len(edges) - 1
            if self.numeric[field]:
                bits[field] = 1 + math.log2(choices)
                continue
            for size in range(1, len(edges)):
                bits[field, size - 1] = log2_choices(len(edges), size) + math.log2(choices) / 2
        return np.asarray(bits + math.log2(len(self.names)))


def log2_choices(total: int, chosen: int) -> float:
    ways = math.lgamma(total + 1) - math.lgamma(chosen + 1) - math.lgamma(total - chosen + 1)
    return ways / math.log(2)


def _encode(column: Sequence[Any]) -> tuple[list[Any], Codes]:
    levels = sorted(set(column) - {None})
    codes = {level: code for code, level in enumerate(levels)} | {None: -1}
    return levels, np.fromiter(map(codes.__getitem__, column), np.int32, len(column))
