"""How well and how fast texts are grouped."""

import time
from pathlib import Path
from statistics import mean

import click
import numpy as np
from sklearn.cluster import AgglomerativeClustering

from benchmarks.topics.labelled import Labelled, table_argument
from distill.steps.topics.clustering import clusterer
from distill.steps.topics.tree import Tree

SUBSET_TEXTS = 1000
WARM_UP_TEXTS = 200


@click.command()
@table_argument
@click.option("--subsets", default=20, help="How many, each of 20 to 40 categories.")
@click.option("--seed", default=100)
def quality(table: Path, subsets: int, seed: int) -> None:
    """The lowest level of a tree against the labels, beside Ward that is told their number."""
    data = Labelled.read(table)
    print("texts  categories  topics    ours    Ward")
    _compare(data)
    pairs = [_compare(_subset(data, seed + number)) for number in range(subsets)]
    ours, wards = zip(*pairs, strict=True)
    wins = sum(own > ward for own, ward in pairs)
    print(f"Subsets: ours {mean(ours):.1f}, Ward {mean(wards):.1f}; ahead on {wins} of {subsets}")


@click.command()
@table_argument
@click.option("--texts", type=int, help="Use only so many.")
def speed(table: Path, texts: int | None) -> None:
    """Both clustering methods on the same vectors, once their code is loaded and compiled."""
    data = Labelled.read(table)
    data, seconds = data.at(np.arange(len(data.texts))[:texts]), {}
    for method in ("graph", "raptor"):
        cluster = clusterer(method)
        cluster(data.vectors[:WARM_UP_TEXTS], data.texts[:WARM_UP_TEXTS], 1, 10)
        start = time.process_time()
        found = cluster(data.vectors, data.texts, 1, len(data.texts) // 3)
        seconds[method] = time.process_time() - start
        print(
            f"{method}: {seconds[method]:.1f} CPU-seconds, {len(set(found))} groups, "
            f"adjusted Rand index {data.agreement(found):.1f}"
        )
    print(f"{seconds['raptor'] / seconds['graph']:.0f} times as fast")


@click.command()
@table_argument
@click.option("--texts", "sizes", multiple=True, type=int, default=(200, 400))
@click.option("--draws", default=3)
def small(table: Path, sizes: tuple[int, ...], draws: int) -> None:
    """Both clustering methods on random draws of a few texts: mean index and number of groups."""
    data = Labelled.read(table)
    print("texts  method  groups  index")
    for size in sizes:
        rngs = map(np.random.default_rng, range(draws))
        drawn = [data.at(rng.permutation(len(data.texts))[:size]) for rng in rngs]
        for method in ("graph", "raptor"):
            found = [clusterer(method)(each.vectors, each.texts, 1, size // 3) for each in drawn]
            index = mean(each.agreement(own) for each, own in zip(drawn, found, strict=True))
            print(f"{size:5}  {method:6}{mean(len(set(own)) for own in found):8.0f}{index:7.1f}")


def _subset(data: Labelled, seed: int) -> Labelled:
    rng = np.random.default_rng(seed)
    categories = rng.permutation(np.unique(data.labels))[: rng.integers(20, 41)]
    return data.at(rng.permutation(np.flatnonzero(np.isin(data.labels, categories)))[:SUBSET_TEXTS])


def _compare(data: Labelled) -> tuple[float, float]:
    (tree, _), count = data.grown(Tree()), len(set(data.labels))
    ours = data.lowest_level_agreement(tree)
    ward = data.agreement(AgglomerativeClustering(count).fit_predict(data.vectors))
    print(f"{len(data.texts):5}{count:12}{len(tree.levels[0]):8}{ours:8.1f}{ward:8.1f}")
    return ours, ward
