"""What one user's memories can offer a context: facts, and sentences from their conversations."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from distill.memory import Memory
from distill.serve.context.excerpts import Wording, excerpts, worded
from distill.serve.context.outdated import Outdated
from distill.serve.fence import cost
from distill.serve.search.ranking import PERSONAL, Ranking
from distill.snapshot.terms import terms

OUTDATED = "(since changed)"
MATCH_WEIGHT = 0.5
"""Search favours all the turns around an answer. A sentence has to earn more of its own place."""
MAX_RIVALS = 6


@dataclass(eq=False, slots=True)
class Offer:
    memory: Memory
    wording: Wording
    score: float
    place: tuple[int, int]
    """Its row, and for a sentence its number in the passage."""
    group: str = ""
    """Offers of a group are shown together: a conversation's sentences, or an event's parts."""
    updates: Sequence["Offer"] = ()
    """What holds now, if this has changed since."""

    @property
    def is_excerpt(self) -> bool:
        return self.memory.kind == "passage"


class Offers:
    def __init__(self, ranking: Ranking, count: int, tight: bool) -> None:
        """The offers of the best `count` passages, and of half as many distilled memories.

        They are `tight` if far more is relevant than will fit, and are then condensed.
        """
        self._ranking, self._collection, self.tight = ranking, ranking.collection, tight
        self._scores = ranking.scores + MATCH_WEIGHT * np.minimum(ranking.relevance.match, 1)
        self._outdated = Outdated(ranking.collection)
        self.speakers = terms(" ".join(["user", *ranking.collection.block.speakers]))
        self._facts: dict[int, Offer] = {}

        def best(count: int, *kinds: str) -> list[int]:
            return ranking.best(count, ranking.relevant & ranking.collection.of_kind(*kinds))

        self.facts = [self._fact(row) for row in best(count // 2, *PERSONAL)]
        """Cards, events, preferences and insights, the best first."""
        for event in [each for each in self.facts if each.memory.kind == "event"]:
            for part in [event, *self._named(event.memory.data.get("parts", ()))]:
                part.group = part.group or event.memory.id
        passages = best(count, "passage")
        for row in best(count // 20, "conversation", "topic", "community"):
            # A summary answers a broad question. For a pointed one it only takes space.
            if not passages or ranking.scores[row] > ranking.scores[passages[0]]:
                self._fact(row)
        self.excerpts = [each for row in passages for each in self._sentences(row)]
        self.all = [*self._facts.values(), *self.excerpts]

    def rivals(self, fact: Offer) -> list[Offer]:
        """The other cards that "my car" could mean, and those that contradict this one."""

        def slot(offer: Offer) -> list[object]:
            return [offer.memory.data.get(name) for name in ("category", "subcategory", "key")]

        cards = [each for each in self.facts if each.memory.kind == "card" and each is not fact]
        alike = [each for each in cards if slot(each) == slot(fact)][:MAX_RIVALS]
        return alike + self._named(fact.memory.data.get("conflicts", ()))

    def companions(self, fact: Offer) -> list[Offer]:
        """The rest of its event, and the premises of an insight."""
        event = [each for each in self._facts.values() if fact.group == each.group != ""]
        return event + self._named(fact.memory.data.get("premises", ()))

    def _fact(self, row: int) -> Offer:
        if row not in self._facts:
            memory = self._collection.memory(row)
            text = memory.text
            if memory.kind == "conversation" and (day := memory.valid_from):
                text = text if f"{day.date()}" in text else f"{day.date()}: {text}"
            self._facts[row] = self._offer(memory, text, (row, 0), "")
        return self._facts[row]

    def _sentences(self, row: int) -> Iterator[Offer]:
        memory = self._collection.memory(row)
        group = f"conversation {self._collection.rows['conversation'][row]}"
        for number, sentence in enumerate(excerpts(memory.text, memory.data.get("question", ""))):
            yield self._offer(memory, sentence, (row, number), group)

    def _offer(self, memory: Memory, text: str, place: tuple[int, int], group: str) -> Offer:
        wording = worded(text, self.tight and memory.kind == "passage")
        offer = Offer(memory, wording, float(self._scores[place[0]]), place, group)
        if memory.kind not in PERSONAL and (old := self._outdated.repeated_by(memory, text)):
            marked = f"{wording.text} {OUTDATED}"
            offer.wording = replace(wording, text=marked, tokens=cost(marked))
            offer.updates = self._named([self._outdated.successor(old)])
        return offer

    def _named(self, ids: list[str]) -> list[Offer]:
        rows = map(self._collection.row_of, ids)
        return [self._fact(row) for row in rows if row is not None and self._ranking.allowed[row]]
