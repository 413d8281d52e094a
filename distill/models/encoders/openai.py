"""Embeddings from an OpenAI-compatible server."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from distill.errors import DistillError
from distill.models.encoders import EncoderSpec, Purpose, Vectors, prefix_for
from distill.models.remote.endpoint import Endpoint
from distill.models.remote.troubles import Kind, Trouble

# A token is at least a byte, so these keep within OpenAI's limits whatever the language.
WINDOW_CHARACTERS = 2000
REQUEST_BYTES = 250_000
REQUEST_TEXTS = 256
MIN_WINDOW_CHARACTERS = 100
QUERY_RETRIES = 1
"""An agent is waiting for a query's vector."""


class OpenAIEncoder:
    def __init__(self, spec: EncoderSpec) -> None:
        self.model = spec.model
        self.endpoint = Endpoint("encoder", spec.base_url, spec.api_key_env)

    def encode(self, texts: list[str], purpose: Purpose) -> Vectors:
        texts = [text.encode(errors="replace").decode() for text in texts]
        try:
            return np.concatenate(
                [self._encode(group, purpose, WINDOW_CHARACTERS) for group in request_groups(texts)]
            )
        except Trouble as trouble:
            raise self.endpoint.error(trouble, self.model) from None

    def request(self, inputs: list[str]) -> dict[str, Any]:
        return self.endpoint.attempt_json(
            lambda client: client.embeddings.with_raw_response.create(
                model=self.model, input=inputs, encoding_format="float"
            )
        )

    def _encode(self, texts: list[str], purpose: Purpose, size: int) -> Vectors:
        """A long text's vector is the mean over its windows, which shrink until they fit."""
        rows, windows = [], []
        for row, text in enumerate(texts):
            text = text.strip() or "."  # an empty input is an error
            for start in range(0, len(text), size):
                rows.append(row)
                windows.append(prefix_for(self.model, purpose) + text[start : start + size])
        try:
            vectors = np.concatenate([self._fetch(g, purpose) for g in request_groups(windows)])
        except Trouble as trouble:
            if trouble.kind != Kind.TOO_LONG or size // 2 < MIN_WINDOW_CHARACTERS:
                raise
            return self._encode(texts, purpose, size // 2)
        sums = np.zeros((len(texts), vectors.shape[1]), dtype=np.float32)
        np.add.at(sums, rows, vectors * np.array([[len(window)] for window in windows]))
        unit: Vectors = sums / np.linalg.norm(sums, axis=1, keepdims=True)
        return unit

    def _fetch(self, inputs: list[str], purpose: Purpose) -> Vectors:
        retries = QUERY_RETRIES if purpose == "query" else None
        body = self.endpoint.retrying(lambda: self.request(inputs), retries)
        try:
            data = sorted(body["data"], key=lambda each: each.get("index", 0))
            vectors = np.array([each["embedding"] for each in data], dtype=np.float32)
            lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
            if vectors.shape[:-1] == (len(inputs),) and np.all(
                np.isfinite(lengths) & (lengths > 0)
            ):
                return np.asarray(vectors / lengths, dtype=np.float32)
        except (KeyError, TypeError, ValueError, AttributeError):
            pass
        raise DistillError(
            f"The server at {self.endpoint.url} did not return a vector for each text. Check that "
            f"{self.model!r}, the `model` under [encoder], is an embedding model."
        )


def request_groups(texts: Sequence[str]) -> Iterator[list[str]]:
    """The texts in order, as many at a time as one request takes."""
    group: list[str] = []
    size = 0
    for text in texts:
        length = len(text.encode(errors="replace"))
        if group and (size + length > REQUEST_BYTES or len(group) == REQUEST_TEXTS):
            yield group
            group, size = [], 0
        group.append(text)
        size += length
    if group:
        yield group
