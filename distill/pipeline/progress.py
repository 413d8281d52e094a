"""How far a run has come and how long it may still take, in words."""

import time
from collections.abc import Callable
from typing import NamedTuple, TypeVar

from distill.pipeline.session import Observer

T = TypeVar("T")
WHOLE_RUN = "users"


class _Stage(NamedTuple):
    started: float
    done: int = 0
    total: int = 0
    done_at: float = 0


class Progress:
    """An observer that remembers what it passes on."""

    def __init__(self, observer: Observer, clock: Callable[[], float] = time.monotonic) -> None:
        self._observer, self._clock = observer, clock
        self._stages: dict[str, _Stage] = {}
        self._current = ""

    def task(self, name: str, work: Callable[[], T]) -> T:
        self._stages[name], self._current = _Stage(self._clock()), name
        return self._observer.task(name, work)

    def progress(self, name: str, done: int, total: int) -> None:
        now = self._clock()
        self._stages[name] = _Stage(self._stages.get(name, _Stage(now)).started, done, total, now)
        self._observer.progress(name, done, total)

    def log(self, line: str) -> None:
        self._observer.log(line)

    def describe(self) -> str:
        users = self._stages.get(WHOLE_RUN)
        names = [self._current, *([WHOLE_RUN] if users and users.done < users.total else [])]
        return "; ".join(self._describe(name) for name in names if name) or "starting"

    def _describe(self, name: str) -> str:
        stage = self._stages[name]
        if stage.total <= 1:
            return name
        words = f"{name}: {stage.done:,} of {stage.total:,}"
        if not stage.done:
            return words
        ends_at = stage.started + (stage.done_at - stage.started) * stage.total / stage.done
        left_s = ends_at - self._clock()
        return f"{words}, about {describe_duration(left_s)} left" if left_s >= 1 else words


def describe_duration(seconds: float) -> str:
    if seconds < 90:
        return f"{seconds:.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 90 * 60 else f"{seconds / 3600:.1f} h"
