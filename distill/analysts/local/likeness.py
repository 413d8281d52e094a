"""How like a text is to the nearest examples of each label, in a file of `label | text` lines."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from pathlib import Path

import numpy as np

from distill.models.encoders import Vectors
from distill.models.similarity import embed, embed_examples

NEIGHBOURS = 2


def likeness_to_examples(texts: Sequence[str], examples: Path, frame: str) -> dict[str, Vectors]:
    """By label, a cosine for each text. `frame` words an example as the texts are worded."""
    vectors = embed(texts)
    return {
        label: np.sort(vectors @ own.T)[:, -NEIGHBOURS:].mean(axis=1)
        for label, own in _vectors(examples, frame).items()
    }


@cache
def _vectors(examples: Path, frame: str) -> dict[str, Vectors]:
    texts = defaultdict(list)
    for line in examples.read_text(encoding="utf-8").splitlines():
        label, _, text = line.partition(" | ")
        if text and not label.startswith("#"):
            texts[label].append(frame.format(text))
    return {label: embed_examples(own) for label, own in texts.items()}
