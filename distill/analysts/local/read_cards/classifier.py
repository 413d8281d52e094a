"""Small classifiers over sentence vectors, fitted to the examples in examples/."""

import io
import re
import zlib
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from itertools import cycle, pairwise
from pathlib import Path

import numpy as np

from distill.files import write_atomically
from distill.hashing import fingerprint
from distill.model_names import SIMILARITY_MODEL
from distill.models.encoders import Vectors
from distill.models.onnx.cache import cache_folder, model_recipe
from distill.models.similarity import embed

EXAMPLES = Path(__file__).with_name("examples")
FITTING = 2
"""Raise it when the features or the fitting change, so that stored weights are made again."""
WORD_FEATURES = 4096
FILLERS_PER_FRAME = 3
Odds = dict[str, float]


@dataclass(frozen=True)
class Classifier:
    labels: list[str]
    weights: Vectors

    def __call__(self, texts: Sequence[str]) -> list[Odds]:
        """Each label's probability for each text."""
        logits = _features(texts) @ self.weights.T
        odds = np.exp(logits - logits.max(axis=1, keepdims=True))
        rows = (odds / odds.sum(axis=1, keepdims=True)).round(4).tolist()
        return [dict(zip(self.labels, row, strict=True)) for row in rows]


def likeliest(odds: Odds) -> str:
    return max(odds, key=odds.__getitem__)


@cache
def classifier(name: str) -> Classifier:
    """Fitted on its first use on a machine, which takes a few seconds."""
    examples = read_examples(name)
    if name == "acts":
        examples["fact"] = [line for lines in read_examples("subjects").values() for line in lines]
    version = fingerprint(FITTING, model_recipe(SIMILARITY_MODEL), examples)
    path = cache_folder() / "classifiers" / f"{name}-{version}.npy"
    try:
        weights = np.load(path)
    except (OSError, ValueError, EOFError):
        weights = _fit(examples)
        np.save(buffer := io.BytesIO(), weights)
        with suppress(OSError):  # a read-only cache costs only time
            write_atomically(path, buffer.getvalue())
    return Classifier(sorted(examples), weights)


def read_examples(name: str) -> dict[str, list[str]]:
    examples: dict[str, list[str]] = {}
    text = (EXAMPLES / f"{name}.txt").read_text("utf-8")
    for label, body in re.findall(r"^\[(.+)\]\n((?:.+\n)+)", text, re.MULTILINE):
        examples[label] = body.splitlines()
    fillers = cycle(examples.pop("*", ()))
    return {
        label: [
            re.sub(r"\*", lambda _: next(fillers), line)
            for line in lines
            for _ in range(FILLERS_PER_FRAME if "*" in line else 1)
        ]
        for label, lines in examples.items()
    }


def _fit(examples: dict[str, list[str]]) -> Vectors:
    from sklearn.linear_model import LogisticRegression

    texts = [line for lines in examples.values() for line in lines]
    labels = [label for label, lines in examples.items() for _ in lines]
    model = LogisticRegression(C=50, fit_intercept=False, class_weight="balanced", max_iter=500)
    weights: Vectors = model.fit(_features(texts), labels).coef_.astype(np.float32)
    return weights


def _features(texts: Sequence[str]) -> Vectors:
    """The vector tells a text's topic. Its words and word pairs tell its grammatical frame."""
    frames = np.zeros((len(texts), WORD_FEATURES), dtype=np.float32)
    for row, text in zip(frames, texts, strict=True):
        tokens = [
            "^",
            *re.findall(r"[a-z]+|0+|[$€£@%]", re.sub(r"\d", "0", re.sub("['’]", "", text.lower()))),
        ]
        terms = {*tokens, *map(" ".join, pairwise(tokens))}
        row[[zlib.crc32(term.encode()) % WORD_FEATURES for term in terms]] = 0.8 / len(terms) ** 0.5
    return np.hstack([embed(texts), frames, np.ones((len(texts), 1), dtype=np.float32)])
