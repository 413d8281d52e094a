"""Whether a claim tells of something that passes: a cold, a mood, a complaint about one day.

A chat model files these beside lasting conditions and tastes, so the profile asks this under both
analysts. A claim is like the examples that are nearest to it.
"""

from collections.abc import Sequence
from functools import cache
from pathlib import Path

import numpy as np

from distill.hashing import fingerprint, fingerprint_files
from distill.model_names import SIMILARITY_MODEL
from distill.models.encoders import Vectors
from distill.models.onnx.cache import model_recipe
from distill.models.similarity import embed
from distill.text.english import lexicon
from distill.text.english.words import words

EXAMPLES = Path(__file__).with_name("passing.txt")
NEIGHBOURS = 2
MIN_LEAD = 0.03
"""In cosine. Where it is close, the analyst's word stands."""


def are_passing(texts: Sequence[str]) -> list[bool]:
    if not texts:
        return []
    vectors = embed(texts)
    passing, lasting = (
        np.sort(vectors @ _examples(kind).T)[:, -NEIGHBOURS:].mean(axis=1)
        for kind in ("passing", "lasting")
    )
    leads = (passing - lasting).tolist()
    return [lead >= MIN_LEAD and is_readable(text) for lead, text in zip(leads, texts, strict=True)]


def is_readable(text: str) -> bool:
    """Whether it is English. To the similarity model, all texts of another language are alike."""
    plain = [word for word in words(text) if not word.istitle()]
    return 3 * sum(map(lexicon.is_ordinary, plain)) >= 2 * len(plain)


def passing_recipe() -> str:
    return fingerprint(model_recipe(SIMILARITY_MODEL), fingerprint_files(EXAMPLES))


@cache
def _examples(kind: str) -> Vectors:
    lines = (line.partition(" | ") for line in EXAMPLES.read_text(encoding="utf-8").splitlines())
    return embed([f"The user {text}." for label, _, text in lines if label == kind])
