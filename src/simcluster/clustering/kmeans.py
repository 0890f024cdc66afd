"""FAISS k-means."""

import faiss
import numpy as np

from simcluster.arrays import Array


def kmeans(
    vectors: Array, k: int, *, weights: Array | None = None, seed: int = 0, spherical: bool = True
) -> tuple[Array, Array]:
    model = faiss.Kmeans(vectors.shape[1], k, seed=seed, spherical=spherical, min_points_per_centroid=1)
    model.train(vectors, weights=None if weights is None else weights.astype(np.float32))
    used, labels = np.unique(model.assign(vectors)[1], return_inverse=True)
    return labels, model.centroids[used]
