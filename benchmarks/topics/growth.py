"""What a tree costs from night to night, and at a large size."""

import resource
import time
from pathlib import Path
from statistics import mean

import click
import numpy as np

from benchmarks.topics.labelled import Labelled, table_argument
from distill.steps.topics.tree import Tree
from distill.steps.topics.vectors import unit

NIGHTLY_GROWTH = 1.01
DIMENSIONS = 384
THEMES, SUBJECTS = 30, 600


@click.command()
@table_argument
@click.option("--nights", "count", default=30)
@click.option("--seed", default=0, help="Decides the order in which the texts arrive.")
@click.option("--new-subjects", default=0, help="So many categories first come up in the nights.")
def nights(table: Path, count: int, seed: int, new_subjects: int) -> None:
    """Grow a tree by 1% a night, and compare it with one that is built afresh at the end."""
    data, rng = Labelled.read(table), np.random.default_rng(seed)
    sizes = [round(len(data.texts) / NIGHTLY_GROWTH**left) for left in range(count, -1, -1)]
    is_late = np.isin(data.labels, rng.permutation(np.unique(data.labels))[:new_subjects])
    order = np.lexsort((rng.random(len(is_late)), is_late))
    data = data.at(np.concatenate([order[: sizes[0]], rng.permutation(order[sizes[0] :])]))
    tree, _ = data.grown(Tree(), sizes[0])
    first_ids, shares = {topic.id for topic in tree}, []
    for size in sizes[1:]:
        tree, summarised = data.grown(tree, size)
        shares.append(summarised / len(list(tree)))
    fresh, _ = data.grown(Tree())
    kept = len(first_ids & {topic.id for topic in tree}) / len(first_ids)
    print(f"Topics summarised again in a night: mean {mean(shares):.1%}, most {max(shares):.1%}")
    for name, each in (("grown", tree), ("fresh", fresh)):
        agreement = data.lowest_level_agreement(each)
        print(f"{name}: {len(each.levels[0])} lowest topics, adjusted Rand index {agreement:.1f}")
    print(f"Ids of the first night that are still there: {kept:.0%}")


@click.command()
@click.option("--vectors", "count", default=100_000)
def scale(count: int) -> None:
    """Build a shared tree over generated vectors, and then add 1% to it."""
    data, tree = _generated(round(count * NIGHTLY_GROWTH)), Tree()
    for name, size in (("Build", count), ("A night", None)):
        start = time.process_time()
        tree, summarised = data.grown(tree, size)
        print(
            f"{name}: {time.process_time() - start:.1f} CPU-seconds, topics by level "
            f"{[len(level) for level in tree.levels]}, {summarised} summarised, "
            f"adjusted Rand index {data.lowest_level_agreement(tree):.1f}"
        )
    print(f"Peak memory: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6:.2f} GB")


def _generated(count: int) -> Labelled:
    """Subjects of unequal size within broad themes, each with a few words of its own."""
    rng = np.random.default_rng(0)

    def noise(rows: int) -> np.ndarray:
        return unit(rng.standard_normal((rows, DIMENSIONS), dtype=np.float32))

    centres = unit(noise(THEMES)[rng.integers(THEMES, size=SUBJECTS)] + 0.8 * noise(SUBJECTS))
    popularity = rng.lognormal(sigma=0.7, size=SUBJECTS)
    labels = rng.choice(SUBJECTS, size=count, p=popularity / popularity.sum())
    words = rng.integers(5000, size=(count, 10))
    words[:, :2] = labels[:, None] * 8 + words[:, :2] % 8
    texts = [" ".join(f"w{word}" for word in row) for row in words.tolist()]
    return Labelled(texts, unit(centres[labels] + noise(count)), labels)
