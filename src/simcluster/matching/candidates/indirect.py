"""Candidates for the members of a large group, whose own lists are too short to hold all their partners."""

import numpy as np
from scipy.sparse import csr_array, triu

from simcluster.arrays import Array, places_in_runs, stable_order
from simcluster.matching.candidates.join import Found, Join, score_in_blocks
from simcluster.matching.graph import Edges, merge_scored, pair_keys

# The least score of each of the two steps, and how many of its best such partners a node offers for it.
_FIRST_STEP, _SECOND_STEP = (0.3, 12), (0.15, 48)
_CROWDED = 0.05  # the floor of a node whose list is full of possible partners
_MOST_PAIRS, _MOST_IN_ALL = 26, 500_000  # for each crowded node on average, and in a round
_ROUNDS = 3


def follow_partners(join: Join, found: Found) -> Found:
    """Add the pairs of crowded nodes that have a partner in common."""
    edges, carried, floors = found
    crowded, tried = floors >= _CROWDED, np.empty(0, np.int64)
    if not crowded.any():
        return found
    strong = edges.scores >= _SECOND_STEP[0]  # few are, and the rounds need no others
    known, known_carried = edges.take(strong), carried[strong]
    for _ in range(_ROUNDS):
        keys = _two_steps_apart(known.take(crowded[known.left] | crowded[known.right]), crowded)
        keys = np.setdiff1d(keys[edges.find(keys) < 0], tried, assume_unique=True)
        blocks = score_in_blocks(join, keys, "Comparing partners' partners")
        likely = [new.scores >= join.settings.least_kept for new, _ in blocks]
        kept = [(new.take(each), rows[each]) for (new, rows), each in zip(blocks, likely, strict=True)]
        (known, known_carried), tried = merge_scored([(known, known_carried), *kept]), np.append(tried, keys)
    return Found(*merge_scored([(edges, carried), (known, known_carried)]), floors)


def _two_steps_apart(edges: Edges, crowded: Array) -> Array:
    """The keys of the best supported pairs that a likely partner and then a possible one lead to."""
    size, most_pairs = len(crowded), min(_MOST_PAIRS * crowded.sum(), _MOST_IN_ALL)
    edges = edges.take((edges.scores >= _SECOND_STEP[0]) & ~edges.conflicts)
    ends, others = np.append(edges.left, edges.right), np.append(edges.right, edges.left)
    scores = np.tile(edges.scores, 2)
    order = stable_order(np.uint32(1 << 30) - scores.view(np.uint32))  # the bits of a score rise with it
    order = order[stable_order(ends[order])]
    ends, others, scores = ends[order], others[order], scores[order]
    places = places_in_runs(ends)

    def steps(least: float, most: int) -> csr_array:
        taken = (scores >= least) & (places < most)
        return csr_array((scores[taken], (ends[taken], others[taken])), (size, size))

    reached = steps(*_FIRST_STEP) @ steps(*_SECOND_STEP)
    pairs = triu(reached + reached.T, 1)
    keys = pair_keys(pairs.row, pairs.col)
    if len(keys) > most_pairs:
        return keys[np.lexsort((keys, -pairs.data))[:most_pairs]]
    return keys
