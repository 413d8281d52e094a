"""From outcomes to percentages with 95% confidence intervals."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

import numpy as np

from distill.evaluate.cases import LEVELS
from distill.evaluate.outcome import MEASURES, Outcome

Z = 1.96
RESAMPLES = 2000
ALL = "all"


@dataclass(frozen=True)
class Figure:
    value: float
    low: float
    high: float
    cases: int

    @classmethod
    def of(cls, value: float, low: float, high: float, cases: int) -> "Figure":
        value, low, high = (round(100 * float(each), 1) + 0.0 for each in (value, low, high))
        return cls(value, low, high, cases)

    @property
    def excludes_zero(self) -> bool:
        return self.low > 0 or self.high < 0


Figures = dict[str, Figure]


def mean(values: Sequence[float]) -> Figure:
    """Wilson's interval. Partial credit varies less than a coin does, so for it this errs wide."""
    share, n = fmean(values), len(values)
    centre = share + Z**2 / (2 * n)
    spread = Z * math.sqrt(share * (1 - share) / n + Z**2 / (4 * n**2))
    scale = 1 + Z**2 / n
    return Figure.of(share, (centre - spread) / scale, (centre + spread) / scale, n)


def mean_difference(differences: Sequence[float]) -> Figure:
    """A seeded bootstrap over the cases."""
    values, n = np.array(differences), len(differences)
    random = np.random.default_rng(0)
    means = [values[random.integers(n, size=n)].mean() for _ in range(RESAMPLES)]
    low, high = np.percentile(means, [2.5, 97.5])
    return Figure.of(values.mean(), low, high, n)


def summarise(outcomes: Sequence[Outcome]) -> Figures:
    taken = {m: [each.measures[m] for each in outcomes if m in each.measures] for m in MEASURES}
    return {measure: mean(values) for measure, values in taken.items() if values}


def by_group(outcomes: Sequence[Outcome]) -> dict[str, Figures]:
    """For each level, each tag, and all cases."""
    tags = sorted({each.case.tag for each in outcomes if each.case.tag} - {ALL})
    groups = {
        name: [each for each in outcomes if name in (ALL, each.case.level, each.case.tag)]
        for name in (*LEVELS, *tags, ALL)
    }
    return {name: figures for name, group in groups.items() if (figures := summarise(group))}


def differences(outcomes: Sequence[Outcome], base: Sequence[Outcome]) -> Figures:
    """Case by case: how far the outcomes lie above those of the base."""
    pairs = [(new.measures, old.measures) for new, old in zip(outcomes, base, strict=True)]
    gaps = {m: [new[m] - old[m] for new, old in pairs if m in new and m in old] for m in MEASURES}
    return {measure: mean_difference(values) for measure, values in gaps.items() if values}
