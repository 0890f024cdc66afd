"""Distances and centres. `vectors` of type Any may be a dense array or TF-IDF's sparse matrix."""

from typing import Any

import numpy as np

from simcluster.arrays import Array
from simcluster.parallel import blocks
from simcluster.search.exact import nearest_vectors
from simcluster.vectors import geometry
from simcluster.vectors.geometry import unit


def dense(vectors: Any) -> Array:
    return vectors if isinstance(vectors, np.ndarray) else vectors.toarray()


def squared_lengths(vectors: Any) -> Array:
    if isinstance(vectors, np.ndarray):
        return geometry.squared_lengths(vectors)
    return np.asarray(vectors.power(2).sum(axis=1)).ravel()


def distances(left: Any, right: Any) -> Array:
    """Every Euclidean distance between two small sets of vectors."""
    squares = squared_lengths(left)[:, None] + squared_lengths(right) - 2 * dense(left @ right.T)
    return np.sqrt(squares.clip(0))


def neighbours(vectors: Array, among: Array, count: int) -> tuple[Array, Array]:
    """Each vector's `count` nearest of `among`, nearest first, and the distances to them."""
    positions, squares = nearest_vectors(vectors, among, min(count, len(among)))
    return positions, np.sqrt(squares.clip(0))


def nearest(vectors: Any, anchors: Array) -> tuple[Array, Array]:
    """Each vector's nearest anchor, and the distance to it."""
    if isinstance(vectors, np.ndarray):
        anchor, gaps = neighbours(vectors, anchors, 1)
        return anchor[:, 0], gaps[:, 0]
    from sklearn.metrics import pairwise_distances_argmin_min

    return pairwise_distances_argmin_min(vectors, anchors)


def means(vectors: Any, labels: Array, weights: Array, k: int) -> Array:
    """The weighted mean of each of `k` clusters; zeros for an empty one. Negative labels are left out."""
    from scipy.sparse import csr_matrix

    members = np.flatnonzero(labels >= 0)
    labels, weights = labels[members], weights[members]
    shares = (weights / np.bincount(labels, weights, k)[labels]).astype(np.float32)
    return dense(csr_matrix((shares, (labels, members)), (k, vectors.shape[0])) @ vectors)


def similarities(vectors: Any, labels: Array, centres: Array) -> Array:
    """The cosine of each unit vector with its cluster's centre; 0 for a vector in no cluster."""
    centres = np.vstack([unit(centres), np.zeros((1, vectors.shape[1]), np.float32)])  # label -1
    if isinstance(vectors, np.ndarray):
        parts = blocks(len(labels), 1024)
        cosines = np.concatenate([np.vecdot(vectors[a:b], centres[labels[a:b]]) for a, b in parts])
    else:
        cells = vectors.tocoo()
        cosines = np.bincount(cells.row, cells.data * centres[labels[cells.row], cells.col], len(labels))
    return cosines.clip(0, 1)


def chord(cosine: float) -> float:
    """The distance between unit vectors that have this cosine, with room for float32's rounding."""
    return float(np.sqrt(2 - 2 * cosine + 2e-6))


def cosine_of(distance: float) -> float:
    return 1 - distance**2 / 2


def sample_of(count: int, size: int, seed: int) -> Array:
    """At most `size` positions below `count`, ascending."""
    return np.sort(np.random.default_rng(seed).choice(count, min(size, count), replace=False))
