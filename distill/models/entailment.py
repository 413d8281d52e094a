"""Natural-language inference: does one text imply another?"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from distill.model_names import QUICK_ENTAILMENT_MODEL, STRONG_ENTAILMENT_MODEL
from distill.models.onnx.cache import load_model


class Verdict(NamedTuple):
    """Probabilities; what is left over is "neither"."""

    entailment: float
    contradiction: float


def entail(
    pairs: Sequence[tuple[str, str]], model_name: str = QUICK_ENTAILMENT_MODEL
) -> list[Verdict]:
    """A verdict on each (premise, hypothesis)."""
    if not pairs:
        return []
    model = load_model(model_name, "sequence")
    verdicts = []
    for logits in model.run([model.tokenize(*pair) for pair in pairs]):
        weights = np.exp(logits - logits.max())
        shares = dict(zip(model.labels, (weights / weights.sum()).tolist(), strict=True))
        verdicts.append(Verdict(shares["entailment"], shares.get("contradiction", 0.0)))
    return verdicts


def entailment_odds(premise: str, hypotheses: Sequence[str]) -> list[float]:
    """The strong model's log-odds that each hypothesis follows: about -10 to 10."""
    if not hypotheses:
        return []
    model = load_model(STRONG_ENTAILMENT_MODEL, "sequence")
    follows = model.labels.index("entailment")
    outputs = model.run([model.tokenize(premise, each) for each in hypotheses])
    return [float(logits[follows] - logits[1 - follows]) for logits in outputs]
