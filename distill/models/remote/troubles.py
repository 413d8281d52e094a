"""What can go wrong with a request, sorted by what to do about it."""

import random
import re
from collections.abc import Mapping
from contextlib import suppress
from email.utils import parsedate_to_datetime
from enum import StrEnum
from typing import Any

MAX_BACKOFF_S = 60.0


class Kind(StrEnum):
    KEY = "key refused"
    MODEL = "unknown model"
    QUOTA = "quota exhausted"
    RATE_LIMIT = "rate limit"
    SERVER = "server error"
    TIMEOUT = "time-out"
    DROPPED = "connection dropped"
    UNREACHABLE = "no connection"
    TOO_LONG = "too long for the model"
    CUT_OFF = "cut off"
    FILTERED = "refused"
    REJECTED = "request rejected"


FATAL = {Kind.KEY, Kind.MODEL, Kind.QUOTA}
PASSING = {Kind.RATE_LIMIT, Kind.SERVER, Kind.TIMEOUT, Kind.DROPPED, Kind.UNREACHABLE}
MAYBE_BILLED = {Kind.TIMEOUT, Kind.DROPPED}

_QUOTA = re.compile(
    r"insufficient.(quota|credit|balance|fund)|billing.hard|credit balance"
    r"|(?<!thinking.)(?<!token.)budget.(has been )?exceeded|(exceeded|over|crossed).?budget"
)
_FILTERED = re.compile(r"content.(filter|policy)|moderation|flagged|guardrail")
_CUT_OFF = re.compile(r"output limit was reached|max_tokens was reached")
_MODEL = re.compile(
    r"model_not_found|(invalid|unknown|no such) model|is pinned to"
    r"|model\b.{0,120}(not found|does not exist)"
)
_TOO_LONG = re.compile(
    r"context.(length|size|window)|too (long|large)|too many tokens|maximum (model )?length"
    r"|max.model.len|must have less than"
)


class Trouble(Exception):
    """A request failed. What the server said may echo the request, so it is not in the message."""

    def __init__(
        self, kind: Kind, status: int | None = None, said: str = "", retry_after_s: float = 0
    ) -> None:
        super().__init__(f"{kind} (HTTP {status})" if status else str(kind))
        self.kind, self.status, self.said, self.retry_after_s = kind, status, said, retry_after_s

    @classmethod
    def from_response(
        cls, status: int, body: Any, headers: Mapping[str, str] | None = None
    ) -> "Trouble":
        said = _said(body)
        return cls(_kind(status, said.lower()), status, said, _retry_after_s(headers or {}))

    @property
    def may_be_about_the_text(self) -> bool:
        """Servers also answer 400 or 403 to one request's text, and may repeat that text."""
        return self.status in (400, 403)

    def wait_s(self, retries_so_far: int, backoff_s: float) -> float:
        """The jitter keeps requests that failed together from coming back together."""
        doubled: float = min(backoff_s * 2**retries_so_far, MAX_BACKOFF_S)
        return max(self.retry_after_s, doubled * random.uniform(0.75, 1))


def _said(body: Any) -> str:
    while isinstance(body, dict) and (inner := body.get("error") or body.get("detail")):
        body = inner
    if isinstance(body, dict):
        body = " ".join(str(body[f]) for f in ("code", "type", "param", "message") if body.get(f))
    return " ".join(str(body or "")[:2000].split())


def _kind(status: int, said: str) -> Kind:
    said = said[:400]  # further on, some servers repeat the request
    if status in (400, 403) and _FILTERED.search(said):
        return Kind.FILTERED
    if status == 400 and _CUT_OFF.search(said):
        return Kind.CUT_OFF
    if status == 402 or (status in (400, 403, 429) and _QUOTA.search(said)):
        return Kind.QUOTA
    if status == 404 or (status in (400, 403) and _MODEL.search(said)):
        return Kind.MODEL
    if status in (401, 403) or "invalid_api_key" in said:
        return Kind.KEY
    if status == 429:
        return Kind.TOO_LONG if "request too large" in said else Kind.RATE_LIMIT
    if status in (408, 409) or (status >= 500 and status != 501):
        return Kind.SERVER
    if status == 413 or _TOO_LONG.search(said):
        return Kind.TOO_LONG
    return Kind.FILTERED if _FILTERED.search(said) else Kind.REJECTED


def _retry_after_s(headers: Mapping[str, str]) -> float:
    with suppress(KeyError, ValueError):
        return max(0.0, float(headers["retry-after-ms"]) / 1000)
    with suppress(KeyError, ValueError):
        return max(0.0, float(headers["retry-after"]))
    with suppress(KeyError, ValueError, TypeError):
        then, now = (parsedate_to_datetime(headers[name]) for name in ("retry-after", "date"))
        return max(0.0, (then - now).total_seconds())
    return 0.0
