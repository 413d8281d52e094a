"""Sentence vectors for the local analyst.

Always the same model, whatever encoder search uses: classifiers and thresholds are fitted to it.
"""

from collections.abc import Sequence

import numpy as np

from distill.hashing import fingerprint
from distill.model_names import SIMILARITY_MODEL
from distill.models.encoders import EncoderSpec, Vectors
from distill.models.encoders.loading import load_encoder
from distill.models.kept_arrays import kept_array
from distill.models.onnx.cache import model_recipe
from distill.models.onnx.gpu import gpu_device

DIMENSIONS = 384
MAX_REMEMBERED = 50_000

_recent: dict[str, Vectors] = {}
"""Several jobs read the same sentences one after another."""


def embed(texts: Sequence[str]) -> Vectors:
    """A unit vector for each text."""
    if not texts:
        return np.zeros((0, DIMENSIONS), dtype=np.float32)
    known = {text: vector for text in texts if (vector := _recent.get(text)) is not None}
    if new := [text for text in dict.fromkeys(texts) if text not in known]:
        encoder = load_encoder(EncoderSpec(SIMILARITY_MODEL, "onnx"))
        known.update(zip(new, encoder.encode(new, "document"), strict=True))
        if len(_recent) > MAX_REMEMBERED:
            _recent.clear()
        _recent.update(known)
    return np.stack([known[text] for text in texts])


def embed_examples(texts: Sequence[str]) -> Vectors:
    """The same for the package's own examples, which every run would otherwise encode again."""
    recipe = fingerprint(similarity_recipe(), list(texts))
    return kept_array(f"examples-{recipe}", lambda: embed(texts))


def similarity_recipe() -> str:
    """All that decides these vectors on this machine."""
    return fingerprint(model_recipe(SIMILARITY_MODEL), bool(gpu_device()))
