"""The ways of giving an agent its memory that can be compared."""

import json
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from distill.evaluate.cases import Case
from distill.memory import Memory
from distill.models.embedder import Embedder
from distill.models.encoders import Encoder, Vectors
from distill.serve.context.assembly import Context
from distill.serve.snapshot import Snapshot
from distill.serve.tools import Toolbox
from distill.snapshot.card_views import card_view
from distill.text.tokens import count_tokens

MAX_HITS = 500


class System(Protocol):
    def search(self, case: Case, k: int) -> list[Memory]:
        """The best memories for finding the case's evidence."""

    def context(self, case: Case, query: str, budget: int) -> Context: ...

    def tools(self, case: Case) -> Toolbox | None: ...


@dataclass(frozen=True)
class Distilled:
    """A snapshot, read as an agent reads it."""

    snapshot: Snapshot

    def search(self, case: Case, k: int) -> list[Memory]:
        return self.snapshot.search(case.query, case.user, ["passage"], k, now=case.now)

    def context(self, case: Case, query: str, budget: int) -> Context:
        return self.snapshot.context(query, case.user, budget, case.now)

    def tools(self, case: Case) -> Toolbox | None:
        return Toolbox(self.snapshot, case.user, case.now)


@dataclass(frozen=True)
class CardsOnly:
    """The user's cards in one mode and nothing else. If they do not fit, the best for the query."""

    snapshot: Snapshot
    mode: str

    def search(self, case: Case, k: int) -> list[Memory]:
        return self.snapshot.search(case.query, case.user, ["card"], k, now=case.now)

    def context(self, case: Case, query: str, budget: int) -> Context:
        cards = self.snapshot.search(query, case.user, ["card"], MAX_HITS, now=case.now)
        sizes = range(1, len(cards) + 1)
        fitting = bisect_right(sizes, budget, key=lambda n: count_tokens(self._text(cards[:n])))
        return Context(self._text(cards[:fitting]) if fitting else "", cards[:fitting])

    def tools(self, case: Case) -> None:
        return None

    def _text(self, cards: Sequence[Memory]) -> str:
        view = card_view(cards, self.mode)
        if isinstance(view, list):
            return "\n".join(view)
        return json.dumps(view, ensure_ascii=False, separators=(",", ":"))


class TopK:
    """Plain retrieval: the messages nearest to the query by cosine, with the same encoder."""

    def __init__(self, snapshot: Snapshot, embed: Embedder, encoder: Encoder) -> None:
        self._snapshot, self._embed, self._encoder = snapshot, embed, encoder
        self._indexes: dict[str | None, tuple[list[Memory], Vectors]] = {}

    def search(self, case: Case, k: int) -> list[Memory]:
        return self._nearest(case.user, case.query, k)

    def context(self, case: Case, query: str, budget: int) -> Context:
        lines, kept = [], []
        for hit in self._nearest(case.user, query, MAX_HITS):
            day = f"{hit.valid_from.date()} " if hit.valid_from else ""
            line = day + _spoken(hit)
            if (budget := budget - count_tokens(line)) < 0:
                break
            lines.append(line)
            kept.append(hit)
        return Context("\n".join(lines), kept)

    def tools(self, case: Case) -> None:
        return None

    def _nearest(self, user: str | None, query: str, k: int) -> list[Memory]:
        if user not in self._indexes:
            own = self._snapshot.memories(user, ["passage"])
            self._indexes[user] = own, self._embed([*map(_spoken, own)], user)
        passages, vectors = self._indexes[user]
        if not passages:
            return []
        cosines = vectors @ self._encoder.encode([query], "query")[0]
        return [passages[row] for row in np.argsort(-cosines, kind="stable")[:k]]


def _spoken(passage: Memory) -> str:
    """Questions name people, so a baseline that left out the speaker would be unfairly weak."""
    return f"{passage.data.get('speaker', 'user')}: {passage.text}"
