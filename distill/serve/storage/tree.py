"""An owner's topic tree, by rows."""

from collections import defaultdict
from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from distill.memory import Memory
from distill.serve.relations import child_ids
from distill.serve.storage.vectors import Rows
from distill.snapshot.layout import short_hash


class Tree:
    def __init__(self, topics: Mapping[int, Memory], names: NDArray[np.uint32]) -> None:
        """`topics` are by row, and `names` are the hashes of the ids of all the rows."""
        row_of = {name: row for row, name in enumerate(names.tolist())}
        under: dict[int, list[int]] = defaultdict(list)
        self.above: dict[int, list[int]] = defaultdict(list)
        """By the row of a passage: the topics that hold it, from the lowest up."""
        for row, topic in sorted(topics.items(), key=lambda each: each[1].data["level"]):
            for child in (row_of[n] for n in map(short_hash, child_ids(topic)) if n in row_of):
                under[row] += under[child] if child in topics else [child]
            for passage in set(under[row]):
                self.above[passage].append(row)
        self.under: dict[int, Rows] = {row: np.unique(rows) for row, rows in under.items() if rows}
        """By the row of a topic: all the passages that it holds."""
