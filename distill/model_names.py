"""The public encoders that distill uses unless told otherwise."""

SEARCH_MODEL = "intfloat/e5-small-v2"
SIMILARITY_MODEL = "sentence-transformers/all-MiniLM-L6-v2"
MULTILINGUAL_MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
RERANKER_MODEL = "cross-encoder/ms-marco-MiniLM-L6-v2"

TUNED_MAX_TOKENS = {SEARCH_MODEL: 512, SIMILARITY_MODEL: 256, MULTILINGUAL_MODEL: 128}
"""The models checked against sentence-transformers, and how much of a text each reads."""
