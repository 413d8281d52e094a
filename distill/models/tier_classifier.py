"""Sensitivity tiers by meaning: a linear classifier over the vectors that search needs anyway."""

from functools import cache
from itertools import cycle

import numpy as np

from distill.config.encoder import EncoderSettings
from distill.hashing import fingerprint, fingerprint_files
from distill.memory import TIERS
from distill.model_names import SIMILARITY_MODEL
from distill.models.embedder import Embedder
from distill.models.encoders import EncoderSpec, Vectors
from distill.models.encoders.loading import load_encoder
from distill.models.kept_arrays import kept_array
from distill.models.ledger import Ledger
from distill.text.english.tiers import EXAMPLES_FILE, NO_TIER, read_examples

FITTING = 1
"""Raise it when the fitting changes, so that stored weights are made again."""
LABELS = sorted([*TIERS, NO_TIER])
SPEAKERS = ("", "user: ", "", "assistant: ", "user: ")
"""A passage is encoded with its speaker, and other memories without one."""


class TierClassifier:
    def __init__(self, encoder: EncoderSettings, ledger: Ledger) -> None:
        """A server's vectors are paid for, so a small local encoder stands in for it."""
        local = EncoderSettings(model=SIMILARITY_MODEL) if encoder.backend == "openai" else encoder
        self._embed = Embedder(local, ledger)
        self.recipe = fingerprint(FITTING, self._embed.recipe, fingerprint_files(EXAMPLES_FILE))

    def __call__(self, texts: list[str], owner: str) -> list[dict[str, float]]:
        """Each tier's probability for each text."""
        if not texts:
            return []
        weights = _weights(self._embed.spec, self.recipe)
        logits = self._embed(texts, owner) @ weights[:, :-1].T + weights[:, -1]
        odds = np.exp(logits - logits.max(axis=1, keepdims=True))
        rows = (odds / odds.sum(axis=1, keepdims=True)).round(3).tolist()
        return [{k: p for k, p in zip(LABELS, row, strict=True) if k != NO_TIER} for row in rows]


@cache
def _weights(spec: EncoderSpec, recipe: str) -> Vectors:
    """Fitted on their first use on a machine, which takes a few seconds."""
    return kept_array(f"tiers-{recipe}", lambda: _fit(spec))


def _fit(spec: EncoderSpec) -> Vectors:
    """A row for each label, with its intercept last."""
    from sklearn.linear_model import LogisticRegression

    examples = read_examples()
    texts = [speaker + text for speaker, (text, _) in zip(cycle(SPEAKERS), examples)]
    vectors = load_encoder(spec).encode(texts, "document")
    # Encoders spread texts more or less widely. Scaled alike, they can share one threshold.
    centre = vectors.mean(axis=0)
    spread = np.linalg.norm(vectors - centre, axis=1).mean()
    model = LogisticRegression(C=20, class_weight="balanced", max_iter=500)
    model.fit((vectors - centre) / spread, [tier for _, tier in examples])
    slopes = model.coef_ / spread
    return np.column_stack([slopes, model.intercept_ - slopes @ centre]).astype(np.float32)
