"""Store a log and search it with one system: run_peer.py SYSTEM LOG QUESTIONS FOLDER.

It runs in that system's own environment, so it imports nothing of the benchmark.
"""

import json
import os
import sys
import time
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path

ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
HITS = 10

Search = Callable[[str, str], list[str]]
"""From a question and its user to the ids of the best messages."""


def messages_by_user(log: Path) -> dict[str, list[dict[str, str]]]:
    """A speaker's name goes into the text, since questions name people."""
    found = defaultdict(list)
    for talk in map(json.loads, log.read_bytes().splitlines()):
        for each in talk["messages"]:
            text = f"{each['name']}: {each['content']}" if each.get("name") else each["content"]
            said = {"id": each.get("id", ""), "role": each["role"], "content": text}
            found[talk["user_id"]] += [said] if text else []
    return found


def snapshot(log: Path, folder: Path) -> Search:
    """Whichever distill is on the path, on a workspace that it has already made."""
    from distill import Snapshot

    opened = Snapshot.open(folder / "indexes")
    return lambda text, user: [
        hit.sources[0].message_id for hit in opened.search(text, user, ["passage"], k=HITS)
    ]


def embedding(log: Path, folder: Path) -> Search:
    from sentence_transformers import SentenceTransformer

    model, messages = SentenceTransformer(ENCODER, device="cpu"), messages_by_user(log)
    everything = model.encode([each["content"] for own in messages.values() for each in own])
    vectors, start = {}, 0
    for user, own in messages.items():
        vectors[user], start = everything[start : start + len(own)], start + len(own)

    def search(text: str, user: str) -> list[str]:
        best = (-vectors[user] @ model.encode(text)).argsort()[:HITS]
        return [messages[user][row]["id"] for row in best]

    return search


def mem0(log: Path, folder: Path) -> Search:
    """With a local store, BM25 and spaCy, and no chat model."""
    from fastembed import SparseTextEmbedding
    from mem0 import Memory
    from mem0.utils.spacy_models import get_nlp_full
    from spacy.lang.en import STOP_WORDS

    store = {"path": str(folder / "vectors"), "embedding_model_dims": 384, "on_disk": True}
    # mem0 insists on a chat client. With infer=False it is never called.
    unused = {"api_key": "unused", "openai_base_url": "http://127.0.0.1:9"}
    memory = Memory.from_config(
        {
            "embedder": {"provider": "huggingface", "config": {"model": ENCODER}},
            "vector_store": {"provider": "qdrant", "config": store},
            "llm": {"provider": "openai", "config": unused},
            "history_db_path": str(folder / "history.db"),
        }
    )
    # Where an extra fails to load, mem0 goes on without it. So the BM25 encoder is made here,
    # with spaCy's stop words in place of the list that is all it would download.
    memory.vector_store._bm25_encoder = SparseTextEmbedding(
        "Qdrant/bm25", specific_model_path=str(folder), stopwords=STOP_WORDS
    )
    if get_nlp_full() is None:
        sys.exit("mem0 could not load spaCy's en_core_web_sm.")
    for user, own in messages_by_user(log).items():
        for each in own:
            memory.add([each], user_id=user, metadata={"message": each["id"]}, infer=False)

    def search(text: str, user: str) -> list[str]:
        hits = memory.search(text, filters={"user_id": user}, top_k=HITS, threshold=0)
        return [hit["metadata"]["message"] for hit in hits["results"]]

    return search


def main(system: str, log: Path, questions: Path, folder: Path) -> None:
    started = time.perf_counter()
    search = {"snapshot": snapshot, "embedding": embedding, "mem0": mem0}[system](log, folder)
    cost = {"seconds": time.perf_counter() - started, "cpu_seconds": sum(os.times()[:4])}
    asked = [(each["text"], each["user"]) for each in json.loads(questions.read_bytes())]
    for user in {user for _, user in asked}:
        search("hello", user)  # loading is no part of a search
    found, waits = [], []
    for text, user in asked:
        started = time.perf_counter()
        found.append(search(text, user))
        waits.append(time.perf_counter() - started)
    print(json.dumps(cost | {"found": found, "waits": waits}))


if __name__ == "__main__":
    main(sys.argv[1], *map(Path, sys.argv[2:]))
