"""Finding the earlier memories that a new one may bear on, without comparing every pair."""

from collections import defaultdict, deque
from collections.abc import Iterable

from distill.text.values import Values

LATEST_PER_TERM = 12


class Neighbours:
    """An index from each word, figure and label to the latest few items that have it.

    A look-up costs the same however long the history is. It sees only what was added before it, so
    a new conversation leaves the questions about the old ones, and their answers, as they were.
    """

    def __init__(self) -> None:
        self._latest: dict[str, deque[int]] = defaultdict(lambda: deque(maxlen=LATEST_PER_TERM))

    def add(self, item: int, terms: Iterable[str]) -> None:
        for term in terms:
            self._latest[term].append(item)

    def near(self, terms: Iterable[str]) -> list[int]:
        return sorted({item for term in terms for item in self._latest.get(term, ())})


def terms_of(values: Values, *labels: str) -> frozenset[str]:
    return values.content | {f"#{label}" for label in labels}
