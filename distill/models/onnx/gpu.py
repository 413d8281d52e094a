"""The same models on a GPU: the original weights in torch, a padded batch at a time."""

import os
import threading
from collections.abc import Sequence
from functools import cached_property
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from distill.models.onnx.model import OnnxModel

TOKENS_AT_ONCE = 16_384


def gpu_device() -> str | None:
    """`DISTILL_DEVICE`, or else CUDA if it works. A machine without the driver imports no torch."""
    if chosen := os.environ.get("DISTILL_DEVICE", "").strip():
        return None if chosen == "cpu" else chosen
    if not Path("/dev/nvidiactl").exists() or not find_spec("torch"):
        return None
    import torch

    return "cuda" if torch.cuda.is_available() else None


class GpuModel(OnnxModel):
    """It keeps the converted model's tokenizer and files, which snapshots carry to readers."""

    def __init__(self, folder: Path, max_tokens: int, name: str, head: str, device: str) -> None:
        super().__init__(folder, max_tokens)
        self._name, self._head, self._device = name, head, device
        self._lock = threading.Lock()

    @cached_property
    def _model(self) -> Any:
        from distill.models.onnx.convert import load_original

        return load_original(self._name, self._head).to(self._device)

    def run(self, encodings: Sequence[Any]) -> list[NDArray[np.float32]]:
        # Longest first, so that a batch holds texts of like length and little padding.
        waiting = sorted(range(len(encodings)), key=lambda row: -len(encodings[row].ids))
        outputs: dict[int, NDArray[np.float32]] = {}
        while len(outputs) < len(waiting):
            start = len(outputs)
            rows = waiting[start : start + TOKENS_AT_ONCE // len(encodings[waiting[start]].ids)]
            with self._lock:
                batch = self._run_batch([encodings[row] for row in rows])
            outputs.update(zip(rows, batch, strict=True))
        return [outputs[row] for row in range(len(encodings))]

    def _run_batch(self, encodings: list[Any]) -> list[NDArray[np.float32]]:
        import torch

        config, lengths = self._model.config, [len(each.ids) for each in encodings]

        def padded(rows: list[list[int]], filler: int = 0) -> Any:
            full = [row + [filler] * (lengths[0] - len(row)) for row in rows]
            return torch.tensor(full, device=self._device)

        inputs = {
            "input_ids": padded([each.ids for each in encodings], config.pad_token_id or 0),
            "attention_mask": padded([[1] * length for length in lengths]),
        }
        if getattr(config, "type_vocab_size", 0) > 1:
            inputs["token_type_ids"] = padded([each.type_ids for each in encodings])
        with torch.inference_mode():
            output = self._model(**inputs)
        if self._head == "sequence":
            return list(output.logits.cpu().numpy())
        if self._head == "span":
            spans = torch.stack([output.start_logits, output.end_logits], dim=1).cpu().numpy()
            return [each[:, :length] for each, length in zip(spans, lengths, strict=True)]
        if self._head == "tokens":
            logits = output.logits.cpu().numpy()
            return [each[:length] for each, length in zip(logits, lengths, strict=True)]
        mask = inputs["attention_mask"][..., None]
        return list(((output.last_hidden_state * mask).sum(1) / mask.sum(1)).cpu().numpy())
