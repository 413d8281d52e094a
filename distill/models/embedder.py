"""An encoder behind the ledger, so that each text is embedded once."""

from collections.abc import Sequence

import numpy as np

from distill.config.encoder import EncoderSettings
from distill.hashing import fingerprint
from distill.model_names import SIMILARITY_MODEL, with_revision
from distill.models.encoders import EncoderSpec, Vectors
from distill.models.encoders.loading import load_encoder
from distill.models.ledger import Ledger
from distill.models.onnx.cache import model_recipe
from distill.models.similarity import embed

JOB = "embedding"
TEXTS_AT_ONCE = 512


class Embedder:
    def __init__(self, settings: EncoderSettings, ledger: Ledger) -> None:
        self.spec = EncoderSpec.resolve(**settings.model_dump())
        self.recipe = fingerprint(_weights(self.spec), self.spec.backend, self.spec.base_url)
        self.ledger = ledger

    def __call__(self, texts: Sequence[str], owner: str | Sequence[str | None] | None) -> Vectors:
        """A unit vector for each text. `owner` is the user behind all texts, or behind each."""
        if not texts:
            return np.zeros((0, 0), dtype=np.float32)
        owners = [owner] * len(texts) if owner is None or isinstance(owner, str) else owner
        keys = self.keys(texts, owners)
        owner_of = dict(zip(keys, owners, strict=True))
        stored = self.ledger.get(owner_of)
        missing = list({k: t for k, t in zip(keys, texts, strict=True) if k not in stored}.items())
        for start in range(0, len(missing), TEXTS_AT_ONCE):
            batch = missing[start : start + TEXTS_AT_ONCE]
            for (key, _), vector in zip(batch, self._encode([t for _, t in batch]), strict=True):
                stored[key] = self.store(key, owner_of[key], vector)
        # Fresh vectors go through the stored precision too, or a rerun would differ from this run.
        joined = np.frombuffer(b"".join(stored[key] for key in keys), dtype=np.float16)
        return joined.reshape(len(keys), -1).astype(np.float32)

    def keys(self, texts: Sequence[str], owners: Sequence[str | None]) -> list[str]:
        return [fingerprint(self.recipe, *pair) for pair in zip(owners, texts, strict=True)]

    def store(self, key: str, owner: str | None, vector: Vectors) -> bytes:
        value = vector.astype(np.float16).tobytes()
        self.ledger.put(key, owner, JOB, value)
        return value

    def _encode(self, texts: list[str]) -> Vectors:
        if (self.spec.model, self.spec.backend) == (SIMILARITY_MODEL, "onnx"):
            return embed(texts)  # the local analyst has often just embedded the same texts
        rows = {text: row for row, text in enumerate(dict.fromkeys(texts))}
        vectors = load_encoder(self.spec).encode(list(rows), "document")
        return vectors[[rows[text] for text in texts]]


def _weights(spec: EncoderSpec) -> str:
    if spec.backend == "openai":  # a server runs its own copy, and its vectors were paid for
        return spec.model
    return model_recipe(spec.model) if spec.backend == "onnx" else with_revision(spec.model)
