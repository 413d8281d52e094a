"""Extractive question answering: which span of a text answers a question?"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from distill.model_names import ANSWERING_MODEL
from distill.models.onnx.cache import load_model

MAX_ANSWER_TOKENS = 24


class Span(NamedTuple):
    text: str
    start: int
    end: int
    margin: float
    """Log-odds of this span against "the text does not say". Below zero, it likely does not."""


def find_answers(pairs: Sequence[tuple[str, str]], model_name: str = ANSWERING_MODEL) -> list[Span]:
    """The best span for each (question, text). The model reads the first 512 tokens."""
    if not pairs:
        return []
    model = load_model(model_name, "span")
    encodings = [model.tokenize(*pair) for pair in pairs]
    readings = zip(pairs, encodings, model.run(encodings), strict=True)
    return [_best_span(text, encoding, logits) for (_, text), encoding, logits in readings]


def rate_spans(question: str, text: str, spans: Sequence[tuple[int, int]]) -> list[float]:
    """How likely an answer is to lie in each (start, end) of the text, as a relative log-score."""
    model = load_model(ANSWERING_MODEL, "span")
    encoding = model.tokenize(question, text)
    [logits] = model.run([encoding])
    in_text = np.array([part == 1 for part in encoding.sequence_ids])
    starts, ends = np.array(encoding.offsets).T
    tokens = (in_text & (starts < end) & (ends > start) for start, end in spans)
    return [float(logits[:, each].max(axis=1).sum()) if each.any() else -np.inf for each in tokens]


def _best_span(text: str, encoding: Any, logits: NDArray[np.float32]) -> Span:
    inside = np.flatnonzero([part == 1 for part in encoding.sequence_ids])
    if not len(inside):
        return Span("", 0, 0, -np.inf)
    scores = logits[0][inside, None] + logits[1][None, inside]
    lengths = inside[None, :] - inside[:, None]
    scores[(lengths < 0) | (lengths >= MAX_ANSWER_TOKENS)] = -np.inf
    first, last = np.unravel_index(scores.argmax(), scores.shape)
    start, end = encoding.offsets[inside[first]][0], encoding.offsets[inside[last]][1]
    return Span(text[start:end], start, end, float(scores[first, last] - logits[:, 0].sum()))
