"""Any sentence-transformers model, on a GPU where there is one."""

import threading

import numpy as np

from distill.errors import DistillError
from distill.model_names import REVISIONS
from distill.models.encoders import Purpose, Vectors, prefix_for


class SentenceTransformerEncoder:
    def __init__(self, name: str) -> None:
        try:
            from sentence_transformers import SentenceTransformer

            self._model = SentenceTransformer(name, revision=REVISIONS.get(name))
        except ImportError:
            raise DistillError(
                f"The encoder {name} needs sentence-transformers: install it."
            ) from None
        except (OSError, ValueError) as error:
            raise DistillError(
                f"The encoder {name} could not be loaded ({str(error).splitlines()[0][:200]}). "
                "Check `model` under [encoder] in distill.toml, and that huggingface.co can be "
                "reached."
            ) from None
        self._name = name
        self._lock = threading.Lock()  # its tokenizer cannot be shared between threads

    def encode(self, texts: list[str], purpose: Purpose) -> Vectors:
        encode = self._model.encode_query if purpose == "query" else self._model.encode_document
        with self._lock:
            vectors = encode(
                [text.encode(errors="replace").decode() for text in texts],
                prompt=prefix_for(self._name, purpose) or None,
                normalize_embeddings=True,
                show_progress_bar=False,
            )
        return np.asarray(vectors, dtype=np.float32)
