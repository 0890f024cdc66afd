"""Lengths, axes and projections of vectors."""

from typing import NamedTuple

import numpy as np

from simcluster.arrays import Array


def squared_lengths(vectors: Array) -> Array:
    return np.vecdot(vectors, vectors)


def unit(vectors: Array, out: Array | None = None) -> Array:
    """The vectors at length 1. Zero vectors stay zero."""
    return np.divide(vectors, np.sqrt(squared_lengths(vectors) + 1e-30)[..., None], out=out)


def principal_axes(scatter: Array, count: int) -> Array:
    """The leading eigenvectors of a scatter matrix, as float32 columns."""
    axes = np.linalg.eigh(scatter.astype(np.float64))[1][:, ::-1][:, :count]
    # LAPACK leaves each sign to chance.
    return (axes * np.sign(axes[np.abs(axes).argmax(axis=0), np.arange(axes.shape[1])])).astype(np.float32)


class Projection(NamedTuple):
    """An affine map of the directions in one space to the vectors of another."""

    matrix: Array  # (to, from)
    offset: Array

    def apply(self, vectors: Array) -> Array:
        # Unlike a matrix product, this rounds the same in every batch.
        return np.vecdot(unit(vectors.astype(np.float32))[:, None], self.matrix) + self.offset
