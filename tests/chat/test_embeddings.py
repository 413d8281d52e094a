import numpy as np
import pytest

from distill import Snapshot
from distill.errors import DistillError
from distill.models.encoders import EncoderSpec
from distill.models.encoders.openai import REQUEST_TEXTS, WINDOW_CHARACTERS, OpenAIEncoder
from tests.chat.desk import INSTRUMENTS
from tests.mock_openai import Response, embedding, error


@pytest.fixture
def encoder(server):
    return OpenAIEncoder(EncoderSpec("any", "openai", server.url))


def test_vectors_come_in_the_order_of_the_texts_across_requests(encoder, server):
    texts = [f"word{n} and word{n % 7}" for n in range(REQUEST_TEXTS + 5)]
    expected = np.array([embedding(each) for each in texts])
    expected /= np.linalg.norm(expected, axis=1, keepdims=True)
    assert np.allclose(encoder.encode(texts, "document"), expected, atol=1e-6)
    assert len(server.embedded) == 2


def test_texts_that_a_server_would_refuse_are_mended(encoder, server):
    assert encoder.encode(["", "half \ud83d"], "document").shape[0] == 2
    assert server.embedded == [[".", "half ?"]]


def test_a_long_text_is_read_to_its_end_in_windows_that_fit_the_server(encoder, server):
    def within_context(method, path, serve):
        response = serve()
        too_long = max(map(len, server.embedded[-1])) > WINDOW_CHARACTERS // 3
        return error(400, "This exceeds the context length.") if too_long else response

    server.intercept = within_context
    long = "abcdefg " * 1000 + "end"
    assert encoder.encode([long], "document").shape[0] == 1
    assert "".join(server.embedded[-1]) == long


@pytest.mark.parametrize("data", [[], [{"embedding": [0, 0]}], [{"embedding": "AAAA"}], None])
def test_a_reply_without_a_usable_vector_is_named(encoder, server, data):
    server.intercept = lambda method, path, serve: Response(200, {"data": data})
    with pytest.raises(DistillError, match="did not return a vector for each text"):
        encoder.encode(["one"], "document")


def test_a_snapshot_is_built_a_user_at_a_time_and_searched_through_the_server(desk, server):
    desk.run()
    for request in server.embedded:
        assert sum(each in " ".join(request) for each in INSTRUMENTS.values()) <= 1

    (best, *_) = Snapshot.open(desk.workspace.indexes).search("bassoon", user="bo")
    assert "bassoon" in best.text and server.embedded[-1] == ["bassoon"]
