"""Nearest title vectors, through FAISS."""

from pathlib import Path

import faiss
import numpy as np

from simcluster.arrays import Array


class DenseIndex:
    kind = "exact"

    def __init__(self, vectors: Array) -> None:
        self._vectors = vectors

    @classmethod
    def build(cls, vectors: Array, seed: int) -> "DenseIndex":
        return cls(vectors)

    def search(self, queries: Array, k: int, allowed: Array | None = None) -> tuple[Array, Array]:
        live = self._vectors.any(axis=1)
        rows = np.flatnonzero(live if allowed is None else live & allowed)
        scores, found = faiss.knn(queries, self._vectors[rows], k, faiss.METRIC_INNER_PRODUCT)
        found[~queries.any(axis=1)] = -1
        return np.append(rows, -1)[found], np.where(found < 0, 0, scores.clip(-1, 1))

    def save(self, folder: Path) -> None:
        np.save(folder / "dense.npy", self._vectors)

    @classmethod
    def open(cls, folder: Path) -> "DenseIndex":
        return cls(np.load(folder / "dense.npy", mmap_mode="c"))
