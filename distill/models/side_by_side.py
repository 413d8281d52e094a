"""Running several jobs at once, so that one's Python goes on while another waits for a model.

Only one job's Python runs at a time. The interpreter allows little more anyway, and so no job has
to be thread-safe, and no model or dictionary is loaded twice.
"""

import threading
from collections.abc import Callable, Collection, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import TypeVar

Job = TypeVar("Job")
Result = TypeVar("Result")

_thread = threading.local()


@contextmanager
def side_by_side(
    work: Callable[[Job], Result], jobs: Collection[Job], threads: int
) -> Iterator[Iterator[Result]]:
    """The results in the jobs' order, each as soon as it is ready. Leaving drops the jobs left."""
    if min(threads, len(jobs)) < 2:
        yield map(work, jobs)
        return
    turn = threading.Lock()

    def in_turn(job: Job) -> Result:
        _thread.turn = turn
        with turn:
            return work(job)

    pool = ThreadPoolExecutor(threads, "job")
    try:
        yield pool.map(in_turn, jobs)
    finally:
        pool.shutdown(cancel_futures=True)


@contextmanager
def giving_way() -> Iterator[None]:
    """Let another job have its turn meanwhile. Outside `side_by_side` it does nothing."""
    if (turn := getattr(_thread, "turn", None)) is None:
        yield
        return
    turn.release()
    try:
        yield
    finally:
        turn.acquire()
