"""From a spec to the encoder that it describes. Each backend is imported only when used."""

from functools import cache

from distill.models.encoders import Encoder, EncoderSpec


@cache
def load_encoder(spec: EncoderSpec) -> Encoder:
    if spec.backend == "onnx":
        from distill.models.encoders.onnx import OnnxEncoder

        return OnnxEncoder(spec.model)
    if spec.backend == "openai":
        from distill.models.encoders.openai import OpenAIEncoder

        return OpenAIEncoder(spec)
    from distill.models.encoders.torch import SentenceTransformerEncoder

    return SentenceTransformerEncoder(spec.model)
