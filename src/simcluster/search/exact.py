"""Exact nearest vectors, through FAISS.

FAISS always gets one thread and blocks run on ours. Its OpenMP threads spin while they wait for each other,
which on a busy machine makes two of them several times slower than one.
"""

import faiss
import numpy as np

from simcluster.arrays import Array
from simcluster.parallel import map_blocks

_BLOCK_DISTANCES, _MIN_BLOCK = 1 << 22, 200


def use_one_faiss_thread() -> None:
    """For the calling thread."""
    faiss.omp_set_num_threads(1)


def nearest_vectors(queries: Array, vectors: Array, k: int) -> tuple[Array, Array]:
    """The positions and squared distances of each query's k nearest vectors."""

    def search(start: int, stop: int) -> tuple[Array, Array]:
        use_one_faiss_thread()
        return faiss.knn(queries[start:stop], vectors, k)

    block = max(_BLOCK_DISTANCES // len(vectors), _MIN_BLOCK)
    distances, positions = zip(*map_blocks(search, len(queries), block), strict=True)
    return np.concatenate(positions), np.concatenate(distances)
