"""A second opinion from a zero-shot model, where a quicker one may be wrong.

It costs ten times as much, so it is asked only where a mistake would do harm.
"""

from functools import lru_cache

from distill.model_names import STRONG_ENTAILMENT_MODEL
from distill.models.entailment import entail


@lru_cache(maxsize=4096)
def odds_that(hypothesis: str, text: str) -> float:
    return entail([(text, hypothesis)], STRONG_ENTAILMENT_MODEL)[0].entailment
