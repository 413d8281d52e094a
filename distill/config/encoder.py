"""The models that turn text into vectors."""

from typing import Literal

from pydantic import Field

from distill.config.section import Section
from distill.model_names import SEARCH_MODEL, SIMILARITY_MODEL


class EncoderSettings(Section):
    """The models that turn text into vectors."""

    model: str = SEARCH_MODEL
    """The encoder behind search: a Hugging Face name, a folder, or a model of the server."""
    backend: Literal["auto", "onnx", "sentence-transformers", "openai"] = "auto"
    """What runs it. "auto" is ONNX Runtime for the tuned models, else sentence-transformers."""
    base_url: str | None = None
    """For the "openai" backend: an OpenAI-compatible server, if not OpenAI's own."""
    api_key_env: str = "OPENAI_API_KEY"
    """For the "openai" backend: the environment variable that holds the key."""
    price: float | None = Field(default=None, ge=0, allow_inf_nan=False)
    """For the "openai" backend: dollars for a million tokens, if no known provider lists it."""

    def for_grouping(self) -> "EncoderSettings":
        """The encoder that clusters texts.

        The default search encoder is trained to match questions to answers, and one trained on
        likeness groups better. An encoder that the operator chose does both jobs.
        """
        if self.model == SEARCH_MODEL and self.backend != "openai":
            return self.model_copy(update={"model": SIMILARITY_MODEL})
        return self
