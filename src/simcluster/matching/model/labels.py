"""The pairs whose truth is known, from a person or from barcodes."""

import numpy as np

from simcluster.arrays import Array
from simcluster.matching.graph import Edges, Nodes

_LEAST_SCORE = 0.02  # a pair that scores less is too far off to teach anything, or to be rescued
_LEAST_LABELS, _LEAST_OF_EACH = 20, 3


def can_learn(edges: Edges) -> Array:
    return (edges.scores >= _LEAST_SCORE) & (edges.scores < 1)


def labels_of(nodes: Nodes, edges: Edges, verdicts: Array) -> Array:
    """For each edge, 1 if it is known to be one product, -1 if two, and else 0."""
    left, right = nodes.products[edges.left], nodes.products[edges.right]
    by_barcode = np.where(left == right, 1, -1) * ((left >= 0) & (right >= 0))
    return np.where(verdicts == 0, by_barcode, verdicts) * can_learn(edges)


def are_enough(labels: Array) -> bool:
    same, different = np.count_nonzero(labels > 0), np.count_nonzero(labels < 0)
    return bool(same + different >= _LEAST_LABELS and min(same, different) >= _LEAST_OF_EACH)
