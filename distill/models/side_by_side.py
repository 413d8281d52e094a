"""Running several jobs at once, so that one's Python goes on while another waits for a model."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from itertools import chain
from typing import TypeVar

MAX_THREADS = 4
"""Only one runs Python at a time, so more would only wait."""

Job = TypeVar("Job")
Result = TypeVar("Result")


@contextmanager
def side_by_side(
    work: Callable[[Job], Result], jobs: Sequence[Job], threads: int
) -> Iterator[Iterator[Result]]:
    """The results in the jobs' order, each as soon as it is ready. Leaving drops the jobs left."""
    if threads < 2 or len(jobs) < 3:
        yield map(work, jobs)
        return
    first = work(jobs[0])  # alone, or every thread would fit its own copy of the same classifiers
    pool = ThreadPoolExecutor(min(threads, MAX_THREADS), "job")
    try:
        yield chain([first], pool.map(work, jobs[1:]))
    finally:
        pool.shutdown(cancel_futures=True)
