"""Which words stand near each other, and what that says about them."""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from simcluster.arrays import Array, offsets_of
from simcluster.vectors.geometry import unit

WINDOW = 8
MAX_WORDS = 1 << 15  # so that a pair fits an int32
_MAX_ASSOCIATIONS = 150_000
_POWER_STEPS = 3


class Pairs(NamedTuple):
    """Each pair of words that co-occur, once, with `first < second`, sorted."""

    first: Array  # int32
    second: Array  # int32
    counts: Array  # float32
    totals: Array  # float32, for each word: the counts of its pairs, summed

    def sum_by_word(self, values: Array) -> Array:
        """For each word, the sum of its pairs' values."""
        size = len(self.totals)
        return (np.bincount(self.first, values, size) + np.bincount(self.second, values, size)).astype(
            np.float32
        )

    def matrix(self, values: Array) -> csr_array:
        """The upper half of the word-by-word matrix with these values."""
        size = len(self.totals)
        offsets = offsets_of(np.bincount(self.first, minlength=size)).astype(np.int32)
        return csr_array((values, self.second, offsets), (size, size))

    def strongest(self, strengths: Array, most: int) -> "Pairs":
        """At most so many pairs, all of positive strength. The totals stay those of all pairs."""
        least = np.partition(strengths, -most - 1)[-most - 1] if len(strengths) > most else 0
        chosen = strengths > max(least, 0)
        return Pairs(self.first[chosen], self.second[chosen], self.counts[chosen], self.totals)

    def mutual_information(self) -> Array:
        """How much more often each pair occurs than by chance, as a logarithm."""
        return np.log(self.counts * self.totals.sum() / (self.totals[self.first] * self.totals[self.second]))


def count_pairs(ids: Array, texts: Array, size: int) -> Pairs:
    """Count the pairs of different words at most WINDOW apart. `texts` holds each token's text."""
    codes = []
    for distance in range(1, WINDOW + 1):
        left, right = ids[:-distance], ids[distance:]
        together = (texts[:-distance] == texts[distance:]) & (left != right)
        codes.append((np.minimum(left, right) * MAX_WORDS + np.maximum(left, right))[together])
    distinct, counts = np.unique(np.concatenate(codes), return_counts=True)
    pairs = Pairs(distinct // MAX_WORDS, distinct % MAX_WORDS, counts.astype(np.float32), np.zeros(size))
    return pairs._replace(totals=pairs.sum_by_word(pairs.counts))


def times_symmetric(half: csr_array, vectors: Array) -> Array:
    """The product with the symmetric matrix whose upper half is given."""
    return half @ vectors + half.T @ vectors


def _association(pairs: Pairs) -> Array:
    return pairs.mutual_information() * np.log1p(pairs.counts)


def context_vectors(pairs: Pairs, dimensions: int, seed: int) -> Array:
    """Unit vectors, close for words with the same neighbours: an SVD of positive mutual information."""
    pairs = pairs.strongest(_association(pairs), _MAX_ASSOCIATIONS)
    associations = pairs.matrix(_association(pairs))
    basis = np.random.default_rng(seed).standard_normal((associations.shape[0], dimensions), np.float32)
    for _ in range(_POWER_STEPS):
        basis = times_symmetric(associations, basis)
        # Orthonormal through the small Gram matrix: far quicker than QR, and it copes with a low rank.
        squares, axes = np.linalg.eigh((basis.T @ basis).astype(np.float64))
        squares[squares <= 1e-6 * squares[-1]] = np.inf
        basis = basis @ (axes / np.sqrt(squares) @ axes.T).astype(np.float32)
    return unit(times_symmetric(associations, basis))
