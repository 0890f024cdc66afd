"""FAISS k-means from a greedy k-means++ start."""

import math

import faiss
import numpy as np

from simcluster.arrays import Array
from simcluster.search.exact import nearest_vectors, use_one_faiss_thread
from simcluster.vectors.blas import one_blas_thread
from simcluster.vectors.geometry import squared_lengths

# The centres are trained on a sample: so many rows for each, within these bounds.
_TRAINING_ROWS, _MIN_TRAINING_ROWS, _MAX_TRAINING_ROWS = 200, 20_000, 75_000
# They are started on a part of that.
_START_ROWS, _MIN_START_ROWS, _MAX_START_ROWS = 20, 4_000, 20_000
_ITERATIONS = 15
# Restarts go on while the distances that one iteration of each takes stay within this.
_RESTART_DISTANCES, _MAX_STARTS = 1_000_000, 10
# Squared distances below this share of the squared lengths are rounding errors.
_ROUNDING = 1e-6


def training_rows(k: int) -> int:
    """The most rows that k centres are trained on."""
    return int(np.clip(_TRAINING_ROWS * k, _MIN_TRAINING_ROWS, _MAX_TRAINING_ROWS + 4 * k))


@one_blas_thread()
def kmeans(
    vectors: Array, k: int, *, weights: Array | None = None, seed: int = 0, spherical: bool = True
) -> tuple[Array, Array]:
    """Each row's cluster, and the centres. None is empty, so fewer than k distinct rows give fewer clusters.

    Spherical k-means takes unit rows and gives unit centres.
    """
    # Far from the origin, float32 distances lose their digits.
    origin = np.float32(0) if spherical else np.median(vectors, axis=0).astype(np.float32)
    vectors = np.ascontiguousarray(vectors if spherical else vectors - origin, np.float32)
    # FAISS refills an empty cluster only from one whose weight is above 1.
    weights = (np.ones(len(vectors)) if weights is None else weights / weights.min()).astype(np.float32)
    random = np.random.default_rng(seed % 2**32)

    chosen = random.permutation(len(vectors))[: training_rows(k)]
    sample, sample_weights = vectors[chosen], weights[chosen]
    few = slice(np.clip(_START_ROWS * k, _MIN_START_ROWS, _MAX_START_ROWS + 2 * k))
    runs = []
    for _ in range(min(max(_RESTART_DISTANCES // (len(sample) * k), 1), _MAX_STARTS)):
        start = _spread_out(sample[few], sample_weights[few], k, random)
        if len(start) < k:  # the sample may have missed the rare rows
            sample, sample_weights = vectors, weights
            start = _spread_out(sample, sample_weights, k, random)
        runs.append(_train(sample, sample_weights, start, spherical))
    if len(runs) > 1:
        runs.sort(key=lambda centres: float(_nearest(sample, centres)[1] @ sample_weights))
    labels, centres = _assign(vectors, runs[0])
    return labels, centres + origin


def _spread_out(points: Array, weights: Array, k: int, random: np.random.Generator) -> Array:
    """Up to k distinct points. Each is the best of a few, drawn by their squared distance from the others.

    FAISS's own k-means++ draws one at a time, which often puts two centres in one group.
    """
    lengths = squared_lengths(points) * np.float32(1 - _ROUNDING)
    doubled = np.ascontiguousarray(-2 * points.T)
    tries = 2 + int(math.log(k))
    chosen: list[int] = []
    gaps, odds = np.float32(np.inf), weights.cumsum(dtype=np.float64)
    while len(chosen) < k and odds[-1] > 0:
        drawn = odds.searchsorted(random.random(tries if chosen else 1) * odds[-1], side="right")
        options = (points[drawn] @ doubled + lengths + lengths[drawn, None]).clip(0, gaps)
        best = (options @ weights).argmin()
        chosen.append(drawn[best])
        gaps = options[best]
        odds = (gaps * weights).cumsum(dtype=np.float64)
    return points[chosen]


def _train(points: Array, weights: Array, start: Array, spherical: bool) -> Array:
    use_one_faiss_thread()
    model = faiss.Kmeans(
        points.shape[1],
        len(start),
        niter=_ITERATIONS,
        spherical=spherical,
        min_points_per_centroid=1,
        max_points_per_centroid=len(points),
    )
    model.train(points, weights=weights, init_centroids=start)
    return np.asarray(model.centroids)


def _nearest(points: Array, centres: Array) -> tuple[Array, Array]:
    labels, distances = nearest_vectors(points, centres, 1)
    return labels[:, 0], distances[:, 0]


def _assign(points: Array, centres: Array) -> tuple[Array, Array]:
    """Label every point. A centre that wins none moves onto the point that is served worst."""
    labels, distances = _nearest(points, centres)
    for _ in range(len(centres)):
        empty = np.flatnonzero(np.bincount(labels, minlength=len(centres)) == 0)
        if not len(empty):
            break
        centres[empty[0]] = points[distances.argmax()]
        moved = squared_lengths(points - centres[empty[0]])
        labels[moved < distances] = empty[0]
        distances = np.minimum(moved, distances)
    used = np.bincount(labels, minlength=len(centres)) > 0
    return (used.cumsum() - 1)[labels], centres[used]
