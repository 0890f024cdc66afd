"""Exact nearest TF-IDF rows."""

from typing import TYPE_CHECKING

import numpy as np

from simcluster.arrays import Array

if TYPE_CHECKING:
    from scipy.sparse import csr_matrix


def nearest_by_terms(
    queries: "csr_matrix", by_term: "csr_matrix", k: int, allowed: Array | None
) -> tuple[Array, Array]:
    """Each query's best `k` columns of `by_term` and their cosines, best first, then -1 and 0."""
    titles, scores = np.full((queries.shape[0], k), -1), np.zeros((queries.shape[0], k), np.float32)
    for row in range(queries.shape[0]):
        product = queries[row] @ by_term
        found, cosines = product.indices, product.data
        if allowed is not None:
            found, cosines = found[allowed[found]], cosines[allowed[found]]
        good = (cosines >= np.partition(cosines, -k)[-k] if len(cosines) > k else cosines > 0).nonzero()[0]
        best = good[np.lexsort((found[good], -cosines[good]))[:k]]
        titles[row, : len(best)], scores[row, : len(best)] = found[best], cosines[best]
    return titles, scores
