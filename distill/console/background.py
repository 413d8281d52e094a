"""Work that is too slow for a page to wait for. The page says so, and asks again."""

import threading
from collections.abc import Callable, Hashable
from concurrent.futures import Future, wait
from typing import Any, TypeVar

T = TypeVar("T")
PATIENCE_S = 0.1
RESULTS_KEPT = 16


class Background:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._futures: dict[Hashable, Future[Any]] = {}

    def result(self, key: Hashable, work: Callable[[], T]) -> T | None:
        """None until it is done. The results last asked for are kept, and no failure."""
        with self._lock:
            self._futures[key] = future = self._futures.pop(key, None) or _started(work)
            self._futures = dict(list(self._futures.items())[-RESULTS_KEPT:])
        if not wait([future], PATIENCE_S).done:
            return None
        if future.exception():
            self._futures.pop(key, None)
        found: T = future.result()
        return found


def _started(work: Callable[[], T]) -> Future[T]:
    """Not in an executor, whose threads would keep Ctrl-C waiting."""
    future = Future[T]()

    def fulfil() -> None:
        try:
            future.set_result(work())
        except Exception as error:
            future.set_exception(error)

    threading.Thread(target=fulfil, daemon=True).start()
    return future
