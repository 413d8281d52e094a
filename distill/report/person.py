"""What is known of one user, and how that changed."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from distill.memory import Memory
from distill.report.holdings import Holdings

MAX_LISTED = 600
MAX_MOMENTS = 200


@dataclass(frozen=True)
class Listing:
    """The most important of some memories."""

    memories: list[Memory]
    total: int

    @classmethod
    def of(cls, memories: Sequence[Memory], most: int = MAX_LISTED) -> "Listing":
        ranked = sorted(memories, key=lambda each: -each.data.get("importance", 0))
        return cls(ranked[:most], len(ranked))


@dataclass(frozen=True)
class Moment:
    at: datetime
    what: Literal["learned", "changed", "ended", "event"]
    memory: Memory
    before: Memory | None = None


@dataclass(frozen=True)
class Person:
    conversations: int
    cards: Listing
    preferences: Listing
    events: Listing
    insights: Listing
    timeline: list[Moment]
    """The latest first."""
    moments: int

    @property
    def categories(self) -> dict[str, list[Memory]]:
        groups = defaultdict(list)
        for card in self.cards.memories:
            groups[card.data["category"]].append(card)
        return dict(sorted(groups.items()))


def person_of(holdings: Holdings) -> Person:
    everything = holdings.memories("card", "preference", "event", "insight", history=True)
    active = [each for each in everything if each.status == "active"]
    cards, preferences, events, insights = (
        Listing.of([each for each in active if each.kind == kind])
        for kind in ("card", "preference", "event", "insight")
    )
    moments = _moments([each for each in everything if each.kind != "insight"])
    # Where there is no room for all, a change tells more than one more fact.
    moments.sort(key=lambda each: (each.what != "learned", each.at), reverse=True)
    timeline = sorted(moments[:MAX_MOMENTS], key=lambda each: each.at, reverse=True)
    conversations = holdings.count("conversation")
    return Person(conversations, cards, preferences, events, insights, timeline, len(moments))


def _moments(memories: Sequence[Memory]) -> list[Moment]:
    by_id = {each.id: each for each in memories}
    moments, successors = [], set()
    for old in (each for each in memories if each.status == "superseded"):
        new = by_id.get(old.data.get("superseded_by", ""))
        if new and (at := old.valid_to or new.valid_from):
            moments.append(Moment(at, "changed", new, old))
            successors.add(new.id)
        elif old.valid_to:
            moments.append(Moment(old.valid_to, "ended", old))
    return moments + [
        Moment(each.valid_from, "event" if each.kind == "event" else "learned", each)
        for each in memories
        if each.valid_from and each.id not in successors
    ]
