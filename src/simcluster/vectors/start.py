"""Where the GloVe fit starts: each word's pretrained vector beside a summary of its contexts."""

from typing import NamedTuple

import numpy as np

from simcluster.arrays import Array
from simcluster.vectors.cooccurrence import Pairs, context_vectors
from simcluster.vectors.geometry import principal_axes, unit

DIMENSIONS = 64
CONTEXT_SHARE = 0.7
# The contexts of a word in this many titles are half trusted.
CONTEXT_COUNT = 10
_TABLE_SAMPLE = 2000


class Start(NamedTuple):
    vectors: Array  # unit, (words, DIMENSIONS)
    projection: Array  # (pretrained dimensions, DIMENSIONS): places a word by its pretrained vector alone


def start_vectors(
    table: Array, rows: Array, pairs: Pairs, counts: Array, weights: Array, trust: float, seed: int
) -> Start:
    """Start the words that have these rows in a pretrained table, or -1.

    The axes kept are those along which the catalogue's words vary, as far as it is trusted, and otherwise
    those of the table. So a small catalogue leaves room for the words of queries.
    """
    sample = unit(table[:: len(table) // _TABLE_SAMPLE + 1].astype(np.float32))
    centring = _centring(sample)
    general = np.zeros((len(rows), table.shape[1]), np.float32)
    general[rows >= 0] = unit(table[rows[rows >= 0]] @ centring)
    share = (CONTEXT_SHARE * np.sqrt(counts / (counts + CONTEXT_COUNT))).astype(np.float32)
    both = unit(np.hstack([general, share[:, None] * context_vectors(pairs, DIMENSIONS, seed)]))

    importance = counts.astype(np.float32) * weights
    both = centred(both, importance, trust)
    importance *= weights
    scatter = (both.T * (trust * importance / importance.sum())) @ both
    sample = unit(sample @ centring)
    scatter[: len(centring), : len(centring)] += (1 - trust) * sample.T @ sample / max(len(sample), 1)
    axes = principal_axes(scatter, DIMENSIONS)
    return Start(unit(both @ axes), centring @ axes[: len(centring)])


def _centring(sample: Array) -> Array:
    """A linear map that takes out most of the direction which all of a table's words share."""
    mean = sample.sum(axis=0) / (len(sample) + 100)
    return np.eye(len(mean), dtype=np.float32) - np.outer(mean, mean) / (mean @ mean + np.float32(0.02))


def centred(vectors: Array, importance: Array, trust: float) -> Array:
    """Take out, in place, what the catalogue's titles have in common. Lengths stay 1 or 0."""
    mean = (trust * importance / importance.sum()).astype(np.float32) @ vectors
    return unit(
        np.subtract(vectors, mean, out=vectors, where=vectors.any(axis=1, keepdims=True)), out=vectors
    )
