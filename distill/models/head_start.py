"""Encoding on the spare cores while a step keeps one busy with Python."""

import sys
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager

from threadpoolctl import threadpool_limits

from distill.models.embedder import Embedder
from distill.models.encoders import Vectors
from distill.models.encoders.loading import load_encoder
from distill.models.onnx.gpu import gpu_device
from distill.models.onnx.model import thread_count

Offer = Callable[[Sequence[str], Sequence[str | None]], None]
SWITCH_INTERVAL_S = 0.0005
"""By default a thread waits 5 ms for the interpreter, which is half the time that a text takes."""


@contextmanager
def head_start(embed: Embedder) -> Iterator[Offer]:
    """Offer it texts, with their owners, that `embed` will be asked for later.

    What is encoded when the block ends goes into the ledger. The vectors are the same either way.
    """
    spare = thread_count() - 1
    if embed.spec.backend != "onnx" or not spare or gpu_device():
        yield lambda texts, owners: None
        return
    pool, usual_interval = ThreadPoolExecutor(spare, "head-start"), sys.getswitchinterval()
    started: dict[str, tuple[str | None, Future[Vectors]]] = {}
    encoding: dict[str, Future[Vectors]] = {}

    def offer(texts: Sequence[str], owners: Sequence[str | None]) -> None:
        keys = embed.keys(texts, owners)
        stored = embed.ledger.get(dict(zip(keys, owners, strict=True)))
        for key, text, owner in zip(keys, texts, owners, strict=True):
            if key not in stored:
                if text not in encoding:
                    encoding[text] = pool.submit(
                        load_encoder(embed.spec).encode, [text], "document"
                    )
                started[key] = owner, encoding[text]

    sys.setswitchinterval(SWITCH_INTERVAL_S)
    try:
        # The cores are taken, so a matrix library's own threads would only spin.
        with threadpool_limits(1, "blas"):
            yield offer
    finally:
        pool.shutdown(cancel_futures=True)
        sys.setswitchinterval(usual_interval)
    for key, (owner, future) in started.items():
        if not future.cancelled() and not future.exception():
            embed.store(key, owner, future.result()[0])
