"""Texts with people's labels, and shared trees over them that have no summariser behind them."""

import csv
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count
from pathlib import Path

import click
import numpy as np
from sklearn.metrics import adjusted_rand_score

from distill.analysts.jobs.summarise import Summary
from distill.config.topics import TopicSettings
from distill.models.encoders import Vectors
from distill.models.similarity import embed
from distill.steps.summaries.checks import Checked
from distill.steps.topics.growth import Plan, grow
from distill.steps.topics.summarising import summarise_changes
from distill.steps.topics.tree import Leaf, Topic, Tree

table_argument = click.argument("table", type=click.Path(exists=True, path_type=Path))
_serial = count()


@dataclass(frozen=True)
class Labelled:
    texts: list[str]
    vectors: Vectors
    labels: np.ndarray

    @classmethod
    def read(cls, table: Path) -> "Labelled":
        """From a CSV file with the columns `text` and `category`, shuffled."""
        with table.open(encoding="utf-8-sig", newline="") as file:
            rows = list(csv.DictReader(file))
        texts, labels = [row["text"] for row in rows], np.array([row["category"] for row in rows])
        return cls(texts, embed(texts), labels).at(np.random.default_rng(0).permutation(len(rows)))

    def at(self, rows: np.ndarray) -> "Labelled":
        return Labelled([self.texts[row] for row in rows], self.vectors[rows], self.labels[rows])

    def agreement(self, found: Sequence[object] | np.ndarray) -> float:
        """The adjusted Rand index, as a percentage."""
        return 100 * adjusted_rand_score(self.labels[: len(found)], found)

    def grown(self, tree: Tree, size: int | None = None) -> tuple[Tree, int]:
        """The tree, as stored, grown to the first `size` texts; and how many summaries it took.

        Every summary comes out different, so that each change travels all the way to the root.
        """

        def write(topics: Sequence[Topic]) -> list[Checked]:
            return [Checked(Summary(title=str(next(_serial)), sentences=[])) for _ in topics]

        def vectors_of(leaves: Sequence[Leaf]) -> Vectors:
            return self.vectors[[int(leaf.key) for leaf in leaves]]

        settings = TopicSettings()
        plan = Plan(None, settings, settings.max_conversations, vectors_of, "benchmark")
        tree = Tree.from_records(tree.to_records())
        grow(tree, [Leaf(str(n), text, str(n)) for n, text in enumerate(self.texts[:size])], plan)
        return tree, summarise_changes(tree, plan, write, "")

    def lowest_level_agreement(self, tree: Tree) -> float:
        topic_of = {int(key): topic.id for topic in tree.levels[0] for key in topic.members}
        return self.agreement([topic_of[row] for row in range(len(topic_of))])
