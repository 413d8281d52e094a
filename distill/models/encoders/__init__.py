"""Encoders turn text into unit vectors. A snapshot records its encoder as an `EncoderSpec`."""

from dataclasses import dataclass
from typing import Literal, Protocol

import numpy as np
from numpy.typing import NDArray

from distill.model_names import TUNED_MAX_TOKENS

Vectors = NDArray[np.float32]
Purpose = Literal["document", "query"]
BACKENDS = ("onnx", "sentence-transformers", "openai")


class Encoder(Protocol):
    def encode(self, texts: list[str], purpose: Purpose) -> Vectors:
        """A row of unit length for each of one or more texts. Safe to call from any thread."""


@dataclass(frozen=True)
class EncoderSpec:
    model: str
    backend: str
    base_url: str | None = None
    api_key_env: str = "OPENAI_API_KEY"

    @classmethod
    def resolve(
        cls, model: str, backend: str, base_url: str | None, api_key_env: str, **rest: object
    ) -> "EncoderSpec":
        """Settle the backend "auto" by the model alone, so that it is the same on every host.

        `rest` takes the settings that have no bearing on the vectors, such as the price.
        """
        if backend == "auto":
            backend = "onnx" if model in TUNED_MAX_TOKENS else "sentence-transformers"
        return cls(model, backend, base_url, api_key_env)


def prefix_for(model: str, purpose: Purpose) -> str:
    """The E5 family is trained with a prefix that its model files do not declare."""
    if "e5-" not in model.lower():
        return ""
    return "query: " if purpose == "query" else "passage: "
