"""A fine-tuned model, kept as what training changed in a public one.

Changes are small beside the weights, so eight bits hold them, and the word vectors do not change.
"""

from pathlib import Path
from typing import Any

import torch
import transformers
from safetensors.torch import load_file, save_file

from distill.model_names import REVISIONS

KEPT_LAYERS = 9
"""Of twelve. The top of a sentence encoder serves its pooling, and costs a quarter of the time."""
_SCALE = ".scale"
_HEAD = "classifier."


def load_base(name: str, outputs: int, **options: Any) -> Any:
    """The public model with an untrained head on each token."""
    return transformers.AutoModelForTokenClassification.from_pretrained(
        name,
        revision=REVISIONS[name],
        num_labels=outputs,
        num_hidden_layers=KEPT_LAYERS,
        dtype=torch.float32,
        **options,
    )


def save_changes(model: Any, before: dict[str, Any], path: Path) -> None:
    """`before` holds the weights that were trained, as they were."""
    stored = {}
    for name, weights in model.state_dict().items():
        if name.startswith(_HEAD) or (name in before and weights.ndim == 1):
            stored[name] = weights
        elif name in before:
            change = weights - before[name]
            scale = change.abs().amax(dim=1, keepdim=True).clamp(min=1e-12) / 127
            stored[name], stored[name + _SCALE] = (change / scale).round().to(torch.int8), scale
    save_file(stored, path)


def load_fine_tuned(base: str, path: Path, **options: Any) -> Any:
    stored = load_file(path)
    model = load_base(base, len(stored[f"{_HEAD}bias"]), **options)
    for name, weights in model.state_dict().items():
        if name + _SCALE in stored:
            weights += stored[name] * stored[name + _SCALE]
        elif name in stored:
            weights.copy_(stored[name])
    return model.eval()
