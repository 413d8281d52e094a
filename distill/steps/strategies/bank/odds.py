"""Whether a gap between two groups of runs could be luck."""

from collections.abc import Sequence


def chance_of_so_few(group: Sequence[bool], others: Sequence[bool]) -> float:
    """How often a random draw from both would give the group this few hits: Fisher's exact test."""
    if not group or not others or sum(group) * len(others) >= sum(others) * len(group):
        return 1.0
    from scipy.stats import hypergeom

    hits = sum(group)
    return float(hypergeom.cdf(hits, len(group) + len(others), hits + sum(others), len(group)))
