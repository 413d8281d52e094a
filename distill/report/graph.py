"""A user's entities and the links between them, laid out to be drawn."""

from dataclasses import dataclass

import numpy as np

from distill.memory import Memory
from distill.report import placement
from distill.report.holdings import Holdings
from distill.report.placement import Label, Points

MAX_ENTITIES = 120
MAX_LINKS = 300
MAX_LABELS = 60
LABEL_DROP = 10
MIN_RADIUS = 6


@dataclass(frozen=True)
class Entity:
    memory: Memory
    x: float
    y: float
    radius: float
    community: int | None
    neighbours: list[int]


@dataclass(frozen=True)
class Graph:
    entities: list[Entity]
    """The most mentioned first. Links, labels and neighbours name places in this list."""
    links: list[tuple[int, int]]
    labels: list[Label]
    upright_labels: list[Label]
    communities: list[Memory]
    total: int


def graph_of(holdings: Holdings) -> Graph | None:
    everyone = holdings.memories("entity")
    if not everyone:
        return None
    shown = sorted(everyone, key=lambda each: (-each.data["mentions"], each.id))[:MAX_ENTITIES]
    places = {each.id: place for place, each in enumerate(shown)}
    communities = [c for c in holdings.memories("community") if places.keys() & c.data["members"]]
    community_of = {id_: n for n, each in enumerate(communities) for id_ in each.data["members"]}
    links = _links(shown, places)
    mentions = [each.data["mentions"] for each in shown]
    radii = np.maximum(placement.radii(mentions, cover=0.05, largest=20), MIN_RADIUS)
    room = min(50.0, float(placement.radii([1] * len(shown), cover=0.45, largest=50)[0]))
    points = placement.spread(_springs(len(shown), links), np.maximum(radii, room))
    entities = [
        Entity(
            memory,
            x=float(points[place, 0]),
            y=float(points[place, 1]),
            radius=round(float(radii[place]), 1),
            community=community_of.get(memory.id),
            neighbours=[one + other - place for one, other in links if place in (one, other)],
        )
        for place, memory in enumerate(shown)
    ]
    names, drop = [each.data["name"] for each in shown], np.outer(radii + LABEL_DROP, [0, 1])
    wide = placement.labels(names, points + drop, MAX_LABELS)
    upright = placement.labels(names, points[:, ::-1] + drop, MAX_LABELS, upright=True)
    return Graph(entities, links, wide, upright, communities, len(everyone))


def _links(entities: list[Memory], places: dict[str, int]) -> list[tuple[int, int]]:
    """If they are too many to read, those between the most mentioned entities."""
    pairs = {
        (min(place, other), max(place, other))
        for place, entity in enumerate(entities)
        for relation in entity.data["relations"]
        if (other := places.get(relation["target"], place)) != place
    }
    return sorted(pairs, key=lambda pair: (sum(pair), pair))[:MAX_LINKS]


def _springs(count: int, links: list[tuple[int, int]]) -> Points:
    import networkx as nx

    graph = nx.empty_graph(count)
    graph.add_edges_from(links)
    # Weak springs to an unseen hub keep what is not linked from flying to the edges.
    graph.add_edges_from(((count, each) for each in range(count)), weight=0.15)
    found = nx.spring_layout(graph, seed=0, iterations=200)
    return np.array([found[each] for each in range(count)], dtype=np.float64)
