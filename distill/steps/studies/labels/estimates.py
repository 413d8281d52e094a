"""Shares corrected for reading error, with 95% intervals.

This is prediction-powered inference: the count as read, plus the errors that the sample shows,
each scaled to the unlabelled conversations that it stands for. Errors are few and unequal, so
normal intervals are too narrow. The cases that were overlooked and those that were counted wrongly
each get a gamma interval (Fay and Feuer, 1997), and the two are joined by the MOVER method.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

UNKNOWN = ""
TAILS = (0.025, 0.975)
UNSEEN_ERRORS = ((0, 0.18, 1), (0.4, 0.4, 1.55))
"""Added to those seen, so that a clean sample leaves room for some. They rise with 4p(1 - p), since
a share of a half has the most cases to lose and to gain."""
MAX_WEIGHT = 3
"""Times the median, among those read as cases."""
MIN_STANDS_FOR = 0.05

Numbers = NDArray[np.float64]


class Pair(NamedTuple):
    """A sampled conversation. None is no case, and UNKNOWN a case without a value."""

    chance: float
    truth: str | None
    read: str | None


class Unlabelled(NamedTuple):
    """How many conversations have only been read."""

    cases: int
    others: int


def accuracy_of(sample: Sequence[Pair]) -> float | None:
    """The share of true cases, among those found, whose value is read right."""
    found = [each for each in sample if each.truth is not None and each.read is not None]
    rights, weights = (
        [e.truth == e.read for e in found],
        _trimmed(np.array([1 / e.chance for e in found])),
    )
    return round(float(np.average(rights, weights=weights)), 3) if found else None


def estimates_of(
    counts: Mapping[str, int], sample: Sequence[Pair], unlabelled: Unlabelled
) -> dict[str, dict[str, float]]:
    """`counts` hold all cases, the labelled ones by their labels. UNKNOWN gets no estimate."""
    stands_for = _stands_for(sample, unlabelled)
    surplus = np.array([(e.truth is not None) - (e.read is not None) for e in sample], float)
    total = max(sum(counts.values()) + float(stands_for @ surplus), 1)
    is_case = np.array([each.truth is not None for each in sample], bool)
    typical = float(unlabelled.cases)  # how many cases an error that was not seen stands for
    if typical and is_case.any():
        typical = float(stands_for[is_case].mean()) + 0.5
    steadied, intervals = {}, {}
    for value, count in counts.items():
        errors = np.array([(e.truth == value) - (e.read == value) for e in sample], float)
        steadied[value] = max(0, count + _steadied(stands_for, errors))
        share = float(np.clip((count + stands_for @ errors) / total, 0, 1))
        unseen = float(np.interp(4 * share * (1 - share), *UNSEEN_ERRORS))
        below, above = _margins(stands_for, errors - share * surplus, typical, unseen)
        intervals[value] = share - below / total, share + above / total
    shares = {value: count / (sum(steadied.values()) or 1) for value, count in steadied.items()}
    return {
        value: {
            "share": round(float(share), 4),
            "low": round(float(max(0, min(share, intervals[value][0]))), 4),
            "high": round(float(min(1, max(share, intervals[value][1]))), 4),
        }
        for value, share in sorted(shares.items(), key=lambda item: (-item[1], item[0]))
        if value != UNKNOWN
    }


def _stands_for(sample: Sequence[Pair], unlabelled: Unlabelled) -> Numbers:
    """By its chance, and scaled so that those read as cases, and the others, add up as they do."""
    others = np.array([max(1 / each.chance - 1, MIN_STANDS_FOR) for each in sample], float)
    is_found = np.array([each.read is not None for each in sample], bool)
    others[is_found] = _trimmed(others[is_found])
    for stratum, size in ((is_found, unlabelled.cases), (~is_found, unlabelled.others)):
        others[stratum] *= size / float(others[stratum].sum() or 1)
    return others


def _trimmed(weights: Numbers) -> Numbers:
    """One unlikely case in the sample would otherwise speak for dozens."""
    return weights.clip(max=MAX_WEIGHT * float(np.median(weights))) if len(weights) else weights


def _steadied(stands_for: Numbers, errors: Numbers) -> float:
    """The correction, less the part that is noise: one error moves nothing, and a habit does."""
    correction, variance = float(stands_for @ errors), (stands_for * errors) @ (stands_for * errors)
    return float(correction * max(0, 1 - float(variance) / correction**2)) if correction else 0.0


def _margins(
    stands_for: Numbers, errors: Numbers, typical: float, unseen: float
) -> tuple[float, float]:
    """How many cases fewer, and how many more, there may be than the corrected count."""
    (overlooked_less, overlooked_more), (wrong_less, wrong_more) = (
        _gamma_margins(stands_for, side.clip(min=0), typical, unseen) for side in (errors, -errors)
    )
    return np.hypot(overlooked_less, wrong_more), np.hypot(overlooked_more, wrong_less)


def _gamma_margins(
    stands_for: Numbers, errors: Numbers, typical: float, unseen: float
) -> tuple[float, float]:
    from scipy.special import gammaincinv

    seen = stands_for @ errors
    mean = seen + unseen * typical
    variance = (stands_for * (stands_for + 1)) @ errors**2 + unseen * typical**2
    if not mean:
        return 0, 0
    low, high = gammaincinv(mean**2 / variance, TAILS) * variance / mean
    return max(0, seen - low), max(0, high - seen)
