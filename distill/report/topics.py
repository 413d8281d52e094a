"""A topic tree to drill down, and a map of its leaves."""

import heapq
from dataclasses import dataclass, field

import numpy as np

from distill.memory import Memory, Source
from distill.report import placement
from distill.report.holdings import Holdings
from distill.report.placement import Label

MAX_TOPICS = 1500
MAX_LABELS = 36
MIN_COLOURS = 4
MAX_QUOTES = 3
PARENT_PULL = 0.6
"""A topic's vector is of a few words, so its parent's helps to place it."""


@dataclass(eq=False)
class Node:
    memory: Memory
    row: int
    parent: "Node | None"
    children: list["Node"] = field(default_factory=list)
    colour: int | None = None
    quotes: list[Source] = field(default_factory=list)

    @property
    def size(self) -> int:
        return int(self.memory.data["size"])

    @property
    def title(self) -> str:
        return str(self.memory.data.get("title") or self.memory.text)

    @property
    def summary(self) -> str:
        return self.memory.text.removeprefix(self.title).lstrip(". ")

    @property
    def path(self) -> list[int]:
        return [*(self.parent.path if self.parent else []), self.row]


@dataclass(frozen=True)
class Disc:
    node: Node
    x: float
    y: float
    radius: float


@dataclass(frozen=True)
class Topics:
    roots: list[Node]
    discs: list[Disc]
    labels: list[Label]
    upright_labels: list[Label]
    shown: int
    total: int

    @property
    def method(self) -> str:
        return "t-SNE" if len(self.discs) >= placement.MIN_TSNE_POINTS else "principal components"


def topics_of(holdings: Holdings, most: int | None = None) -> Topics | None:
    memories = holdings.memories("topic")
    if not memories:
        return None
    nodes = _largest(memories, most or MAX_TOPICS)
    roots = [node for node in nodes if node.parent is None]
    _colour(roots)
    _quote(nodes, holdings)
    leaves = sorted((node for node in nodes if not node.children), key=lambda node: -node.size)
    vectors = holdings.vectors("topic")
    parents = vectors[[(leaf.parent or leaf).row for leaf in leaves]]
    radii = placement.radii([leaf.size for leaf in leaves], cover=0.42, largest=84)
    flat = placement.project(vectors[[leaf.row for leaf in leaves]] + PARENT_PULL * parents)
    points = placement.spread(flat, radii)
    places = np.column_stack([points, radii.round(1)]).tolist()
    titles = [leaf.title for leaf in leaves]
    return Topics(
        roots=roots,
        discs=[Disc(leaf, *place) for leaf, place in zip(leaves, places, strict=True)],
        labels=placement.labels(titles, points, MAX_LABELS, lines=3),
        upright_labels=placement.labels(titles, points[:, ::-1], MAX_LABELS, lines=3, upright=True),
        shown=len(nodes),
        total=len(memories),
    )


def _largest(memories: list[Memory], most: int) -> list[Node]:
    """From the roots down, opening the largest topic first, for as long as the page has room."""
    rows = {memory.id: row for row, memory in enumerate(memories)}
    children = {child for memory in memories for child in memory.data["children"]}
    nodes: list[Node] = []
    closed: list[tuple[int, int, Node]] = []

    def add(ids: list[str], parent: Node | None) -> list[Node]:
        # A child that too few users stand behind, or that is excluded, is not there.
        found = [Node(memories[rows[id_]], rows.pop(id_), parent) for id_ in ids if id_ in rows]
        found = sorted(found, key=lambda node: -node.size)[: most - len(nodes)]
        nodes.extend(found)
        for node in found:
            heapq.heappush(closed, (-node.size, node.row, node))
        return found

    add([id_ for id_ in rows if id_ not in children], None)
    while closed and len(nodes) < most:
        node = heapq.heappop(closed)[2]
        node.children = add(node.memory.data["children"], node)
    return nodes


def _colour(roots: list[Node]) -> None:
    """By branch, at the first depth that has enough branches to tell apart."""
    level = roots
    while len(level) < MIN_COLOURS and any(node.children for node in level):
        level = [child for node in level for child in node.children or [node]]
    for colour, branch in enumerate(sorted(level, key=lambda node: -node.size)):
        waiting = [branch]
        while waiting:
            node = waiting.pop()
            node.colour = colour
            waiting += node.children


def _quote(nodes: list[Node], holdings: Holdings) -> None:
    cited = {node: node.memory.data.get("cites", [])[:MAX_QUOTES] for node in nodes}
    passages = holdings.passages({id_ for ids in cited.values() for id_ in ids})
    for node, ids in cited.items():
        node.quotes = [passages[id_].sources[0] for id_ in ids if id_ in passages]
