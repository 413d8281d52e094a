"""An extract is not encoded again: it takes the vectors and the tiers of what it quotes."""

import numpy as np

from distill.config.encoder import EncoderSettings
from distill.models.embedder import Embedder
from distill.publish.pooling import search_vectors
from distill.steps.sensitivity import with_tiers_by_meaning
from tests.serve.library import LEDGER, Ledger, memory, publish, talk

BOAT = "The hull of my dinghy leaks at the keel."
FAINT = "I feel faint on the stairs."


def extract(user, name, quote, *cited, **data):
    text, cites = f"Notes. The user said: “{quote}”", [(name, each) for each in cited]
    return memory("conversation", user, name, text, cites=cites, title="Notes", **data)


def test_only_its_title_is_encoded_and_it_is_found_by_what_its_passages_mean(tmp_path):
    passages = [*talk("ana", "boat", None, BOAT), *talk("ana", "cake", None, "I bake scones.")]
    extracts = [extract("ana", name, "See above.", "m0", extract=True) for name in ("boat", "cake")]
    ledger = Ledger()
    search_vectors(passages + extracts, Embedder(EncoderSettings(), ledger))
    assert len(ledger) == len(passages) + 1
    snapshot = publish(tmp_path, passages + extracts)
    for query, wanted in (("water in a sailing vessel", "boat"), ("pastry from the oven", "cake")):
        [hit] = snapshot.search(query, "ana", ["conversation"], k=1)
        assert hit.id == f"conversation-{wanted}"


def test_prose_and_an_extract_without_its_users_passages_are_encoded_whole():
    embed = Embedder(EncoderSettings(), LEDGER)
    anas = [*talk("ana", "c", None, BOAT), extract("ana", "c", BOAT, "m0")]
    bos = extract("bo", "c", FAINT, "m0", extract=True)
    vectors = search_vectors([*anas, bos], embed)
    assert np.array_equal(vectors[1:], embed([anas[1].text, bos.text], ["ana", "bo"]))


def test_it_has_the_tiers_of_the_passages_that_it_quotes_and_of_no_others():
    passages = talk("ana", "c", None, f"{FAINT} It began in May.", "Noted.", BOAT)
    quotes = {"It began in May.": ["health"], BOAT: None, "I was faint in June.": ["health"]}

    def classify(texts, user):
        return [{"health": float("faint" in text)} for text in texts]

    for quote, tiers in quotes.items():
        quoting = extract("ana", "c", quote, "m0", "m2", extract=True)
        marked = with_tiers_by_meaning([*passages, quoting], "ana", classify)
        assert marked[-1].data.get("sensitivity") == tiers
