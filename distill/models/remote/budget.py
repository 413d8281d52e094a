"""The caps on a run, and what it has spent."""

import time
from collections import defaultdict
from dataclasses import dataclass

from distill.models.remote.prices import Tokens, format_cost


@dataclass(frozen=True)
class Limits:
    """Caps on one run. Reaching one pauses it."""

    max_cost: float | None = None
    max_calls: int | None = None
    deadline: float | None = None
    """On the clock of `time.time()`."""


class Budget:
    """A request reserves the most that it could cost before it leaves, so a cap is never passed."""

    def __init__(self, limits: Limits | None = None) -> None:
        self.limits = limits or Limits()
        self.calls = 0
        self.committed = 0.0
        """What is spent, and the most that requests without a known bill can cost."""
        self.paused: str | None = None
        """Why a request that was wanted has not been sent."""
        self.usage: defaultdict[str, dict[str, float]] = defaultdict(dict)

    def objection(self, worst_cost: float) -> str | None:
        """Why one more request cannot be sent now, if it cannot."""
        max_cost, max_calls = self.limits.max_cost, self.limits.max_calls
        if max_calls is not None and self.calls >= max_calls:
            return f"--max-calls {max_calls} is reached."
        if max_cost is not None and self.committed + worst_cost > max_cost:
            return (
                f"--max-cost {max_cost:g} is reached: {format_cost(max(self.committed, 0))} is "
                f"spent or reserved, and the next request may cost {format_cost(worst_cost)}."
                + (" Raise the cap." if worst_cost > max_cost else "")
            )
        return None

    @property
    def seconds_left(self) -> float:
        return float("inf") if self.limits.deadline is None else self.limits.deadline - time.time()

    def reserve(self, worst_cost: float) -> None:
        self.calls += 1
        self.committed += worst_cost

    def release(self, worst_cost: float, real_cost: float = 0) -> None:
        self.committed += real_cost - worst_cost

    def report(self, step: str, tokens: Tokens, cost: float | None) -> None:
        """Note one answered request. Without a price there is no cost, rather than a cost of 0."""
        spent = {"requests": 1, "input_tokens": tokens.input, "output_tokens": tokens.output}
        for name, amount in (spent | ({} if cost is None else {"cost": cost})).items():
            self.usage[step][name] = self.usage[step].get(name, 0) + amount
