"""The GPU's code path, run on the CPU: it must agree with the converted models."""

import numpy as np
import pytest

from distill.model_names import (
    ANSWERING_MODEL,
    QUICK_ENTAILMENT_MODEL,
    SIMILARITY_MODEL,
)
from distill.models.onnx import gpu
from distill.models.onnx.cache import converted
from distill.models.onnx.model import OnnxModel

PAIRS = [
    ("Who keeps bees?", "Ilse does."),
    ("Where is the hive?", "She has kept the hive on the roof of the bakery since last spring."),
    ("Is it warm?", "It has rained all week."),
]


@pytest.mark.parametrize(
    ("name", "head"),
    [
        (SIMILARITY_MODEL, "embedding"),
        (QUICK_ENTAILMENT_MODEL, "sequence"),
        (ANSWERING_MODEL, "span"),
    ],
)
def test_padded_batches_give_what_single_texts_give(monkeypatch, name, head):
    monkeypatch.setattr(gpu, "TOKENS_AT_ONCE", 60)  # two batches
    folder = converted(name, head)
    single, batched = OnnxModel(folder, 64), gpu.GpuModel(folder, 64, name, head, "cpu")
    encodings = [single.tokenize(*pair) for pair in PAIRS]
    for ours, expected in zip(batched.run(encodings), single.run(encodings), strict=True):
        assert ours.shape == expected.shape
        assert np.corrcoef(ours.ravel(), expected.ravel())[0, 1] > 0.95


def test_the_device_can_be_chosen(monkeypatch):
    monkeypatch.setenv("DISTILL_DEVICE", "cpu")
    assert gpu.gpu_device() is None
    monkeypatch.setenv("DISTILL_DEVICE", "mps")
    assert gpu.gpu_device() == "mps"
