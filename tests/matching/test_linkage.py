import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import pdist
from sklearn.metrics import adjusted_rand_score

from simcluster.matching.graph import Edges, Graph, Nodes
from simcluster.matching.grouping.linkage import Linkage


def groups_of(count, pairs, threshold=0.5, sources=None, together=(), products=None, absorbed=()):
    """`pairs` maps two nodes to a score, or to None for a conflict."""
    left, right = np.array(list(pairs), np.int32).T.copy()
    scores = np.array([score or 0 for score in pairs.values()], np.float32)
    edges = Edges(left, right, scores, np.array([score is None for score in pairs.values()]))
    sources = np.array(sources or [-1] * count, np.int32)
    together = np.array(together, np.int32).reshape(-1, 2)
    products = np.array(products or [-1] * count, np.int32)
    nodes = Nodes(np.arange(count), *np.zeros((2, count), np.int32), sources, products, np.ones(count))
    merging = Linkage(Graph(edges, np.zeros(count, np.float32)), nodes, together)
    merging.merge_by_mean(threshold)
    merging.absorb(*np.array(absorbed, np.int32).reshape(-1, 2).T.copy())
    groups = merging.groups
    return sorted(np.flatnonzero(groups == group).tolist() for group in set(groups))


def test_it_agrees_with_scipys_average_linkage():
    rng = np.random.default_rng(0)
    points = rng.random((12, 3)).repeat(6, axis=0) + rng.normal(0, 0.02, (72, 3))
    distances = pdist(points)
    pairs = dict(zip(zip(*np.triu_indices(72, 1), strict=True), 1 - distances, strict=True))
    labels = np.empty(72, int)
    for number, members in enumerate(groups_of(72, pairs, threshold=0.85)):
        labels[members] = number
    assert adjusted_rand_score(labels, fcluster(linkage(distances, "average"), 0.15, "distance")) == 1


def test_a_chain_does_not_become_one_group():
    assert groups_of(4, {(0, 1): 0.9, (1, 2): 0.8, (2, 3): 0.9}) == [[0, 1], [2, 3]]


def test_a_conflict_splits_a_group_however_high_the_other_scores():
    assert groups_of(3, {(0, 1): 1, (1, 2): 0.9, (0, 2): None}, threshold=0.1) == [[0, 1], [2]]


def test_a_group_takes_the_best_node_of_each_source():
    assert groups_of(3, {(0, 1): 0.7, (0, 2): 0.9, (1, 2): 0.6}, sources=[0, 1, 1]) == [[0, 2], [1]]


def test_nodes_that_must_stay_together_do():
    assert groups_of(3, {(0, 1): 0.1}, together=[(0, 2)]) == [[0, 2], [1]]


def test_a_node_without_a_product_does_not_bridge_two_products():
    assert groups_of(3, {(0, 1): 1, (1, 2): 0.9, (0, 2): 0.9}, products=[4, -1, 7]) == [[0, 1], [2]]


def test_one_product_is_one_group_whatever_its_scores_and_sources():
    assert groups_of(3, {(0, 1): 0.1, (1, 2): 0.1}, sources=[0, 0, 1], products=[4, 4, 4]) == [[0, 1, 2]]


def test_a_group_does_not_absorb_two_nodes_that_conflict_or_share_a_source():
    pairs, absorbed = {(0, 1): 1, (0, 2): 0.1, (0, 3): 0.1}, [(0, 2), (0, 3)]
    assert groups_of(4, pairs, absorbed=absorbed) == [[0, 1, 2, 3]]
    assert groups_of(4, pairs | {(2, 3): None}, absorbed=absorbed) == [[0, 1, 2], [3]]
    assert groups_of(4, pairs, sources=[0, 1, 2, 2], absorbed=absorbed) == [[0, 1, 2], [3]]


def test_absorbing_does_not_chain():
    assert groups_of(3, {(0, 1): 0.1, (1, 2): 0.1}, absorbed=[(0, 1), (1, 2)]) == [[0, 1], [2]]
