"""Work that is too slow for a page to wait for. The page says so, and asks again."""

import threading
from collections.abc import Callable, Hashable
from concurrent.futures import Future, wait
from typing import Any, TypeVar

T = TypeVar("T")
PATIENCE_S = 0.15


class Background:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._latest: dict[str, tuple[Hashable, Future[Any]]] = {}

    def result(self, name: str, version: Hashable, work: Callable[[], T]) -> T | None:
        """None until it is done. Of each name only the latest version is kept, and no failure."""
        with self._lock:
            if name not in self._latest or self._latest[name][0] != version:
                self._latest[name] = version, _started(work)
            future = self._latest[name][1]
        if not wait([future], PATIENCE_S).done:
            return None
        if future.exception():
            self._latest.pop(name, None)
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
