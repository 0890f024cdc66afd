import csv

import numpy as np
import pytest
from sklearn.metrics import adjusted_rand_score

from simcluster import parallel
from simcluster.clustering.kmeans import _assign, kmeans
from simcluster.options import Settings
from simcluster.text.tokens import tokenize
from simcluster.vectors.encoder import fit_encoder
from simcluster.vectors.geometry import unit


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("origin", [0, 1e6])
def test_finds_planted_blobs(seed, origin):
    truth = np.arange(25).repeat(40)
    places = 10.0 * np.column_stack(np.divmod(truth, 5)) + origin
    labels, centres = kmeans(
        places + np.random.default_rng(0).normal(size=(1000, 2)), 25, seed=seed, spherical=False
    )
    assert adjusted_rand_score(truth, labels) == 1
    np.testing.assert_allclose(centres[labels], places, atol=0.7, rtol=0)


def test_sampled_input_is_all_assigned_and_the_same_on_any_threads(monkeypatch):
    vectors = unit(np.random.default_rng(0).normal(size=(90_000, 8))).astype(np.float32)
    labels, centres = kmeans(vectors, 60)
    np.testing.assert_allclose(np.linalg.norm(centres, axis=1), np.ones(60), atol=1e-5)
    np.testing.assert_allclose(
        np.vecdot(vectors, centres[labels]), (vectors @ centres.T).max(axis=1), atol=1e-5
    )
    monkeypatch.setattr(parallel, "_threads", parallel.threads() + 1)
    np.testing.assert_array_equal(kmeans(vectors, 60)[0], labels)


def test_weights_move_the_centre():
    _, centres = kmeans(np.array([[0.0], [4.0]]), 1, weights=np.array([0.1, 0.3]), spherical=False)
    np.testing.assert_allclose(centres, [[3]], rtol=1e-6)


@pytest.mark.parametrize("spherical", [True, False])
@pytest.mark.parametrize("k", [2, 5, 99])
def test_two_values_give_two_clusters_without_a_warning(capfd, k, spherical):
    vectors = unit(np.random.default_rng(0).normal(size=(2, 64))).astype(np.float32).repeat(20, axis=0)
    labels, centres = kmeans(vectors, k, spherical=spherical)
    assert np.bincount(labels).tolist() == [20, 20]
    np.testing.assert_allclose(centres[labels], vectors, atol=1e-6)
    assert capfd.readouterr().err == ""


def test_rare_rows_that_the_sample_misses_still_get_clusters():
    labels, _ = kmeans(np.eye(3, dtype=np.float32).repeat([100_000, 1, 1], axis=0), 3)
    assert sorted(np.bincount(labels)) == [1, 1, 100_000]


def test_a_centre_without_points_takes_the_worst_served():
    labels, centres = _assign(np.array([[0], [1], [5]], np.float32), np.array([[1], [99]], np.float32))
    assert (labels.tolist(), centres.tolist()) == ([0, 0, 1], [[1], [5]])


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize(("name", "sizes"), [("base.csv", [4, 4, 4]), ("23_imbalanced.csv", [60, 2])])
def test_titles_cluster_by_kind(cases, name, sizes, seed):
    with (cases / name).open() as file:
        tokens = tokenize([row["title"] for row in csv.DictReader(file)])
    labels, _ = kmeans(fit_encoder(tokens, Settings(seed=seed)).encode(tokens), len(sizes), seed=seed)
    assert adjusted_rand_score(np.arange(len(sizes)).repeat(sizes), labels) == 1
