"""The optional cross-encoder, which reads a query and a memory together."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from distill.memory import Memory
from distill.models.onnx.model import OnnxModel
from distill.serve.storage.vectors import Scores
from distill.snapshot.layout import RERANKER_PREFIX, as_said

MAX_TOKENS = 256


class Reranker:
    def __init__(self, folder: Path) -> None:
        self._model = OnnxModel(folder, MAX_TOKENS, RERANKER_PREFIX)

    def logits(self, query: str, memories: Sequence[Memory]) -> Scores:
        outputs = self._model.run([self._model.tokenize(query, as_said(m)) for m in memories])
        return np.array([each[-1] for each in outputs], dtype=np.float32)
