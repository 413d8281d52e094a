"""A topic tree, and the records that carry it from one run to the next."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

import numpy as np

from distill.analysts.jobs.summarise import Summary
from distill.models.encoders import Vectors
from distill.steps.step import Record
from distill.steps.topics.vectors import packed, unit, unpacked


def _no_vector() -> Vectors:
    return np.zeros(0, dtype=np.float32)


@dataclass(frozen=True, slots=True)
class Leaf:
    key: str
    """Changes with the text, so that a leaf which was edited leaves its topic and joins anew."""
    text: str
    owner: str
    weight: int = 1


@dataclass(eq=False)
class Topic:
    id: str
    level: int
    members: list[str] = field(default_factory=list)
    """The keys of its leaves or, above level 1, the ids of its children."""
    visitors: list[str] = field(default_factory=list)
    """Leaves that are members of another topic, and belong here nearly as much."""
    centre: Vectors = field(default_factory=_no_vector)
    """The mean of its members' vectors."""
    settled_centre: Vectors = field(default_factory=_no_vector)
    settled_size: int = 0
    """Its centre and size when its members were last clustered."""
    summary: Summary | None = None
    """None if it needs one now: it is new, or has lost something that the last one was made of."""
    cited: list[str] = field(default_factory=list)
    """The members that the summary rests on."""
    unread: int = 0
    """How many leaves have joined it, or moved to another topic, since the summary was made."""
    basis: str = ""
    """A hash of who made the summary and, above level 1, of what."""
    standing: Record = field(default_factory=dict)
    """Results that later nights may reuse, by name: see standing.py."""

    @property
    def drift(self) -> float:
        """How far its centre has moved since it was clustered, as a cosine distance."""
        if not len(self.centre):
            return 0.0
        return max(0.0, 1 - float(unit(self.centre) @ unit(self.settled_centre)))

    def to_record(self) -> Record:
        return vars(self) | {
            "centre": packed(self.centre),
            "settled_centre": packed(self.settled_centre),
            "summary": self.summary.model_dump() if self.summary else None,
        }

    @classmethod
    def from_record(cls, record: Record) -> "Topic":
        restored: Record = {
            "members": list(record["members"]),
            "visitors": list(record["visitors"]),
            "centre": unpacked(record["centre"]),
            "settled_centre": unpacked(record["settled_centre"]),
            "summary": Summary(**record["summary"]) if record["summary"] else None,
        }
        return cls(**record | restored)


@dataclass
class Tree:
    levels: list[list[Topic]] = field(default_factory=list)
    """The lowest first. The last holds the root alone."""
    recipe: str = ""
    """A hash of the encoder and the settings that shaped it."""

    def __iter__(self) -> Iterator[Topic]:
        return (topic for level in self.levels for topic in level)

    def leaves_under(self) -> dict[str, list[str]]:
        """The keys of the leaves under each topic, by its id. A visitor counts once."""
        under: dict[str, list[str]] = {}
        for topic in self:
            if topic.level == 1:
                under[topic.id] = topic.members + topic.visitors
            else:
                keys = (key for child in topic.members for key in under[child])
                under[topic.id] = list(dict.fromkeys(keys))
        return under

    def to_records(self) -> list[Record]:
        return [{"recipe": self.recipe}, *(topic.to_record() for topic in self)]

    @classmethod
    def from_records(cls, records: Iterable[Record]) -> "Tree":
        tree = cls()
        for record in records:
            if "recipe" in record:
                tree.recipe = record["recipe"]
                continue
            if record["level"] > len(tree.levels):
                tree.levels.append([])
            tree.levels[-1].append(Topic.from_record(record))
        return tree
