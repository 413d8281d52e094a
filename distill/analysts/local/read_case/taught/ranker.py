"""Choosing one value among a conversation's options, by a conditional logistic model."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any, NamedTuple
from zlib import crc32

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.optimize import minimize

from distill.analysts.jobs.read_case import Line
from distill.conditions import plain

COLUMNS = 1 << 24
MAX_VECTOR_SIZE = 1 << 13
PENALTY = 0.1
MAX_STEPS = 60

Numbers = NDArray[np.floating[Any]]


class Features(NamedTuple):
    columns: NDArray[np.int64]
    amounts: Numbers


def named(amounts: Mapping[str, float]) -> Features:
    columns = np.fromiter(map(_column, amounts), np.int64, len(amounts))
    return Features(columns, np.fromiter(amounts.values(), np.float64, len(amounts)))


def bag(name: str, words: Iterable[str], length: float = 1.0) -> Features:
    """A set of words, as a vector of this length however many they are."""
    distinct = sorted(set(words))
    return named({f"{name} {word}": length / len(distinct) ** 0.5 for word in distinct})


def dense(name: str, vector: Numbers) -> Features:
    return Features(_column(name) + np.arange(len(vector)), vector)


class Option(NamedTuple):
    value: str | None
    line: Line | None
    """The sentence that would show it."""
    features: Sequence[Features]


@dataclass
class Options:
    """A value may have several, one for each mention, and their chances add up."""

    options: Sequence[Option]

    @cached_property
    def keys(self) -> list[str | None]:
        return [each.value and plain(each.value) for each in self.options]

    @cached_property
    def matrix(self) -> Any:
        parts = [part for each in self.options for part in each.features]
        sizes = [sum(len(part.columns) for part in each.features) for each in self.options]
        amounts, columns = (np.concatenate([part[n] for part in parts]) for n in (1, 0))
        ends = np.cumsum([0, *sizes])
        return sparse.csr_matrix((amounts, columns, ends), shape=(len(sizes), COLUMNS))


@dataclass(frozen=True)
class Ranker:
    columns: NDArray[np.int64]
    weights: Numbers
    """Of the columns, and last of a value being among the labels."""
    labelled: Counter[str | None]

    @classmethod
    def fit(
        cls, examples: Sequence[tuple[Options, str | None]], priors: Mapping[str, float]
    ) -> "Ranker":
        """Weights start at `priors`, or at nought, and move as far as the labels bear out."""
        keyed = [(options, value and plain(value)) for options, value in examples]
        labelled = Counter[str | None](key for _, key in keyed if key)
        keyed = [(options, key) for options, key in keyed if key in options.keys]
        given = named(priors)
        columns = np.unique(np.concatenate([given.columns, *(o.matrix.indices for o, _ in keyed)]))
        start = np.zeros(len(columns) + 1)
        start[columns.searchsorted(given.columns)] = given.amounts
        if not keyed:
            return cls(columns, start, labelled)
        whole = sparse.vstack([options.matrix for options, _ in keyed], format="csr")
        compact = (whole.data, columns.searchsorted(whole.indices), whole.indptr)
        # A value counts as labelled only by the other examples, as it will for a new conversation.
        known = [
            [labelled[each] > (each == key)] for options, key in keyed for each in options.keys
        ]
        blocks = [sparse.csr_matrix(compact, (len(known), len(columns))), np.array(known, float)]
        right = np.array([each == key for options, key in keyed for each in options.keys])
        sizes = np.array([len(options.keys) for options, _ in keyed])
        arguments = (sparse.hstack(blocks, format="csr"), right, sizes, start)
        steps = {"maxiter": MAX_STEPS, "ftol": 1e-5}
        fitted = minimize(_loss, start, arguments, "L-BFGS-B", jac=True, options=steps)
        return cls(columns, fitted.x, labelled)

    def choose(self, options: Options) -> tuple[Option, float]:
        """The best option of the likeliest value, and that value's probability."""
        matrix = options.matrix
        places = self.columns.searchsorted(matrix.indices).clip(max=len(self.columns) - 1)
        terms = matrix.data * self.weights[places] * (self.columns[places] == matrix.indices)
        rows = np.repeat(np.arange(len(options.keys)), np.diff(matrix.indptr))
        scores = np.bincount(rows, terms, len(options.keys))
        scores += self.weights[-1] * np.array([key in self.labelled for key in options.keys])
        chances = np.exp(scores - scores.max())
        totals: dict[str | None, float] = {}
        for key, chance in zip(options.keys, chances / chances.sum(), strict=True):
            totals[key] = totals.get(key, 0) + chance
        best = max(totals, key=totals.__getitem__)
        place = np.where([key == best for key in options.keys], scores, -np.inf).argmax()
        return options.options[int(place)], round(float(totals[best]), 3)


def _loss(
    weights: Numbers, matrix: Any, right: Any, sizes: Any, start: Numbers
) -> tuple[float, Numbers]:
    scores, firsts = matrix @ weights, np.cumsum(sizes) - sizes
    chances = np.exp(scores - np.maximum.reduceat(scores, firsts).repeat(sizes)) + 1e-300
    of_all, of_right = (np.add.reduceat(each, firsts) for each in (chances, chances * right))
    slope = chances / of_all.repeat(sizes) - chances * right / of_right.repeat(sizes)
    moved = weights - start
    loss = np.log(of_all / of_right).sum() + PENALTY / 2 * moved @ moved
    return loss, matrix.T @ slope + PENALTY * moved


@lru_cache(maxsize=1 << 17)
def _column(name: str) -> int:
    return crc32(name.encode()) % (COLUMNS - MAX_VECTOR_SIZE)
