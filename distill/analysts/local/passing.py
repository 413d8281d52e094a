"""Whether a claim tells of something that passes: a cold, a mood, a complaint about one day.

A chat model files these beside lasting conditions and tastes, so the profile asks this under both
analysts. A claim is like the examples that are nearest to it.
"""

from collections.abc import Sequence
from pathlib import Path

from distill.analysts.local.likeness import likeness_to_examples
from distill.hashing import fingerprint, fingerprint_files
from distill.model_names import SIMILARITY_MODEL
from distill.models.onnx.cache import model_recipe
from distill.text.english import lexicon
from distill.text.english.words import words

EXAMPLES = Path(__file__).with_name("passing.txt")
MIN_LEAD = 0.03
"""In cosine. Where it is close, the analyst's word stands."""


def are_passing(texts: Sequence[str]) -> list[bool]:
    if not texts:
        return []
    likeness = likeness_to_examples(texts, EXAMPLES, "The user {}.")
    leads = (likeness["passing"] - likeness["lasting"]).tolist()
    return [lead >= MIN_LEAD and is_readable(text) for lead, text in zip(leads, texts, strict=True)]


def is_readable(text: str) -> bool:
    """Whether it is English. To the similarity model, all texts of another language are alike."""
    plain = [word for word in words(text) if not word.istitle()]
    return 3 * sum(map(lexicon.is_ordinary, plain)) >= 2 * len(plain)


def passing_recipe() -> str:
    return fingerprint(model_recipe(SIMILARITY_MODEL), fingerprint_files(EXAMPLES))
