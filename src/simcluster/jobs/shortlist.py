"""Each left row's best candidates in a match: its runners-up, and the choices to put to a person."""

import numpy as np

from simcluster.arrays import Array, gather, offsets_of, owners, places_in_runs
from simcluster.matching.comparison import Comparison
from simcluster.matching.graph import Edges
from simcluster.matching.grouping.linkage import TOLERANCE
from simcluster.matching.grouping.partners import left_and_right
from simcluster.matching.grouping.questions import doubts_of, draw

_CHOICES = 3  # candidates that a person is shown for one left row
_LEAST_SCORE = 0.02  # of a candidate that is worth showing
_TORN = 0.3  # the doubt of a row with two likely partners, or with one that went to another row
_IMPACT = 0.25  # the power by which a question about many equal rows is preferred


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


def still_open(comparison: Comparison, edges: Edges) -> Edges:
    """The edges without a verdict, of the left rows for which nobody has chosen a partner."""
    lefts, _ = left_and_right(comparison, edges)
    verdicts = comparison.decided.verdicts_on(edges.left, edges.right)
    return edges.take((verdicts == 0) & ~np.isin(lefts, lefts[verdicts > 0]))


def in_doubt(
    comparison: Comparison, edges: Edges, threshold: float, partners: Array, refused: Array
) -> tuple[Array, Array, Array]:
    """The shortlists of the left rows whose answer is unsure, the most useful first.

    A row that was `refused` a match is asked about again only when a new candidate reaches the threshold.
    """
    node_of_row, count = comparison.node_of_row, len(comparison.rows)
    edges = still_open(comparison, edges)
    flagged = np.isin(edges.keys, comparison.flagged)
    plausible = flagged | (~edges.conflicts & (edges.scores >= _LEAST_SCORE))
    edges, flagged = edges.take(plausible), flagged[plausible]
    lefts, best = left_and_right(comparison, edges)[0], edges.best_scores(count)

    doubts = np.zeros(count)
    deciding = (edges.scores == best[lefts]) | (flagged & (best[lefts] < 1))
    np.maximum.at(doubts, lefts[deciding], doubts_of(comparison, edges, threshold)[deciding])
    passing = np.bincount(lefts[(edges.scores >= threshold - TOLERANCE) & ~edges.conflicts], minlength=count)
    doubts[node_of_row[refused]] = 0
    unmatched = np.isin(np.arange(count), node_of_row[: len(partners)][partners < 0])
    doubts = np.maximum(doubts, _TORN * (((passing > 1) & (best < 1)) | ((passing > 0) & unmatched)))

    left, right, scores = shortlist(comparison, edges.take(doubts[lefts] > 0), _CHOICES)
    nodes = node_of_row[left]
    is_repeat = comparison.rows[nodes] != left
    order = np.lexsort((left, -draw(doubts, comparison.nodes.repeats**_IMPACT)[nodes], is_repeat))
    return left[order], right[order], scores[order]
