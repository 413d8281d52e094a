"""What one user's memories can offer a context: facts, and sentences from their conversations."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from distill.memory import Memory
from distill.serve.context.excerpts import excerpts, outline
from distill.serve.context.outdated import Outdated
from distill.serve.context.wording import Wording, worded
from distill.serve.fence import as_data, cost
from distill.serve.search.ranking import PERSONAL, Ranking
from distill.serve.storage.collection import Mask
from distill.snapshot.layout import Flag
from distill.snapshot.terms import terms

OUTDATED = "(since changed)"
TOPICS = "topics"
"""The group of an account's topics, which stand in the order in which they came up."""
MATCH_WEIGHT = 0.5
"""Search favours all the turns around an answer. A sentence has to earn more of its own place."""
MAX_RIVALS = 6
OUTLINED_HITS, MAX_POINTS = 3, 10
LEADING_ADVICE = 3


@dataclass(eq=False, slots=True)
class Offer:
    memory: Memory
    wording: Wording
    score: float
    place: tuple[int, int]
    """Its row, and for a sentence its number in the passage."""
    group: str = ""
    """A group is shown together: the sentences under one heading, or an event's parts."""
    updates: Sequence["Offer"] = ()
    """What holds now, if this has changed since."""

    @property
    def is_excerpt(self) -> bool:
        return self.memory.kind == "passage"


class Offers:
    def __init__(self, ranking: Ranking, count: int, tight: bool) -> None:
        """The offers of the best `count` passages, and of half as many distilled memories.

        They are `tight` if far more is relevant than will fit.
        """
        self._ranking, self._collection, self.tight = ranking, ranking.collection, tight
        self._scores = ranking.scores + MATCH_WEIGHT * np.minimum(ranking.relevance.match, 1)
        self._outdated = Outdated(ranking.collection)
        self.speakers = terms(" ".join(["user", *ranking.collection.block.speakers]))
        self._facts: dict[int, Offer] = {}
        self._said: dict[int, list[Offer]] = {}

        def best(count: int, *kinds: str) -> list[int]:
            return ranking.best(count, ranking.relevant & ranking.collection.of_kind(*kinds))

        self.facts = [self.fact(row) for row in best(count // 2, *PERSONAL)]
        """Cards, events, preferences and insights, the best first."""
        for event in [each for each in self.facts if each.memory.kind == "event"]:
            for part in [event, *self._named(event.memory.data.get("parts", ()))]:
                part.group = part.group or event.memory.id
        passages = ranking.best(count, _quotable(ranking))
        for row in best(count // 20, "conversation", "topic", "community"):
            # A summary answers a broad question. For a pointed one it only takes space.
            if not passages or ranking.scores[row] > ranking.scores[passages[0]]:
                self.fact(row)
        self.excerpts = [each for row in passages for each in self.sentences(row)]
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

    def quoted_by(self, fact: Offer) -> list[Offer]:
        """The sentences on which it rests."""
        citing, cited = self._collection.block.citations
        rows = [
            row for row in cited[citing == fact.place[0]].tolist() if self._ranking.allowed[row]
        ]
        quotes = [worded(source.quote).text for source in fact.memory.sources if source.quote]
        return [
            sentence
            for row in rows
            for sentence in self.sentences(row)
            if not sentence.updates and any(each in sentence.wording.text for each in quotes)
        ]

    def fact(self, row: int) -> Offer:
        if row not in self._facts:
            memory = self._collection.memory(row)
            text = memory.text
            if memory.kind == "conversation" and (day := memory.valid_from):
                text = text if f"{day.date()}" in text else f"{day.date()}: {text}"
            self._facts[row] = self._offer(memory, text, (row, 0), "")
        return self._facts[row]

    def sentences(self, row: int) -> list[Offer]:
        if row not in self._said:
            memory = self._collection.memory(row)
            group = heading(memory)
            self._said[row] = [
                self._offer(memory, sentence, (row, number), group)
                for number, sentence in enumerate(excerpts(memory))
            ]
        return self._said[row]

    def topic(self, row: int) -> Offer:
        """Its title, and the day on which it first came up."""
        own, memory = self._collection, self._collection.memory(row)
        passages = own.tree.under[row]
        first = int(passages[self._ranking.allowed[passages]][0])
        day = own.memory(first).valid_from
        since = f" from {day.date()}" if day else ""
        text = f"Topic{since}: {memory.data.get('title', memory.text)}."
        return Offer(memory, worded(text), float(self._scores[row]), (first, 0), TOPICS)

    def outlines(self) -> list[Offer]:
        """The points of the best replies, which are too long to quote."""
        own, found = self._collection, []
        prose = self._ranking.relevant & own.flagged(Flag.ADVICE) & ~own.flagged(Flag.PASTED)
        messages = dict.fromkeys(own.turns.message[self._ranking.best(OUTLINED_HITS, prose)])
        for message in messages:
            rows = np.flatnonzero(prose & (own.turns.message == message)).tolist()
            pieces = [own.memory(each) for each in rows]
            if len(points := outline(pieces)[:MAX_POINTS]) > 1:
                text = f"(in outline) {'; '.join(points)}."
                found.append(self._offer(pieces[0], text, (rows[0], -1), heading(pieces[0])))
        return found

    def _offer(self, memory: Memory, text: str, place: tuple[int, int], group: str) -> Offer:
        wording = worded(text)
        offer = Offer(memory, wording, float(self._scores[place[0]]), place, group)
        if memory.kind not in PERSONAL and (old := self._outdated.repeated_by(memory, text)):
            marked = f"{wording.text} {OUTDATED}"
            offer.wording = replace(wording, text=marked, tokens=cost(marked))
            offer.updates = self._named([self._outdated.successor(old)])
        return offer

    def _named(self, ids: list[str]) -> list[Offer]:
        rows = map(self._collection.row_of, ids)
        return [self.fact(row) for row in rows if row is not None and self._ranking.allowed[row]]


def most_telling(sentences: Sequence[Offer], asked: Iterable[str]) -> Offer | None:
    """The one that shares the most words with the query and then has the most details."""
    wanted = set(asked)

    def merit(offer: Offer) -> tuple[bool, int, float]:
        tells = offer.wording.details
        return offer.wording.form >= 1, len(wanted & tells.keys()), sum(tells.values())

    return max(sentences, key=merit, default=None)


def heading(passage: Memory) -> str:
    """Its day, and whom the conversation was with. Key words, in lower case, are left out."""
    day = f"{passage.valid_from.date()}" if passage.valid_from else "Undated"
    about = passage.data.get("about", "")
    return as_data(f"# {day} {about if about[:1].isupper() else ''}")


def _quotable(ranking: Ranking) -> Mask:
    """Advice and code can be had again, so they are quoted only as the answer itself."""
    collection = ranking.collection
    passages = ranking.relevant & collection.of_kind("passage")
    quotable = passages & ~collection.flagged(Flag.PASTED)
    if not ranking.query.asks_reply:
        quotable &= ~collection.flagged(Flag.ADVICE)
    quotable[ranking.best(LEADING_ADVICE, passages)] = True
    return quotable
