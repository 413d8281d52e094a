"""A topic's title: of the phrases that its members hold, those nearest to what they all mean."""

from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np

from distill.models.encoders import Vectors
from distill.steps.topics.vectors import unit
from distill.text.english.titles import Subject, is_listable, title_of

SUBJECTS_EMBEDDED = 20
SHARPNESS = 3
"""A phrase at four fifths of the best one's cosine has to cover twice as much."""
HIGHER_SHARPNESS = 1.5
COVERING_COSINE = 0.55
"""A member this like a phrase says the same in other words."""
MAX_OTHER_WORDS = 2
"""So many members may do so for each that has the words. "Black cat" is like any text on cats."""


def shortlist(subjects: Sequence[Subject], level: int) -> list[Subject]:
    """Those that are worth encoding. A higher topic has several subjects, and so lists things."""
    return [each for each in subjects if level == 1 or is_listable(each.text)][:SUBJECTS_EMBEDDED]


def topic_title(
    subjects: Sequence[Subject],
    vectors: Vectors,
    members: Vectors,
    level: int,
    taken: Collection[str],
) -> str:
    """From a shortlist and its vectors. Word counts alone would choose "steps" or "example"."""
    if not subjects:
        return ""
    cosines = (vectors @ unit(members.mean(axis=0))).clip(0.01)
    factors = (cosines / cosines.max()) ** (SHARPNESS if level == 1 else HIGHER_SHARPNESS)
    subjects = [
        replace(each, weight=each.weight * factor)
        for each, factor in zip(subjects, factors.tolist(), strict=True)
    ]
    if level == 1:
        subjects = list(map(_with_paraphrases, subjects, vectors @ members.T))
    subjects.sort(key=lambda each: -each.worth)
    return title_of(subjects, len(members), 2 if level == 1 else 3, taken)


def _with_paraphrases(subject: Subject, cosines: Vectors) -> Subject:
    alike = [at for at in np.argsort(-cosines).tolist() if cosines[at] >= COVERING_COSINE]
    added = [at for at in alike if at not in subject.covered]
    room = MAX_OTHER_WORDS * len(subject.covered)
    return replace(subject, covered=subject.covered.union(added[:room]))
