"""Policies that count, such as "any two of these papers", which plain clauses spell out badly."""

from collections.abc import Iterator
from itertools import combinations_with_replacement, product

import numpy as np
from numpy.typing import NDArray

from distill.steps.studies.learning.lists import Clause, ClauseList
from distill.steps.studies.learning.matrix import Matrix, Tally, Test

SAMPLE = 600
RESTARTS = 30
MAX_LEVELS = 6
MAX_FIELDS = 24
MIN_TESTS = 3

Counts = NDArray[np.int64]


def tally_lists(matrix: Matrix, default: int) -> Iterator[ClauseList]:
    """Lists of one clause that counts the tests whose number says most about the outcome."""
    fields = (_simple_tests(matrix, field) for field in range(len(matrix.names)))
    options = [tests for tests in fields if tests][:MAX_FIELDS]
    if len(options) < MIN_TESTS:
        return
    # The last choice of each field is to leave it out.
    passing = [
        np.array([*(matrix.mask((t,))[:SAMPLE] for t in tests), matrix.y[:SAMPLE] < 0], np.int64)
        for tests in options
    ]
    random, y = np.random.default_rng(0), matrix.y[:SAMPLE].astype(np.int64)
    _, choices = min(_climb(passing, y, random) for _ in range(RESTARTS))
    tests = tuple(o[at] for o, at in zip(options, choices, strict=True) if at < len(o))
    if len(tests) < MIN_TESTS:
        return
    # Counting what is missing says as much as counting what is there, so either may be found.
    opposites = tuple(_opposite(matrix, each) for each in tests)
    ranges = combinations_with_replacement(range(1, len(tests) + 1), 2)
    outcomes = sorted(set(range(len(matrix.outcomes))) - {default})
    for counted, (least, most), outcome in product((tests, opposites), ranges, outcomes):
        yield ClauseList(matrix, (Clause((Tally(counted, least, most),), outcome),), default)


def _opposite(matrix: Matrix, test: Test) -> Test:
    if test.kind == "in":
        others = set(range(len(matrix.levels[test.field]))) - set(test.codes)
        return test._replace(codes=tuple(sorted(others)))
    if test.kind == "at_least":
        return Test(test.field, "at_most", (test.codes[0] - 1,))
    return Test(test.field, "at_least", (test.codes[0] + 1,))


def _simple_tests(matrix: Matrix, field: int) -> list[Test]:
    levels = len(matrix.levels[field])
    if levels > MAX_LEVELS:
        return []
    if not matrix.numeric[field]:
        return [Test(field, "in", (code,)) for code in range(levels)]
    higher = [Test(field, "at_least", (code,)) for code in range(1, levels)]
    return higher + [Test(field, "at_most", (code,)) for code in range(levels - 1)]


def _climb(
    passing: list[Counts], y: Counts, random: np.random.Generator
) -> tuple[float, list[int]]:
    """From a random start, change one field's test at a time until no change helps."""
    choices = [int(random.integers(len(each))) for each in passing]
    number = np.sum([each[at] for each, at in zip(passing, choices, strict=True)], axis=0)
    bits = np.zeros(1)
    for _ in passing:
        before = list(choices)
        for field, options in enumerate(passing):
            numbers = number - options[choices[field]] + options
            bits = _surprise(numbers, y)
            choices[field] = int(bits.argmin())
            number = numbers[choices[field]]
        if choices == before:
            break
    return float(bits.min()), choices


def _surprise(numbers: Counts, y: Counts) -> NDArray[np.float64]:
    """For each row of numbers, the bits that the outcomes take once the number is known."""
    shape = (len(numbers), int(numbers.max()) + 1, int(y.max()) + 1)
    cells = (np.arange(shape[0])[:, None] * shape[1] + numbers) * shape[2] + y
    counts = np.bincount(cells.ravel(), minlength=int(np.prod(shape))).reshape(shape)
    shares = (counts + 1e-9) / (counts.sum(axis=2, keepdims=True) + 1e-9)
    return np.asarray(-(counts * np.log2(shares)).sum(axis=(1, 2)))
