"""The job of saying how new claims bear on earlier ones."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal, Self

from pydantic import BaseModel

from distill.analysts.jobs.job import Job
from distill.analysts.jobs.shown_claim import ShownClaim

Relation = Literal["same", "replaces", "conflicts", "retracts"]


class Link(BaseModel):
    new: int
    old: int
    relation: Relation


class Links(BaseModel):
    links: list[Link]


@dataclass(frozen=True)
class Reconcile(Job[Links]):
    name = "reconcile"
    reply_type = Links

    claims: dict[int, ShownClaim]
    pairs: dict[int, list[int]]
    """For each new claim, the earlier ones to compare it with."""

    def payload(self) -> dict[str, Any]:
        shown = [
            [n, c.text, c.kind, c.subject, c.key, c.change, c.asserted_by, c.day, not c.is_new]
            for n, c in self.claims.items()
        ]
        return {
            "statements": shown,
            "compare": [[new, old] for new, old in self.pairs.items()],
        }

    def split(self) -> Sequence[Self]:
        pairs = list(self.pairs.items())
        middle = len(pairs) // 2
        return (
            [self._only(dict(half)) for half in (pairs[:middle], pairs[middle:])] if middle else ()
        )

    def merge(self, replies: Sequence[Links]) -> Links:
        return Links(links=[link for reply in replies for link in reply.links])

    def reply_tokens(self) -> int:
        return 20 + 15 * len(self.pairs)

    def _only(self, pairs: dict[int, list[int]]) -> Self:
        used = set(pairs).union(*pairs.values())
        return replace(self, claims={n: self.claims[n] for n in sorted(used)}, pairs=pairs)
