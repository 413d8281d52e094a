"""Store and search with mem0: local store, no chat model. It runs in mem0's own environment."""

import json
import statistics
import sys
import time
from pathlib import Path


def main(model: str, log: Path, queries: Path, folder: Path) -> None:
    started = time.perf_counter()
    from mem0 import Memory

    store = {"path": str(folder / "vectors"), "embedding_model_dims": 384, "on_disk": True}
    # mem0 insists on a chat client. With infer=False it is never called.
    unused = {"api_key": "unused", "openai_base_url": "http://127.0.0.1:9"}
    memory = Memory.from_config(
        {
            "embedder": {"provider": "huggingface", "config": {"model": model}},
            "vector_store": {"provider": "qdrant", "config": store},
            "llm": {"provider": "openai", "config": unused},
            "history_db_path": str(folder / "history.db"),
        }
    )
    for talk in map(json.loads, log.read_bytes().splitlines()):
        messages = [{"role": each["role"], "content": each["content"]} for each in talk["messages"]]
        memory.add(messages, user_id=talk["user_id"], infer=False)
    stored_s, waits = time.perf_counter() - started, []
    for each in map(json.loads, queries.read_bytes().splitlines()):
        started = time.perf_counter()
        memory.search(each["query"], filters={"user_id": each["user"]}, top_k=10)
        waits.append(time.perf_counter() - started)
    print(json.dumps([stored_s, 1000 * statistics.quantiles(waits, n=20)[-1]]))


if __name__ == "__main__":
    main(sys.argv[1], *map(Path, sys.argv[2:]))
