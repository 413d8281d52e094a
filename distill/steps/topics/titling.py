"""A topic's title: of the phrases that its members hold, those nearest to what they all mean."""

from collections.abc import Callable, Sequence

from distill.models.encoders import Vectors
from distill.steps.topics.vectors import unit
from distill.text.english.titles import Subject, weighted

SUBJECTS_EMBEDDED = 16
SHARPNESS = 2.5
"""A phrase at three quarters of the best one's cosine has to cover twice as much."""


def nearest_in_meaning(
    subjects: Sequence[Subject], members: Vectors, embed: Callable[[Sequence[str]], Vectors]
) -> list[Subject]:
    """Counting words alone would choose "steps" or "example", which any text may have."""
    subjects = subjects[:SUBJECTS_EMBEDDED]
    if not subjects:
        return []
    cosines = (embed([each.text for each in subjects]) @ unit(members.mean(axis=0))).clip(0.01)
    factors = dict(zip(subjects, ((cosines / cosines.max()) ** SHARPNESS).tolist(), strict=True))
    return weighted(subjects, factors.__getitem__)


def phrases_allowed(level: int) -> int:
    return 2 if level == 1 else 3
