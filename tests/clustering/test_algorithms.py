from dataclasses import replace

import numpy as np
import pytest
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import cdist
from sklearn.cluster import DBSCAN
from sklearn.datasets import make_moons
from sklearn.metrics import adjusted_rand_score, silhouette_score

from simcluster.clustering import categories, dbscan, hierarchical, mixture, robust
from simcluster.clustering.algorithms import check_request, partition
from simcluster.clustering.sweep import silhouette
from simcluster.errors import InputError

TAKE_K = ["kmeans", "kmedians", "kmedoids", "hierarchical", "gmm"]


@pytest.mark.parametrize("algorithm", [*TAKE_K, "dbscan", "categories"])
def test_planted_blobs_are_found_without_k_and_the_rule_repeats_the_labels(blobs, algorithm):
    points, truth = blobs(5)
    found = partition(points, "auto", algorithm, radius=10 if algorithm == "categories" else None)
    assert found.k == 5
    assert adjusted_rand_score(truth, found.labels) > 0.95
    assert (found.rule.place(points.vectors)[0] == found.labels).all()


@pytest.mark.parametrize("k", [2, 3, 7, 13, 22])
@pytest.mark.parametrize("algorithm", ["kmeans", "hierarchical"])
def test_a_planted_k_is_recovered_and_explained(blobs, algorithm, k):
    found = partition(blobs(k)[0], "auto", algorithm)
    assert found.k == k
    assert str(k) in found.notes[0]


def test_the_sweep_reports_sums_of_squares_and_the_elbow(blobs):
    points, truth = blobs(4)
    sweep = partition(points, "auto", "kmeans").sweep
    planted = sum(
        points.vectors[truth == blob].var(axis=0).sum() * (truth == blob).sum() for blob in range(4)
    )
    assert sweep.elbow == 4
    assert sweep.within[sweep.ks == 4] == pytest.approx(planted, rel=0.01)


def test_the_silhouette_is_scikit_learns():
    random = np.random.default_rng(0)
    vectors, labels = random.normal(size=(80, 3)), np.r_[random.integers(0, 4, 79), 9]
    assert silhouette(cdist(vectors, vectors), labels) == pytest.approx(silhouette_score(vectors, labels))


@pytest.mark.parametrize("algorithm", TAKE_K)
def test_clusters_are_numbered_by_their_rows(blobs, algorithm):
    points, truth = blobs(3)
    found = partition(replace(points, weights=np.array([1, 3, 2])[truth]), 3, algorithm)
    assert (found.labels == np.array([2, 0, 1])[truth]).all()


@pytest.mark.parametrize("k", [5, "auto"])
@pytest.mark.parametrize("far", [300, 100_000])
@pytest.mark.parametrize("algorithm", ["kmedians", "kmedoids"])
def test_far_outliers_neither_take_a_cluster_nor_drag_a_centre(blobs, points_of, algorithm, far, k):
    points, truth = blobs(5, 100)
    found = partition(points_of(np.vstack([points.vectors, [[far, far], [-far, far]]])), k, algorithm)
    assert adjusted_rand_score(truth, found.labels[:-2]) == 1
    planted = [points.vectors[truth == blob].mean(axis=0) for blob in range(5)]
    assert cdist(planted, found.rule.centres).min(axis=1).max() < 1


def test_a_medoid_is_the_member_closest_to_all_the_others(blobs):
    points, _ = blobs(3)
    found = partition(points, 3, "kmedoids")
    for number, medoid in enumerate(found.rule.centres):
        members = points.vectors[found.labels == number]
        assert (medoid == members[cdist(members, members).sum(axis=1).argmin()]).all()


def test_a_small_hierarchy_is_scipys_ward(points_of):
    points = points_of(np.random.default_rng(0).normal(size=(200, 4)))
    found = partition(points, 9, "hierarchical")
    assert adjusted_rand_score(fcluster(linkage(points.vectors, "ward"), 9, "maxclust"), found.labels) == 1
    assert (found.tree.merges[:, 2] > found.tree.cut).sum() == 8


def test_merges_of_equal_cost_still_give_k_clusters(points_of):
    assert partition(points_of(np.eye(8)), 5, "hierarchical").k == 5


def test_dbscan_is_scikit_learns_on_core_points_and_noise(points_of):
    points = points_of(np.random.default_rng(0).uniform(size=(400, 2)))
    theirs = DBSCAN(eps=0.055, min_samples=6).fit(points.vectors)
    ours, core = partition(points, "auto", "dbscan", radius=0.055).labels, theirs.core_sample_indices_
    assert ours.max() > 3
    assert adjusted_rand_score(theirs.labels_[core], ours[core]) == 1
    assert ((ours == -1) == (theirs.labels_ == -1)).all()


def test_dbscans_own_radius_follows_curved_shapes(points_of):
    vectors, truth = make_moons(500, noise=0.05, random_state=0)
    found = partition(points_of(np.vstack([vectors, [[9, 9]]])), "auto", "dbscan")
    assert adjusted_rand_score(truth, found.labels[:-1]) > 0.9
    assert found.labels[-1] == -1


def test_a_mixture_is_unsure_only_between_its_components(points_of):
    random = np.random.default_rng(0)
    values = np.r_[random.normal(0, 1, 500), random.normal(5, 1, 500)]
    probability = partition(points_of(values[:, None]), 2, "gmm").extras["probability"]
    assert probability[abs(values - 2.5).argmin()] < 0.7
    assert probability[abs(values - 2.5) > 2].min() > 0.99


def test_leaders_are_those_of_the_obvious_loop():
    vectors = np.random.default_rng(0).uniform(size=(1500, 3)).astype(np.float32)
    leaders = [vectors[0]]
    for vector in vectors:
        if cdist([vector], leaders).min() > 0.2:
            leaders.append(vector)
    assert np.array_equal(categories.leaders_of(vectors, 0.2, 1000), leaders)


def test_subclusters_split_a_category(points_of):
    found = partition(points_of([[0], [1], [9], [9.5], [50]]), "auto", "categories", radius=10)
    assert found.labels.tolist() == [0, 0, 0, 0, 1]
    assert found.extras["subcluster"].tolist() == [0, 0, 1, 1, 0]


def test_too_many_categories_are_refused(points_of, monkeypatch):
    monkeypatch.setattr(categories, "MAX_CLUSTERS", 5)
    with pytest.raises(InputError, match="more than 5 categories"):
        partition(points_of(np.eye(8)), "auto", "categories", radius=0.1)


@pytest.mark.parametrize(
    ("algorithm", "module", "limit", "said"),
    [
        ("kmedians", robust, "_SAMPLE", "sample of 700 of 2,000"),
        ("kmedoids", robust, "_SAMPLE", "sample of 700 of 2,000"),
        ("gmm", mixture, "_SAMPLE", "sample of 700 of 2,000"),
        ("dbscan", dbscan, "_SAMPLE", "sample of 700 of 2,000"),
        ("hierarchical", hierarchical, "_EXACT", "micro-clusters"),
    ],
)
def test_a_short_cut_still_places_every_point_and_says_so(blobs, monkeypatch, algorithm, module, limit, said):
    monkeypatch.setattr(module, limit, 700)
    points, truth = blobs(4, 2000)
    found = partition(points, "auto" if algorithm == "dbscan" else 4, algorithm)
    assert adjusted_rand_score(truth, found.labels) > 0.95
    assert said in " ".join(found.notes)


def test_kmeans_says_when_it_trained_on_a_sample(blobs):
    assert partition(blobs(4, 20_000)[0], 4, "kmeans").notes == []
    assert "sample of 20,000 of 24,000" in partition(blobs(4, 24_000)[0], 4, "kmeans").notes[0]


@pytest.mark.parametrize(
    ("k", "algorithm", "threshold", "message"),
    [
        (0, "kmeans", None, "not 0"),
        (2.5, "kmeans", None, "not 2.5"),
        (10**9, "kmeans", None, "to 10,000"),
        (3, "dbscan", None, "Leave out k"),
        (3, "kmeans", 0.5, "kmeans takes k"),
        (3, "optics", None, "one of kmeans"),
    ],
)
def test_a_request_that_cannot_be_right_is_refused(k, algorithm, threshold, message):
    with pytest.raises(InputError, match=message):
        check_request(k, algorithm, threshold)
