"""Fitting the ranking weights on one half of the cases, and reporting on the other."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Any

from distill.errors import UsageError
from distill.evaluate.cases import Case
from distill.evaluate.figures import Figure, Figures, differences, mean_difference, summarise
from distill.evaluate.outcome import Outcome
from distill.hashing import fingerprint

CANDIDATES = {
    "keyword_weight": (0.5, 1, 2),
    "context_weight": (0.5, 1, 2),
    "citation_weight": (0, 1, 3),
    "cue_weight": (0.5, 1, 2),
    "importance_weight": (0, 0.05, 0.3),
    "recency_weight": (0, 0.02, 0.2),
    "half_life_days": (30, 90, 365),
}
"""Only the ratios of the weights matter, so those of relevance and meaning stay as they are."""
MIN_CASES = 10
MIN_USERS = 4

Weights = dict[str, float]
Trial = Callable[[Weights, Sequence[Case]], list[Outcome]]


@dataclass(frozen=True)
class Tuning:
    weights: Weights
    fitted_on: list[str]
    held_out: list[str]
    before: Figures
    after: Figures
    difference: Figures
    gain: Figure
    """In the quantity that was fitted. Like the other figures, it is of the held-out cases."""


def split(cases: Sequence[Case]) -> tuple[list[Case], list[Case]]:
    """By user where there are enough, since one user's cases resemble each other."""
    by_user = len({case.user for case in cases}) >= MIN_USERS
    keys = [fingerprint(case.user if by_user else case.id) for case in cases]
    fitting = set(sorted(set(keys))[::2])
    halves: tuple[list[Case], list[Case]] = [], []
    for case, key in zip(cases, keys, strict=True):
        halves[key not in fitting].append(case)
    return halves


def tune(cases: Sequence[Case], search: dict[str, Any], trial: Trial) -> Tuning:
    """One weight at a time, each kept unless another value does better."""
    cases = [case for case in cases if case.evidence or case.needed]
    if len(cases) < MIN_CASES:
        raise UsageError(
            f"--tune needs at least {MIN_CASES} cases with `evidence` or `needed`, and there are "
            f"{len(cases)}."
        )
    fitting, held_out = split(cases)
    start = weights = {name: search[name] for name in CANDIDATES}
    best = fmean(map(_merit, trial(weights, fitting)))
    for name, values in CANDIDATES.items():
        for value in (each for each in values if each != start[name]):
            merit = fmean(map(_merit, trial(weights | {name: value}, fitting)))
            if merit > best:
                best, weights = merit, weights | {name: value}
    before, after = trial(start, held_out), trial(weights, held_out)
    gains = [_merit(new) - _merit(old) for new, old in zip(after, before, strict=True)]
    return Tuning(
        weights=weights,
        fitted_on=[case.id for case in fitting],
        held_out=[case.id for case in held_out],
        before=summarise(before),
        after=summarise(after),
        difference=differences(after, before),
        gain=mean_difference(gains),
    )


def _merit(outcome: Outcome) -> float:
    return fmean(value for name, value in outcome.measures.items() if name != "passed")
