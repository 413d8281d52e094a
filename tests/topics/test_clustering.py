import numpy as np
import pytest
from sklearn.metrics import adjusted_rand_score

from distill.steps.topics import clustering
from distill.steps.topics.clustering import cluster_by_graph, clusterer
from distill.steps.topics.partition import Points, partition
from tests.topics.blobs import blobs


@pytest.mark.parametrize(("groups", "size"), [(3, 15), (12, 25), (30, 20)])
def test_the_number_of_groups_is_found(groups, size):
    vectors, labels = blobs(groups, size)
    found = cluster_by_graph(vectors, [], 1, len(vectors) // 3)
    assert adjusted_rand_score(labels, found) > 0.9
    assert (found == cluster_by_graph(vectors, [], 1, len(vectors) // 3)).all()


def test_wording_parts_what_the_vectors_blur():
    vectors, _ = blobs(1, 60)
    texts = ["parcel never arrived", "refund is missing"] * 30
    assert adjusted_rand_score(texts, cluster_by_graph(vectors, texts, 2, 2)) == 1


def test_what_is_outside_the_sample_joins_its_group(monkeypatch):
    monkeypatch.setattr(clustering, "MAX_EXACT", 150)
    vectors, labels = blobs(6, 100)
    assert adjusted_rand_score(labels, cluster_by_graph(vectors, [], 1, 50)) > 0.9


def test_copies_stay_together():
    vectors = np.repeat(blobs(4, 1)[0], [300, 2, 40, 7], axis=0)
    found = cluster_by_graph(vectors, [], 2, 100)
    assert len(set(zip(map(bytes, vectors), found, strict=True))) == 4
    assert len(set(found)) > 1


@pytest.mark.parametrize("method", ["graph", "raptor"])
@pytest.mark.parametrize("size", [1, 2, 3, 4, 11])
def test_a_few_texts_are_no_trouble(method, size):
    assert len(clusterer(method)(blobs(size, 1)[0], [], 1, size)) == size


@pytest.mark.parametrize("identical", [True, False])
def test_groups_fit_the_limit_even_if_nothing_comes_apart(identical):
    vectors = np.repeat(blobs(1, 1)[0], 200, axis=0) if identical else blobs(1, 200)[0]
    weights = np.random.default_rng(0).integers(1, 9, 200)
    groups = partition(Points(vectors, [], weights), lambda v, *_: np.zeros(len(v), int), 50)
    assert sorted(np.concatenate(groups)) == list(range(200))
    assert max(weights[rows].sum() for rows in groups) <= 50


def test_raptors_own_method_is_seeded_and_takes_copies():
    vectors, labels = blobs(3, 10)
    doubled = np.concatenate([vectors, vectors])
    found = clusterer("raptor")(doubled, [], 1, 3)
    assert adjusted_rand_score(labels, found[:30]) == 1
    assert (found[:30] == found[30:]).all()
    assert (found == clusterer("raptor")(doubled, [], 1, 3)).all()
