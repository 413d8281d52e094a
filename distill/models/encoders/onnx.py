"""The tuned encoder for a CPU: a mean-pooled transformer in ONNX Runtime."""

from pathlib import Path

import numpy as np

from distill.model_names import TUNED_MAX_TOKENS
from distill.models.encoders import Purpose, Vectors, prefix_for
from distill.models.onnx.cache import load_model
from distill.models.onnx.model import OnnxModel


class OnnxEncoder:
    def __init__(self, name: str, folder: Path | None = None) -> None:
        """`folder` holds the model's files where they come with a snapshot."""
        max_tokens = TUNED_MAX_TOKENS.get(name, 256)
        self.name = name
        self.model = (
            OnnxModel(folder, max_tokens) if folder else load_model(name, "embedding", max_tokens)
        )

    def encode(self, texts: list[str], purpose: Purpose) -> Vectors:
        prefix = prefix_for(self.name, purpose)
        vectors = np.stack(self.model.run([self.model.tokenize(prefix + text) for text in texts]))
        unit: Vectors = vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
        return unit
