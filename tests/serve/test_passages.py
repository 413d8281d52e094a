"""Passages, and the encoders that turn them into vectors."""

import numpy as np
import pytest

from distill.model_names import SEARCH_MODEL
from distill.models.encoders import EncoderSpec
from distill.models.encoders.loading import load_encoder
from distill.steps.passages import MAX_TOKENS
from distill.text.tokens import count_tokens
from tests.serve.library import talk


def test_a_passage_is_indexed_with_who_when_and_about_what():
    turns = ("My boiler leaks.", "Which boiler do you have?", "The blue one.")
    reply = talk("ana", "c", "2025-02-03", *turns)[2]
    assert reply.text == reply.sources[0].quote == "The blue one."
    assert (
        reply.data["prefix"] == "user, 2025-02-03, about boiler, asked: Which boiler do you have?"
    )


@pytest.mark.parametrize(
    "content",
    ["One fact. Then another one!\n\n" * 90, "word " * 900, "x,y" * 1500, "没有空格的句子" * 200],
    ids=["sentences", "one sentence", "one word", "no spaces"],
)
def test_a_long_message_is_cut_into_exact_pieces_and_nothing_is_lost(content):
    pieces = talk("ana", "c", None, content)
    assert len({piece.id for piece in pieces}) == len(pieces) > 1
    assert all(each.text in content and count_tokens(each.text) <= MAX_TOKENS for each in pieces)
    assert "".join("".join(each.text for each in pieces).split()) == "".join(content.split())


def test_the_onnx_encoder_agrees_with_sentence_transformers_and_ignores_its_batch():
    texts = ["The boiler leaks.", "我想订酒店", "A long story about a boat. " * 60]
    tuned, original = (
        load_encoder(EncoderSpec(SEARCH_MODEL, backend))
        for backend in ("onnx", "sentence-transformers")
    )
    for purpose in ("query", "document"):
        vectors = tuned.encode(texts, purpose)
        assert ((vectors * original.encode(texts, purpose)).sum(axis=1) > 0.98).all()
    assert np.array_equal(vectors[0], tuned.encode(texts[:1], "document")[0])
