"""Each left row's best candidates in a match: its runners-up, and the choices to put to a person."""

import numpy as np

from simcluster.arrays import Array, gather, offsets_of, owners
from simcluster.matching.comparison import Comparison
from simcluster.matching.graph import Edges
from simcluster.matching.grouping.linkage import TOLERANCE
from simcluster.matching.grouping.partners import left_and_right

_CHOICES = 3  # candidates that a person is shown for one left row
# A doubtful pair scores from this share of the threshold to this much above it.
_DOUBT_BELOW, _DOUBT_ABOVE = 0.15, 0.35


def places_in_runs(values: Array) -> Array:
    """For sorted values, how many equal ones stand before each."""
    return np.arange(len(values)) - values.searchsorted(values)


def shortlist(comparison: Comparison, edges: Edges, most: int) -> tuple[Array, Array, Array]:
    """Left rows, right rows and scores: up to `most` for each left row, in order of row and best first."""
    node_of_row, count = comparison.node_of_row, len(comparison.rows)
    lefts, rights = left_and_right(comparison, edges)
    best = np.lexsort((rights, -edges.scores, lefts))
    best = best[places_in_runs(lefts[best]) < most]
    # A node stands for all its rows. Of a right node, the first few are enough.
    rows = node_of_row.argsort(kind="stable")
    rows = rows[places_in_runs(node_of_row[rows]) < most]
    positions, offsets = gather(offsets_of(np.bincount(node_of_row[rows], minlength=count)), rights[best])
    best, right_rows = best[owners(offsets)], rows[positions]
    first = places_in_runs(lefts[best]) < most
    best, right_rows = best[first], right_rows[first]
    positions, offsets = gather(offsets_of(np.bincount(lefts[best], minlength=count)), node_of_row)
    return owners(offsets), right_rows[positions], edges.scores[best[positions]]


def in_doubt(
    comparison: Comparison, edges: Edges, threshold: float, refused: Array
) -> tuple[Array, Array, Array]:
    """The shortlists of the left rows whose answer is unsure, without the pairs that have a verdict.

    A row that was `refused` a match is asked about again only when a new candidate reaches the threshold.
    """
    lefts, _ = left_and_right(comparison, edges)
    verdicts = comparison.decided.verdicts_on(edges.left, edges.right)
    edges = edges.take((verdicts == 0) & ~np.isin(lefts, lefts[verdicts > 0]))
    flagged = comparison.findings(edges).doubts
    plausible = flagged | (~edges.conflicts & (edges.scores >= threshold * _DOUBT_BELOW))
    edges, flagged = edges.take(plausible), flagged[plausible]

    lefts, count = left_and_right(comparison, edges)[0], len(comparison.rows)
    best = np.zeros(count, np.float32)
    np.maximum.at(best, lefts, edges.scores)
    passing = np.bincount(lefts[(edges.scores >= threshold - TOLERANCE) & ~edges.conflicts], minlength=count)
    unsure = (best < min(threshold + _DOUBT_ABOVE, 1)) | ((passing > 1) & (best < 1))
    unsure[lefts[flagged]] = True
    refused = comparison.node_of_row[refused]
    unsure[refused] = passing[refused] > 0

    left, right, scores = shortlist(comparison, edges.take(unsure[lefts]), _CHOICES)
    nodes = comparison.node_of_row[left]
    is_repeat = comparison.rows[nodes] != left
    order = np.lexsort((left, np.abs(best[nodes] - threshold), is_repeat))
    return left[order], right[order], scores[order]
