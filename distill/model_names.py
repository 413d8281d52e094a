"""The public models that distill uses, and the revision of each."""

from functools import cache
from pathlib import Path

from distill.files import checksum

SEARCH_MODEL = "intfloat/e5-small-v2"
SIMILARITY_MODEL = "sentence-transformers/all-MiniLM-L6-v2"
MULTILINGUAL_MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
RERANKER_MODEL = "cross-encoder/ms-marco-MiniLM-L6-v2"
ANSWERING_MODEL = "deepset/tinyroberta-squad2"
QUICK_ENTAILMENT_MODEL = "cross-encoder/nli-MiniLM2-L6-H768"
STRONG_ENTAILMENT_MODEL = "MoritzLaurer/deberta-v3-base-zeroshot-v2.0"
CARD_MODEL = "distill/card-reader"

FINE_TUNED = {
    CARD_MODEL: (MULTILINGUAL_MODEL, Path(__file__).with_name("models") / "cards.safetensors")
}
"""Our own models: each is a public one, and the file of what training changed in it."""

REVISIONS = {
    SEARCH_MODEL: "ffb93f3bd4047442299a41ebb6fa998a38507c52",
    SIMILARITY_MODEL: "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
    MULTILINGUAL_MODEL: "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
    RERANKER_MODEL: "233902d25c440f23af6f7d6e94d2946bac0bee0a",
    ANSWERING_MODEL: "12b287c9df677e28b07f0a023850dba68c997dbf",
    QUICK_ENTAILMENT_MODEL: "b95119ce93d3e065de6214e38cd4a97b0f2f2c6d",
    STRONG_ENTAILMENT_MODEL: "8e7e5af5983a0ddb1a5b45a38b129ab69e2258e8",
}
"""The commits that are downloaded. Changing one redoes the work that rests on that model."""

TUNED_MAX_TOKENS = {SEARCH_MODEL: 512, SIMILARITY_MODEL: 256, MULTILINGUAL_MODEL: 128}
"""The models checked against sentence-transformers, and how much of a text each reads."""


@cache
def _digest(path: Path) -> str:
    return checksum(path)[:12]


def with_revision(name: str) -> str:
    """A model as recipes and caches know it. One that the operator chose has only its name."""
    if name in FINE_TUNED:
        base, changes = FINE_TUNED[name]
        return f"{with_revision(base)}+{_digest(changes)}"
    return f"{name}@{REVISIONS[name]}" if name in REVISIONS else name
