"""The job of saying how new claims bear on earlier ones."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal, NamedTuple, Self

from pydantic import BaseModel

from distill.analysts.jobs.job import Job

Relation = Literal["same", "replaces", "conflicts", "retracts"]


class Statement(NamedTuple):
    text: str
    kind: str
    subject: str
    key: str
    change: str | None
    asserted_by: str
    day: str | None
    is_earlier: bool
    """Whether it is from another conversation than the new statements."""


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

    statements: dict[int, Statement]
    pairs: dict[int, list[int]]
    """For each new statement, the earlier ones to compare it with."""

    def payload(self) -> dict[str, Any]:
        statements = [[number, *each] for number, each in self.statements.items()]
        return {
            "statements": statements,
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
        return replace(self, statements={n: self.statements[n] for n in sorted(used)}, pairs=pairs)
