"""Convert a Hugging Face model to a quantised ONNX file.

`Converter` runs it as a program, and writes it a line of JSON for each model: [NAME, HEAD, FOLDER].
"""

import gc
import json
import sys
from pathlib import Path
from typing import Any

import torch
import transformers
from onnxruntime.quantization import QuantType, quantize_dynamic

from distill.model_names import FINE_TUNED, REVISIONS
from distill.models.fine_tuned import load_fine_tuned
from distill.models.onnx.converter import DONE
from distill.models.onnx.model import GRAPH, LABELS, TOKENIZER

LOADERS = {
    "embedding": "AutoModel",
    "sequence": "AutoModelForSequenceClassification",
    "tokens": "AutoModelForTokenClassification",
    "span": "AutoModelForQuestionAnswering",
}


class SingleText(torch.nn.Module):  # type: ignore[misc]
    """The model on one unpadded text, with one output and no batch dimension on it."""

    def __init__(self, model: Any, head: str) -> None:
        super().__init__()
        self.model, self.head = model, head

    def forward(self, ids: Any, types: Any) -> Any:
        has_types = getattr(self.model.config, "type_vocab_size", 0) > 1
        output = self.model(input_ids=ids, **{"token_type_ids": types} if has_types else {})
        if self.head == "embedding":
            return output.last_hidden_state[0].mean(0)
        if self.head == "span":
            return torch.stack([output.start_logits[0], output.end_logits[0]])
        return output.logits[0]


def load_original(name: str, head: str, **options: str) -> Any:
    if name in FINE_TUNED:
        base, changes = FINE_TUNED[name]
        return load_fine_tuned(base, changes, **options)
    loader = getattr(transformers, LOADERS[head])
    revision = REVISIONS.get(name)
    return loader.from_pretrained(name, revision=revision, dtype=torch.float32, **options).eval()


def convert(name: str, head: str, folder: Path) -> None:
    model = load_original(name, head, attn_implementation="eager")
    public = FINE_TUNED[name][0] if name in FINE_TUNED else name
    tokenizer = transformers.AutoTokenizer.from_pretrained(public, revision=REVISIONS.get(public))
    ids = tokenizer("An example", "to trace the model with", return_tensors="pt").input_ids
    exact = folder / "exact.onnx"
    torch.onnx.export(
        SingleText(model, head).eval(),
        (ids, torch.zeros_like(ids)),
        str(exact),
        input_names=["ids", "types"],
        dynamic_axes={"ids": {1: "length"}, "types": {1: "length"}},
        opset_version=17,
        dynamo=False,
    )
    quantize_dynamic(
        exact,
        folder / GRAPH,
        op_types_to_quantize=["MatMul", "Gather"],
        nodes_to_exclude=_kept_exact(model.config),
        per_channel=True,
        reduce_range=True,  # the full range overflows on processors without VNNI
        weight_type=QuantType.QInt8,
        extra_options={"MatMulConstBOnly": True},
    )
    exact.unlink()
    tokenizer.backend_tokenizer.save(str(folder / TOKENIZER))
    labels = [label for _, label in sorted(model.config.id2label.items())]
    (folder / LABELS).write_text(json.dumps(labels))


def _kept_exact(config: Any) -> list[str]:
    """In DeBERTa, the product that ends each feed-forward block.

    With these exact and the rest in eight bits, its log-odds move by 0.7 on average, on a scale
    of ±10, and now and then by several.
    """
    if not config.model_type.startswith("deberta"):
        return []
    layers = range(config.num_hidden_layers)
    return [f"/model/deberta/encoder/layer.{n}/output/dense/MatMul" for n in layers]


def main() -> None:
    for line in sys.stdin:
        name, head, folder = json.loads(line)
        convert(name, head, Path(folder))
        gc.collect()
        print(DONE, flush=True)


if __name__ == "__main__":
    main()
