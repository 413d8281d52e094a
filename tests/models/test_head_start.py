import pytest

from distill.config.encoder import EncoderSettings
from distill.models.embedder import Embedder
from distill.models.head_start import head_start
from distill.store.ledger import StoredLedger
from distill.store.warehouse import Warehouse
from tests.support import wait_until

TEXTS, OWNERS = ["I keep bees.", "I keep bees.", "It rained."], ["ana", "bo", "bo"]


@pytest.fixture
def embedders(tmp_path):
    with Warehouse.open(tmp_path / "a") as one, Warehouse.open(tmp_path / "b") as other:
        yield [Embedder(EncoderSettings(), StoredLedger(each)) for each in (one, other)]


def test_a_head_start_stores_the_same_vectors_under_each_owner(embedders, monkeypatch):
    monkeypatch.setenv("DISTILL_THREADS", "2")
    monkeypatch.setenv("DISTILL_DEVICE", "cpu")
    early, plain = embedders

    def all_stored():
        with head_start(early) as offer:
            offer(TEXTS, OWNERS)
        return [len(early.ledger.entries_of([each])) for each in ("ana", "bo")] == [1, 2]

    wait_until(all_stored)
    assert (early(TEXTS, OWNERS) == plain(TEXTS, OWNERS)).all()
