"""k-medians and k-medoids. They minimise distances, not their squares, so outliers do not drag them."""

import numpy as np

from simcluster.arrays import Array
from simcluster.clustering.geometry import distances, means, nearest, neighbours
from simcluster.clustering.partition import Partition, Points, Rule
from simcluster.vectors.geometry import unit

_SAMPLE = 50_000
_ROUNDS = 15
_LANDMARKS = 1_000
_COMPANY = 4  # a group of fewer far points than this does not earn a cluster
_MEDOID_CANDIDATES = 64


def without_outliers(points: Points, k: int) -> Points:
    """Leave out the points that are far more isolated than the rest, as long as `k` remain."""
    _, gaps = neighbours(points.vectors, points.sample(_LANDMARKS).vectors, _COMPANY)
    isolation = gaps[:, -1]
    low, high = np.quantile(isolation, [0.25, 0.75])
    usual = np.flatnonzero((isolation <= 2 * high + 3 * (high - low)) | (points.weights >= _COMPANY))
    return points.take(usual) if len(usual) >= k else points


def _medians(points: Points, k: int) -> Array:
    """Geometric medians, by one step of Weiszfeld's iteration after each assignment."""
    # k-means++ seeks out far points, and a centre that starts on an outlier never leaves it.
    _, centres = without_outliers(points, k).kmeans(k)
    for _ in range(_ROUNDS):
        labels, gaps = nearest(points.vectors, centres)
        pull = points.weights / np.maximum(gaps, 1e-3 * np.median(gaps) + 1e-12)
        moved = means(points.vectors, labels, pull, len(centres))
        centres = (unit(moved) if points.spherical else moved)[np.unique(labels)]
    return centres


def kmedians(points: Points, k: int) -> Partition:
    sample = points.sample(max(_SAMPLE, 10 * k))
    return Partition.by(Rule.of(_medians(sample, k)), points, sample)


def kmedoids(points: Points, k: int) -> Partition:
    """Each centre is a point: of those near the cluster's median, the one closest to all the members."""
    sample = points.sample(max(_SAMPLE, 10 * k))
    labels, gaps = nearest(sample.vectors, _medians(sample, k))
    order = np.lexsort((gaps, labels))
    medoids = []
    for members in np.split(order, np.flatnonzero(np.diff(labels[order])) + 1):
        vectors = sample.vectors[members]
        costs = distances(vectors[:_MEDOID_CANDIDATES], vectors) @ sample.weights[members]
        medoids.append(vectors[costs.argmin()])
    return Partition.by(Rule.of(np.array(medoids)), points, sample)
