"""The one way into every algorithm: check the request, choose k if asked, and number the clusters."""

from collections.abc import Iterator
from itertools import pairwise
from numbers import Integral
from typing import Literal

import numpy as np

from simcluster import progress
from simcluster.arrays import Array
from simcluster.clustering.geometry import means
from simcluster.clustering.kmeans import training_rows
from simcluster.clustering.partition import MAX_CLUSTERS, NOISE, Partition, Points, Rule
from simcluster.clustering.robust import kmedians, kmedoids, without_outliers
from simcluster.clustering.sweep import MOST_SWEPT, sweep
from simcluster.errors import InputError
from simcluster.options import Algorithm, check_choice
from simcluster.vectors.blas import one_blas_thread

K = int | Literal["auto"]

NEED_NO_K = ("dbscan", "categories")
_SPARSE_SAMPLE = 100_000  # dense k-means takes its own


def check_request(k: K, algorithm: Algorithm, threshold: float | None) -> None:
    """Refuse what no input could make right, before any work is done."""
    check_choice("algorithm", algorithm, Algorithm)
    if k != "auto" and not (isinstance(k, Integral) and 1 <= k <= MAX_CLUSTERS):
        raise InputError(f"k must be 'auto' or a whole number from 1 to {MAX_CLUSTERS:,}, not {k!r}.")
    if k != "auto" and algorithm in NEED_NO_K:
        raise InputError(f"{algorithm} finds the number of clusters itself. Leave out k, or use kmeans.")
    if threshold is not None and algorithm not in NEED_NO_K:
        raise InputError(f"A threshold or radius is for dbscan and categories. {algorithm} takes k.")


@one_blas_thread()
def partition(points: Points, k: K, algorithm: Algorithm, radius: float | None = None) -> Partition:
    """Cluster one or more points. Clusters are numbered from 0, largest first, and none is empty."""
    rows = int(points.weights.sum())
    if k != "auto" and k > rows:
        raise InputError(f"k is {k}, but there are only {rows:,} rows to cluster. Give a smaller k.")
    if algorithm == "dbscan":
        from simcluster.clustering.dbscan import dbscan

        with progress.stage("Clustering"):
            found = dbscan(points, radius)
    elif algorithm == "categories":
        from simcluster.clustering.categories import categories

        with progress.stage("Clustering"):
            found = categories(points, radius)
    else:
        found = _with_k(points, None if k == "auto" else int(k), algorithm)
    renumber(found, points.weights)
    if k != "auto" and found.k < k:
        found.notes.append(f"Made {found.k} clusters, not {k}: the rows differ too little for more.")
    return found


def _with_k(points: Points, k: int | None, algorithm: Algorithm) -> Partition:
    most = _count_distinct(points, k or MOST_SWEPT)
    if most == 1:
        labels = np.zeros(len(points), np.int64)
        extras = {"probability": np.ones(len(points))} if algorithm == "gmm" else {}
        return Partition(labels, Rule.of(means(points.vectors, labels, points.weights, 1)), extras)
    if algorithm == "hierarchical":
        from simcluster.clustering.hierarchical import hierarchical

        with progress.stage("Clustering"):
            return hierarchical(points, k and most)
    if k is None:
        robust = algorithm in ("kmedians", "kmedoids")
        swept = sweep(without_outliers(points, 2) if robust else points, most)
        found = _with_k(points, swept.chosen, algorithm)
        found.sweep, found.notes = swept, [swept.reason, *found.notes]
        return found
    with progress.stage("Clustering"):
        if algorithm == "kmeans":
            return _kmeans(points, most)
        if algorithm == "gmm":
            from simcluster.clustering.mixture import gmm

            return gmm(points, most)
        return kmedians(points, most) if algorithm == "kmedians" else kmedoids(points, most)


def _kmeans(points: Points, k: int) -> Partition:
    is_dense = isinstance(points.vectors, np.ndarray)
    sample = points if is_dense else points.sample(_SPARSE_SAMPLE)
    labels, centres = sample.kmeans(k)
    if sample is not points:
        return Partition.by(Rule.of(centres), points, sample)
    found = Partition(labels, Rule.of(centres))
    if is_dense:
        found.note_sample(training_rows(k))
    return found


def _count_distinct(points: Points, enough: int) -> int:
    """How many of the points differ, counting no further than `enough`."""
    vectors = points.vectors
    rows: Iterator[bytes]
    if isinstance(vectors, np.ndarray):
        rows = (row.tobytes() for row in vectors)
    else:
        rows = (
            vectors.indices[a:b].tobytes() + vectors.data[a:b].tobytes() for a, b in pairwise(vectors.indptr)
        )
    seen = set()
    for row in rows:
        seen.add(row)
        if len(seen) == enough:
            break
    return len(seen)


def renumber(found: Partition, weights: Array) -> None:
    """Number the clusters by their weight, heaviest first, and drop the empty ones."""
    sizes = np.bincount(found.labels + 1, weights, found.k + 1)[1:]
    order = np.argsort(-sizes, kind="stable")[: np.count_nonzero(sizes)]
    number = np.full(found.k + 1, NOISE)  # the last entry is for NOISE itself
    number[order] = np.arange(len(order))
    found.labels = number[found.labels]
    found.rule = found.rule._replace(centres=found.rule.centres[order], owners=number[found.rule.owners])
