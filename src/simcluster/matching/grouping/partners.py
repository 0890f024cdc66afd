"""From scored pairs of two tables to each left row's match."""

import numpy as np

from simcluster.arrays import Array, offsets_of
from simcluster.matching.comparison import Comparison
from simcluster.matching.graph import Edges
from simcluster.matching.grouping.linkage import TOLERANCE


def left_and_right(comparison: Comparison, edges: Edges) -> tuple[Array, Array]:
    """The node of the left table at each edge, and the node of the right table."""
    turned = comparison.nodes.searched[edges.left] < 0
    return np.where(turned, edges.right, edges.left), np.where(turned, edges.left, edges.right)


def choose_partners(
    comparison: Comparison, edges: Edges, threshold: float, *, one_to_one: bool
) -> tuple[Array, Array]:
    """Each row's partner row, or -1, and their score. Verdicts are served first, then the best pairs."""
    node_of_row = comparison.node_of_row
    rows = node_of_row.argsort(kind="stable")
    offsets = offsets_of(np.bincount(node_of_row, minlength=len(comparison.rows))).tolist()
    free = offsets[:-1]  # each node's first row that has no partner yet
    edges = edges.take((edges.scores >= threshold - TOLERANCE) & ~edges.conflicts)
    edges = edges.take(np.lexsort((-edges.scores, -comparison.decided.verdicts_on(edges.left, edges.right))))
    lefts, rights = left_and_right(comparison, edges)
    partners, scores = np.full(len(rows), -1), np.full(len(rows), np.nan, np.float32)
    for left, right, score in zip(lefts.tolist(), rights.tolist(), edges.scores.tolist(), strict=True):
        while free[left] < offsets[left + 1] and free[right] < offsets[right + 1]:
            row = rows[free[left]]
            partners[row], scores[row] = rows[free[right]], score
            free[left] += 1
            free[right] += one_to_one
    return partners, scores
