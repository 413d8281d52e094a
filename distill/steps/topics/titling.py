"""A topic's title: of the phrases that its members hold, those nearest to what they all mean."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import replace

import numpy as np

from distill.models.encoders import Vectors
from distill.steps.topics.vectors import unit
from distill.text.english.titles import Subject, is_listable, title_of

SUBJECTS_EMBEDDED = 20
SHARPNESS = 3
"""A phrase at four fifths of the best one's cosine has to cover twice as much."""
COVERING_COSINE = 0.55
"""A member this like a phrase says the same in other words."""


def topic_title(
    subjects: Sequence[Subject],
    members: Vectors,
    embed: Callable[[Sequence[str]], Vectors],
    level: int,
    taken: Collection[str],
) -> str:
    """A higher topic has several subjects, and so gets a list of things."""
    if level > 1:
        subjects = [each for each in subjects if is_listable(each.text)]
    nearest = _nearest_in_meaning(subjects, members, embed)
    return title_of(nearest, len(members), 2 if level == 1 else 3, taken)


def _nearest_in_meaning(
    subjects: Sequence[Subject], members: Vectors, embed: Callable[[Sequence[str]], Vectors]
) -> list[Subject]:
    """Counting words alone would choose "steps" or "example", which any text may have."""
    subjects = subjects[:SUBJECTS_EMBEDDED]
    if not subjects:
        return []
    vectors = embed([each.text for each in subjects])
    cosines = (vectors @ unit(members.mean(axis=0))).clip(0.01)
    factors = ((cosines / cosines.max()) ** SHARPNESS).tolist()
    alike = [np.flatnonzero(row >= COVERING_COSINE).tolist() for row in vectors @ members.T]
    found = (
        replace(each, weight=each.weight * factor, covered=each.covered.union(rows))
        for each, factor, rows in zip(subjects, factors, alike, strict=True)
    )
    return sorted(found, key=lambda subject: -subject.worth)
