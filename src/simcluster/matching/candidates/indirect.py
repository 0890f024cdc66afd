"""Candidates that share few words but a partner: a title without a code, and another offer of its twin."""

import numpy as np
from scipy.sparse import csr_array, triu

from simcluster.arrays import Array
from simcluster.matching.candidates.join import PAIRS_IN_BLOCK, Join, score_pairs
from simcluster.matching.graph import Edges, merge_scored, pair_keys
from simcluster.parallel import map_blocks

# The least score of each of the two steps, and how many of its best such partners a node offers for it.
_FIRST_STEP, _SECOND_STEP = (0.1, 16), (0.02, 48)
_MOST_PAIRS = 26  # for each node on average; past that, the best supported are taken
_MOST_NODES = (300_000, 100_000)  # for a first round, and for a second


def follow_partners(join: Join, edges: Edges, carried: Array) -> tuple[Edges, Array, Array]:
    """Add the pairs that partners lead to. Also gives the keys of the edges and of all pairs so tried."""
    size, tried = len(join.nodes.titles), edges.keys

    def score_block(start: int, stop: int) -> tuple[Edges, Array]:
        new, evidence = score_pairs(join, keys[start:stop])
        kept = new.scores >= join.least_kept
        return new.take(kept), evidence[kept]

    for _ in range(sum(size <= most for most in _MOST_NODES)):
        keys = np.setdiff1d(_two_steps_apart(edges, size), tried, assume_unique=True)
        blocks = map_blocks(score_block, len(keys), PAIRS_IN_BLOCK, "Comparing partners' partners")
        (edges, carried), tried = merge_scored([(edges, carried), *blocks]), np.append(tried, keys)
    return edges, carried, tried


def _two_steps_apart(edges: Edges, size: int) -> Array:
    """The keys of the pairs that a likely partner and then a possible one lead to."""
    edges = edges.take((edges.scores >= _SECOND_STEP[0]) & ~edges.conflicts)
    ends, others = np.append(edges.left, edges.right), np.append(edges.right, edges.left)
    scores = np.tile(edges.scores, 2)
    order = np.lexsort((-scores, ends))
    ends, others, scores = ends[order], others[order], scores[order]
    places = np.arange(len(ends)) - ends.searchsorted(ends)

    def steps(least: float, most: int) -> csr_array:
        taken = (scores >= least) & (places < most)
        return csr_array((scores[taken], (ends[taken], others[taken])), (size, size))

    reached = steps(*_FIRST_STEP) @ steps(*_SECOND_STEP)
    pairs = triu(reached + reached.T, 1)
    keys = pair_keys(pairs.row, pairs.col)
    if len(keys) > _MOST_PAIRS * size:
        return keys[np.lexsort((keys, -pairs.data))[: _MOST_PAIRS * size]]
    return keys
