"""The text that an agent is given on each turn."""

from dataclasses import dataclass

from distill.memory import Memory
from distill.serve.query import Filter
from distill.serve.release import Release
from distill.serve.search import search
from distill.text import count_tokens


@dataclass(frozen=True)
class Context:
    text: str
    memories: list[Memory]


def build_context(
    release: Release, query: str, user: str | None, only: Filter, budget: int, now: float | None
) -> Context:
    kept = []
    for hit in search(release, query, user, only, 60, now):
        if (cost := count_tokens(hit.text) + 1) <= budget:
            kept.append(hit)
            budget -= cost
    return Context("\n".join(each.text for each in kept), kept)
