"""How much a conversation resembles a study's cases, which decides whether it is read at all."""

from collections.abc import Callable, Sequence

from distill.analysts.jobs.read_case import Line
from distill.models.encoders import Vectors
from distill.snapshot.terms import terms

OPENING_MESSAGES = 4
SHARED_WORD = 0.1
"""What a word in common with `about` adds to a likeness. Small talk dilutes an embedding."""


def likeness_to(
    abouts: Sequence[str],
    about_vectors: Vectors,
    lines: Sequence[Line],
    encode: Callable[[list[str]], Vectors],
) -> list[float]:
    """How near a conversation comes to each sentence, in its opening or any user's message."""
    spoken = [each for each in lines if each.role != "tool"]
    texts = [each.text for each in spoken if each.role == "user"]
    texts.append(" ".join(each.text for each in spoken[:OPENING_MESSAGES]))
    nearness, words = about_vectors @ encode(texts).T, set(terms(" ".join(texts)))
    return [
        float(near) + SHARED_WORD * bool(words.intersection(terms(about)))
        for about, near in zip(abouts, nearness.max(axis=1), strict=True)
    ]
