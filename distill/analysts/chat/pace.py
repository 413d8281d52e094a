"""Keeping within limits of requests and tokens a minute."""

from collections import deque

MINUTE_S = 60.0


class Pace:
    def __init__(self, requests_per_minute: int | None, tokens_per_minute: int | None) -> None:
        self._max_requests = requests_per_minute or float("inf")
        self._max_tokens = tokens_per_minute or float("inf")
        self._sent: deque[tuple[float, int]] = deque()
        self._tokens = 0
        self._held_until = 0.0

    def wait_s(self, tokens: int, now: float) -> float:
        """How long until it is worth asking again; 0 if such a request may go now.

        A request that is over the limit all by itself goes alone in its minute.
        """
        while self._sent and self._sent[0][0] + MINUTE_S <= now:
            self._tokens -= self._sent.popleft()[1]
        full = len(self._sent) >= self._max_requests or self._tokens + tokens > self._max_tokens
        free_at = self._sent[0][0] + MINUTE_S if full and self._sent else now
        return max(free_at, self._held_until, now) - now

    def note(self, tokens: int, now: float) -> None:
        self._sent.append((now, tokens))
        self._tokens += tokens

    def hold(self, until: float) -> None:
        self._held_until = max(self._held_until, until)
