"""Evidence from the other candidates of two offers: their rivals, and the neighbours that they share."""

from typing import Any

import numpy as np

from simcluster.arrays import Array
from simcluster.kernels import kernel
from simcluster.matching.features.table import Pair, Shared
from simcluster.matching.graph import Nodes, adjacency
from simcluster.parallel import map_blocks

# The columns of a pair's own evidence that are read again beside its neighbourhood.
CARRIED = [
    Pair.COSINE,
    Pair.GLOVE,
    Pair.EXTRA_WORDS,
    Shared.RAREST_NUMBERED_PHRASE,
    Shared.REPLACED,
    Shared.CATALOGUE,
]
WIDTH = 25 + len(CARRIED) + 1
# Whether a higher value of each column speaks for a match (1), against it (-1), or either way.
DIRECTIONS = [1] * 8 + [0, 0, 1, 1, 0, 1, 1, 1, 1, 1, -1] + [1] * 6 + [1, 1, 0, -1, -1, 0, 1]
_ROUNDS = 8
_FEW_PARTNERS = 0.12


def carry(evidence: Array, strictly: Array) -> Array:
    """What is kept of each pair's own evidence. The last column is `Judgement.strictly`."""
    return np.column_stack([evidence[:, CARRIED], strictly])


def measure_neighbourhood(left: Array, right: Array, scores: Array, carried: Array, nodes: Nodes) -> Array:
    """A row of evidence for each edge. Where each end has a value, the lower comes first."""
    sources = nodes.sources
    evidence = np.zeros((len(left), WIDTH), np.float32)
    ends, others = np.concatenate([left, right]), np.concatenate([right, left])
    both, cosines = np.tile(scores, 2), np.tile(carried[:, 0], 2)
    exclusive = sources[others] >= 0
    slots = _slots(ends, sources[others])
    totals = np.bincount(ends, both, len(sources)).astype(np.float32)
    best_other = _best_other(ends, both)
    by_end = (
        both - best_other,
        cosines - _best_other(ends, cosines),
        both - _best_other(slots, both),
        cosines - _best_other(slots, cosines),
        totals[ends] - both,
    )
    for column, values in enumerate(by_end):
        evidence[:, 2 * column : 2 * column + 2] = _lower_first(values)
    evidence[:, 10] = scores
    evidence[:, 11] = _share_out(slots, scores)
    evidence[:, 12] = exclusive.reshape(2, -1).sum(axis=0)
    chances = both + np.float32(1e-3)
    evidence[:, 19:21] = _lower_first(chances / (np.bincount(slots, chances)[slots] + 0.02))
    evidence[:, 21:23] = _lower_first(chances / (best_other + 0.01))
    evidence[:, 23:25] = _overlap(ends, both, nodes)
    evidence[:, 25:] = carried
    graph = adjacency(left, right, len(sources))

    def compare_block(start: int, stop: int) -> None:
        _compare_neighbours(graph, scores, totals, start, stop, np.zeros(len(sources), np.float32), evidence)

    map_blocks(compare_block, len(sources), 100_000)
    return evidence


def _lower_first(by_end: Array) -> Array:
    one, other = by_end.reshape(2, -1)
    return np.column_stack([np.minimum(one, other), np.maximum(one, other)])


def _overlap(ends: Array, scores: Array, nodes: Nodes) -> list[float]:
    """The share of each table's nodes that have a clear partner. Where few do, a weak pair is less likely."""
    clear = np.zeros(len(nodes.titles), bool)
    clear[ends[scores > 0.7]] = True
    # Small tables say little, so ten nodes are added to each, half of them with a partner.
    shares = sorted(
        (clear[side].sum() + 5) / (side.sum() + 10) for side in (nodes.searched >= 0, nodes.blocks >= 0)
    )
    # Among pooled offers a middling share may only mean that the titles are hard, so only a low one counts.
    return [min(share, _FEW_PARTNERS) for share in shares] if nodes.pooled else shares


def _slots(ends: Array, partner_sources: Array) -> Array:
    """Number the places that edges compete for: a node has one for each source of its partners."""
    slots = np.arange(len(ends))
    exclusive = (partner_sources >= 0).nonzero()[0]
    keys = ends[exclusive].astype(np.int64) << 32 | partner_sources[exclusive]
    _, first, inverse = np.unique(keys, return_index=True, return_inverse=True)
    slots[exclusive] = exclusive[first][inverse]
    return slots


def _best_other(owners: Array, values: Array) -> Array:
    """For each value, the highest other value of the same owner, or 0."""
    best, second = np.zeros((2, owners.max(initial=0) + 1), np.float32)
    np.maximum.at(best, owners, values)
    leads = values == best[owners]
    np.maximum.at(second, owners, np.where(leads, np.float32(0), values))
    alone = np.bincount(owners, leads)[owners] == 1
    return np.where(leads & alone, second[owners], best[owners])


def _share_out(slots: Array, scores: Array) -> Array:
    """Each edge's chance, given that a slot takes one edge at most, by belief propagation."""
    if len(slots) == 0 or (slots == np.arange(len(slots))).all():
        return scores
    odds = np.tile(scores / (1.001 - scores), 2).astype(np.float64)
    free = np.ones(len(slots))  # how likely the edge's slot is to be left for it
    for _ in range(_ROUNDS):
        claims = odds * np.roll(free, len(scores))
        free = 1 / (1 + np.maximum(np.bincount(slots, claims)[slots] - claims, 0))
    belief = (odds * free * np.roll(free, len(scores)))[: len(scores)]
    return belief / (1 + belief)


@kernel
def _compare_neighbours(
    graph: Any, scores: Array, totals: Array, start: int, stop: int, known: Array, evidence: Array
) -> None:
    for node in range(start, stop):
        first, last = graph.offsets[node], graph.offsets[node + 1]
        for at in range(first, last):
            known[graph.neighbours[at]] = scores[graph.edges[at]]
        for at in range(first, last):
            other, edge = graph.neighbours[at], graph.edges[at]
            begin, end = graph.offsets[other], graph.offsets[other + 1]
            if end - begin > last - first or (end - begin == last - first and other < node):
                continue  # each edge once, from the end that has more neighbours
            common, product, bridge, strongest = 0.0, 0.0, 0.0, 0.0
            for there in range(begin, end):
                ours, theirs = known[graph.neighbours[there]], scores[graph.edges[there]]
                common += min(ours, theirs)
                product += ours * theirs
                bridge = max(bridge, min(ours, theirs))
                strongest = max(strongest, ours * theirs**4, theirs * ours**4)
            here_total, there_total = totals[node] - scores[edge] + 0.1, totals[other] - scores[edge] + 0.1
            row = evidence[edge]
            row[13], row[14] = common / max(here_total, there_total), common / min(here_total, there_total)
            row[15], row[16], row[17] = bridge, strongest, product / (common + 0.1)
            row[18] = max(here_total, there_total) - common
        for at in range(first, last):
            known[graph.neighbours[at]] = 0
