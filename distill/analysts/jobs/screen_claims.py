"""The job of saying which claims an app must not keep, whatever subject they were given."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

from pydantic import BaseModel

from distill.analysts.jobs.job import Job


class Barred(BaseModel):
    barred: list[int]


@dataclass(frozen=True)
class ScreenClaims(Job[Barred]):
    name = "screen_claims"
    reply_type = Barred

    never_keep: tuple[str, ...]
    """What each of those subjects covers, in words."""
    guidance: str | None
    statements: dict[int, str]

    def payload(self) -> dict[str, Any]:
        return {
            "never_keep": list(self.never_keep),
            "policy": self.guidance,
            "statements": [[n, text] for n, text in self.statements.items()],
        }

    def split(self) -> Sequence[Self]:
        numbered = list(self.statements.items())
        middle = len(numbered) // 2
        halves = (numbered[:middle], numbered[middle:]) if middle else ()
        return [replace(self, statements=dict(half)) for half in halves]

    def merge(self, replies: Sequence[Barred]) -> Barred:
        return Barred(barred=[number for reply in replies for number in reply.barred])

    def reply_tokens(self) -> int:
        return 10 + len(self.statements)
