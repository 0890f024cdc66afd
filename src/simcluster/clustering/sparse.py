"""TF-IDF's sparse matrix: k-means runs on it directly, the other algorithms on its main directions."""

import warnings

import numpy as np
from scipy.sparse import csr_matrix
from sklearn.cluster import KMeans
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils.extmath import randomized_svd
from threadpoolctl import threadpool_limits

from simcluster.arrays import Array
from simcluster.clustering.geometry import sample_of
from simcluster.errors import InputError
from simcluster.parallel import map_blocks

DIRECTIONS = 160
MAX_TFIDF_CENTRE_CELLS = 250_000_000  # k times the terms: k-means keeps its centres dense
_DIRECTIONS_SAMPLE = 100_000
_RESTARTS = 10
_RESTART_BUDGET = 60_000_000  # stored values times k, over all restarts


def sparse_kmeans(matrix: csr_matrix, k: int, weights: Array, seed: int) -> tuple[Array, Array]:
    """scikit-learn's k-means from a k-means++ start: the best of up to ten runs, as many as are cheap."""
    if k * matrix.shape[1] > MAX_TFIDF_CENTRE_CELLS:
        raise InputError(
            f"{k:,} centres of {matrix.shape[1]:,} terms each would take too much memory. "
            f"Give --max-features {MAX_TFIDF_CENTRE_CELLS // k}, a smaller k, or --method glove."
        )

    def run(restart: int, _stop: int) -> KMeans:
        # On several threads its sums would depend on their number, so the restarts run side by side instead.
        with threadpool_limits(1, "openmp"):
            return KMeans(k, random_state=(seed + restart) % 2**32).fit(matrix, sample_weight=weights)

    restarts = int(np.clip(_RESTART_BUDGET // (matrix.nnz * k), 1, _RESTARTS))
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):  # fewer clusters get a note
        best = min(map_blocks(run, restarts, 1), key=lambda fitted: fitted.inertia_)
    return best.labels_, best.cluster_centers_


def main_directions(matrix: csr_matrix, seed: int) -> Array:
    """Latent semantic analysis: a (terms, directions) projection that keeps most of each cosine."""
    sample = matrix[sample_of(matrix.shape[0], _DIRECTIONS_SAMPLE, seed)]
    with threadpool_limits(1):  # more would change the rounding, and with it some clusters
        *_, directions = randomized_svd(sample, DIRECTIONS, n_iter=3, random_state=seed % 2**32)
    return np.ascontiguousarray(directions.T)
