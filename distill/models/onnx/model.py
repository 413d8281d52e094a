"""Running a converted model."""

import json
import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

GRAPH = "model.onnx"
TOKENIZER = "tokenizer.json"
LABELS = "labels.json"
CHARACTERS_PER_TOKEN = 16
"""More than a token ever covers in real text. Cutting there saves tokenizing what is unread."""
SLOW_FUSIONS = ["SkipLayerNormFusion", "DynamicQuantizeMatMulFusion"]
"""On one short text these fused kernels take a sixth longer than the steps that they replace."""


class OnnxModel:
    """Thread-safe. Each text is run alone, one to a core.

    That wastes nothing on padding, and a quantised model's result does not depend on which other
    texts happened to share the batch, so every rerun gives the same memories.
    """

    def __init__(self, folder: Path, max_tokens: int, prefix: str = "") -> None:
        """`prefix` begins the names of the files, where models share a folder."""
        import onnxruntime
        from tokenizers import Tokenizer

        self.folder = folder
        self.max_tokens = max_tokens
        self.labels: list[str] = json.loads((folder / (prefix + LABELS)).read_bytes())
        self._tokenizer = Tokenizer.from_file(str(folder / (prefix + TOKENIZER)))
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(max_tokens)
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.log_severity_level = 3
        self._session = onnxruntime.InferenceSession(
            str(folder / (prefix + GRAPH)),
            options,
            providers=["CPUExecutionProvider"],
            disabled_optimizers=SLOW_FUSIONS,
        )
        self._inputs = [each.name for each in self._session.get_inputs()]

    def tokenize(self, text: str, pair: str | None = None) -> Any:
        """A `tokenizers.Encoding`, cut at `max_tokens`."""
        limit = self.max_tokens * CHARACTERS_PER_TOKEN
        texts = (text,) if pair is None else (text, pair)
        clean: Any = (each[:limit].encode(errors="replace").decode() for each in texts)
        return self._tokenizer.encode(*clean)

    def run(self, encodings: Sequence[Any]) -> list[NDArray[np.float32]]:
        if min(len(encodings), thread_count()) < 2:
            return [self._run_one(each) for each in encodings]
        return list(_threads().map(self._run_one, encodings))

    def _run_one(self, encoding: Any) -> NDArray[np.float32]:
        given = {"ids": encoding.ids, "types": encoding.type_ids}
        inputs = {name: np.array([given[name]], dtype=np.int64) for name in self._inputs}
        output: NDArray[np.float32] = self._session.run(None, inputs)[0]
        return output


def thread_count() -> int:
    if chosen := os.environ.get("DISTILL_THREADS", "").strip():
        return max(1, int(chosen))
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@cache
def _threads() -> ThreadPoolExecutor:
    return ThreadPoolExecutor(thread_count(), thread_name_prefix="model")
