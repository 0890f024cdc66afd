"""Telling from two tables' wording that a near miss is only a sibling.

The right table's rows are matched among themselves, as decoys. What they find there, a left row would find
too if it had no partner. So only the surplus over the decoys can be true matches. If nearly all of it is
worded identically, the two tables have one wording, and a changed word means another product.
"""

from typing import NamedTuple

import numpy as np

from simcluster.arrays import Array
from simcluster.matching.candidates.join import Join, list_candidates, score_in_blocks
from simcluster.matching.evidence.base import chance, log_odds
from simcluster.matching.features.table import Carried
from simcluster.matching.graph import Edges, pair_keys

POOLED_SHARE = 0.2  # where more titles share a code with a near miss, they are offers from several shops
# How many decoys are tried, and the share that shows pooled offers. A few suffice where that is plain.
_TRIALS = ((150, 2 * POOLED_SHARE), (1500, POOLED_SHARE))
_NEAREST = 12
_LIKELY = 0.3  # the pair's own score from which a candidate counts as found
_ONE_WORDING = (0.4, 0.8)  # the shares of identical matches at which the discount starts, and is full
_ASSUMED = 3  # matches in other words, so that a few identical rows prove little


class Surplus(NamedTuple):
    """What the decoys show."""

    others: Array  # the left nodes without an identical partner
    reworded: float  # how many of them have a partner in other words
    trust: float  # from 0 to 1, that the two tables have one wording


def measure_surplus(join: Join, edges: Edges) -> Surplus | None:
    """`edges` have the pairs' own scores. None if decoys can show nothing."""
    nodes, repeats = join.nodes, join.nodes.repeats
    lefts, rights = (nodes.searched >= 0).nonzero()[0], (nodes.blocks >= 0).nonzero()[0]
    found = edges.best_scores(len(repeats))[lefts]
    identical = (found == 1).sum() - len(lefts) * (1 - len(rights) / max(repeats[rights].sum(), 1))
    if identical <= 0:
        return None
    for decoys, most in _TRIALS if len(rights) > _TRIALS[-1][0] else _TRIALS[-1:]:
        by_chance, by_code = _shares_with_a_sibling(join, rights, decoys)
        if by_code > most:  # the right table holds several offers of a product, so its rows are no decoys
            return None
    others = lefts[found < 1]
    surplus = ((found >= _LIKELY) & (found < 1)).sum() - by_chance * len(others)
    reworded = max(surplus, 0) / max(1 - by_chance, 0.2) + _ASSUMED
    return Surplus(others, reworded, np.interp(identical / (identical + reworded), _ONE_WORDING, (0, 1)))


def discount_siblings(edges: Edges, nodes: int, surplus: Surplus) -> Array:
    """The scores, lowered until they expect no more matches in other words than the surplus allows."""
    (others, reworded, trust), scores = surplus, edges.scores
    odds, shifts = log_odds(edges.best_scores(nodes)[others]), np.linspace(0, -8, 33)
    expected = np.array([chance(odds + shift).sum() for shift in shifts])
    shift = trust * shifts[min((expected > reworded).sum(), len(shifts) - 1)]
    return chance(log_odds(scores) + np.float32(shift)) if shift else scores


def _shares_with_a_sibling(join: Join, rights: Array, count: int) -> tuple[float, float]:
    """The share of the right nodes that find another, and the share that find one by a shared code."""
    decoys = rights[:: 1 + len(rights) // count].astype(np.int32)
    found, counted = list_candidates(join, decoys, join.nodes.blocks[decoys])
    counted[:, _NEAREST:] = False
    searchers = decoys.repeat(counted.sum(axis=1))
    blocks, carried = zip(*score_in_blocks(join, pair_keys(searchers, found[counted])), strict=True)
    likely = np.concatenate([edges.scores for edges in blocks]) >= _LIKELY
    coded = likely & (np.concatenate(carried)[:, Carried.SHARED_CODE] > 0)
    return len(np.unique(searchers[likely])) / len(decoys), len(np.unique(searchers[coded])) / len(decoys)
