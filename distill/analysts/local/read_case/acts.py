"""What an assistant's sentence does about a request, by a classifier fitted to verdicts.txt."""

import re
from collections.abc import Sequence
from functools import cache
from itertools import pairwise
from pathlib import Path
from zlib import crc32

import numpy as np

from distill.analysts.local.read_case.excerpt import tokens
from distill.hashing import fingerprint, fingerprint_files
from distill.models.encoders import Vectors
from distill.models.kept_arrays import kept_array
from distill.models.similarity import embed, similarity_recipe

EXAMPLES = Path(__file__).with_name("verdicts.txt")
ACTS = DONE, OFFERED, OTHER, PENDING, REFUSED = range(5)
"""In the alphabetical order of the file's headings."""
WORD_FEATURES = 4096
FITTING = 1
"""Raise it when the features or the fitting change, so that stored weights are made again."""

_CLAUSE_END = re.compile(r"; |, and (?=\w+\W+\w+\W+\w)")


def acts_of(sentences: Sequence[str]) -> Vectors:
    """For each sentence, the probability of each act: those of its most telling clause."""
    if not sentences:
        return np.zeros((0, len(ACTS)), dtype=np.float32)
    clauses = [_CLAUSE_END.split(each) for each in sentences]
    texts = [clause for each in clauses for clause in each]
    weights = _weights()
    logits = _features(texts, embed(texts)) @ weights[:, :-1].T + weights[:, -1]
    odds = np.exp(logits - logits.max(axis=1, keepdims=True))
    chances = odds / odds.sum(axis=1, keepdims=True)
    grouped = np.split(chances.round(4), np.cumsum([len(each) for each in clauses])[:-1])
    return np.stack([each[each[:, OTHER].argmin()] for each in grouped])


@cache
def _weights() -> Vectors:
    """A row for each act, with its intercept last. It is fitted once on a machine."""
    recipe = fingerprint(FITTING, fingerprint_files(EXAMPLES), similarity_recipe())
    return kept_array(f"acts-{recipe}", _fit)


def _fit() -> Vectors:
    from sklearn.linear_model import LogisticRegression

    _, *blocks = (each.splitlines() for each in EXAMPLES.read_text("utf-8").split("\n\n"))
    acts, texts = zip(*((act, text) for act, *texts in blocks for text in texts), strict=True)
    model = LogisticRegression(C=30, class_weight="balanced", max_iter=500)
    model.fit(_features(texts, embed(texts)), acts)
    return np.column_stack([model.coef_, model.intercept_]).astype(np.float32)


def _features(texts: Sequence[str], vectors: Vectors) -> Vectors:
    """The vector tells a text's meaning roughly. Its words tell negation, tense and mood."""
    frames = np.zeros((len(texts), WORD_FEATURES), dtype=np.float32)
    for row, text in zip(frames, texts, strict=True):
        spelled = (
            text.casefold().replace("’", "'").replace("n't", " not").replace("cannot", "can not")
        )
        said = ["^", *(each[0] for each in tokens(spelled))]
        terms = {*said, *map(" ".join, pairwise(said))}
        row[[crc32(term.encode()) % WORD_FEATURES for term in terms]] = len(terms) ** -0.4
    return np.hstack([vectors, frames])
