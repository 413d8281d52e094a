import json
from itertools import count, pairwise

import numpy as np
import pytest
from sklearn.metrics import adjusted_rand_score

from distill.analysts.jobs.summarise import Summary
from distill.config.topics import TopicSettings
from distill.steps.summaries.checks import Checked
from distill.steps.topics import growth
from distill.steps.topics.growth import Plan, grow
from distill.steps.topics.summarising import summarise_changes
from distill.steps.topics.tree import Leaf, Tree
from distill.steps.topics.vectors import unit
from tests.topics.blobs import blobs


class Nursery:
    """A tree over given vectors that goes through its stored form every night."""

    def __init__(self, vectors, limit=500, overlap=False, **settings):
        self.tree, self.embedded, self._titles = Tree(), [], count()

        def embed(leaves):
            self.embedded.append(len(leaves))
            return vectors[[int(leaf.key) for leaf in leaves]]

        self.plan = Plan(None, TopicSettings(**settings), limit, embed, "test", overlap)

    def night(self, rows):
        """Grow the tree to hold just these rows. Returns the topics that were summarised."""
        written = []

        def write(topics):
            written.extend(topics)
            return [Checked(Summary(title=str(next(self._titles)), sentences=[])) for _ in topics]

        self.tree = Tree.from_records(json.loads(json.dumps(self.tree.to_records())))
        grow(self.tree, [Leaf(str(row), "", "u") for row in rows], self.plan)
        summarise_changes(self.tree, self.plan, write, "")
        self._check([str(row) for row in rows])
        return written

    def homes(self):
        return {int(key): topic.id for topic in self.tree.levels[0] for key in topic.members}

    def agreement(self, labels):
        homes = self.homes()
        return adjusted_rand_score(labels[list(homes)], list(homes.values()))

    def _check(self, below):
        ids = [topic.id for topic in self.tree]
        assert len(ids) == len(set(ids))
        assert [len(level) for level in self.tree.levels[-1:]] == [1] * bool(below)
        assert all(len(a) > len(b) for a, b in pairwise(self.tree.levels))
        for number, level in enumerate(self.tree.levels, start=1):
            limit = self.plan.limit if number == 1 else self.plan.settings.max_children
            assert sorted(key for topic in level for key in topic.members) == sorted(below)
            assert all(0 < len(t.members + t.visitors) <= limit and t.summary for t in level)
            below = [topic.id for topic in level]


def test_an_unchanged_night_does_nothing():
    nursery = Nursery(blobs(15, 20)[0])
    nursery.night(range(300))
    before = [(topic.id, topic.members) for topic in nursery.tree]
    assert nursery.night(range(300)) == []
    assert [(topic.id, topic.members) for topic in nursery.tree] == before


def test_nights_of_one_per_cent_summarise_a_tenth_at_most_and_keep_ids_and_quality():
    vectors, labels = blobs(70, 20)
    nursery = Nursery(vectors)
    nursery.night(range(1100))
    first = {topic.id for topic in nursery.tree}
    written = [len(nursery.night(range(size))) for size in range(1111, 1400, 11)]
    assert 0 < max(written) <= len(first) / 10
    assert len(first & {topic.id for topic in nursery.tree}) > 0.9 * len(first)
    assert nursery.agreement(labels) > 0.9


def test_a_quiet_night_reads_the_new_vectors_alone():
    nursery = Nursery(blobs(10, 31)[0])
    nursery.night(range(300))
    nursery.embedded.clear()
    nursery.night(range(303))
    assert nursery.embedded == [3]


def test_only_the_changed_path_is_summarised():
    nursery = Nursery(blobs(25, 13)[0], stale_share=0)
    nursery.night(range(300))
    path = nursery.night(range(301))
    assert [topic.level for topic in path] == [1, 2, 3]
    assert "300" in path[0].members
    assert all(child.id in parent.members for child, parent in pairwise(path))


def test_a_summary_never_outlasts_a_leaf_that_it_read():
    nursery = Nursery(blobs(10, 30)[0])
    nursery.night(range(300))
    home = nursery.homes()[299]
    assert home in [topic.id for topic in nursery.night(range(299))]


def test_an_overgrown_topic_splits_and_one_part_keeps_its_id():
    vectors, labels = blobs(6, 40)
    nursery, first = Nursery(vectors, limit=30), list(range(120))
    nursery.night(first)
    before = nursery.homes()
    nursery.night(first + list(range(120, 240, 6)))
    parts = {home for row, home in nursery.homes().items() if labels[row] == 0}
    assert len(parts) > 1
    assert before[0] in parts


def test_drift_gives_a_new_subject_its_own_topic_and_leaves_the_rest():
    vectors, labels = blobs(11, 25)
    old, nursery = np.flatnonzero(labels < 10).tolist(), Nursery(vectors)
    nursery.night(old)
    before = nursery.homes()
    nursery.night(range(len(labels)))
    assert nursery.agreement(labels) > 0.97
    assert sum(nursery.homes()[row] == before[row] for row in old) > 0.97 * len(old)


def test_a_leaf_between_two_topics_belongs_to_both():
    vectors, labels = blobs(5, 20, spread=0.4)
    between = unit(vectors[labels < 2].mean(axis=0, keepdims=True))
    nursery = Nursery(np.concatenate([vectors, between]), overlap=True)
    nursery.night(range(101))
    assert [key for topic in nursery.tree for key in topic.visitors] == ["100"]


def test_a_large_build_holds_only_so_many_vectors_at_once(monkeypatch):
    monkeypatch.setattr(growth, "MAX_CLUSTERED_AT_ONCE", 200)
    monkeypatch.setattr("distill.steps.topics.level.ROWS_AT_ONCE", 200)
    vectors, labels = blobs(13, 60)
    nursery = Nursery(vectors)
    nursery.night(range(780))
    assert max(nursery.embedded) <= 200
    assert nursery.agreement(labels) > 0.9


@pytest.mark.parametrize("seed", range(12))
def test_any_run_of_arrivals_and_departures_leaves_a_sound_tree(seed):
    rng = np.random.default_rng(seed)
    vectors = blobs(int(rng.integers(1, 30)), 200, seed, spread=rng.choice([0, 0.5, 3]))[0][:200]
    nursery = Nursery(vectors, int(rng.integers(3, 40)), overlap=bool(seed % 2), max_children=4)
    present = rng.random(200) < rng.choice([0.02, 0.5])
    for _ in range(12):
        present ^= rng.random(200) < rng.choice([0.01, 0.05, 0.15])
        nursery.night(np.flatnonzero(present).tolist())
    nursery.night([])
    assert nursery.tree.levels == []
