"""Features from the other candidates of two offers: their rivals, and the partners that they share."""

from functools import partial
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from simcluster.arrays import Array
from simcluster.kernels import kernel
from simcluster.matching.features.table import Carried, Neighbourhood
from simcluster.matching.graph import Adjacency, Edges, Nodes, adjacency
from simcluster.parallel import map_blocks

_ROUNDS = 8
_BANDS = np.array([0.02, 0.05, 0.1, 0.2, 0.35, 0.6])
_CLEAR = 0.7  # the score of a clear pair
_USUAL_COSINE, _USUAL_PAIRS = 0.75, 10  # assumed of this many pairs, since a small table says little
_REGION_ROUNDS, _LEAST_IN_REGION = 6, 0.02  # a region is what so many steps reach, by pairs with this score
_PULL_OF_WHOLE = 0.1  # the whole table counts as this much of a neighbour
_BY_CHANCE = 0.15  # how far a region's figures lie above those of a table that is all alike


def measure_siblings(edges: Edges, nodes: Nodes, features: Array) -> None:
    """Fill in the columns that come from the pairs inside one shop."""
    siblings = nodes.share_source(edges.left, edges.right)
    if not siblings.any():
        return
    nearest = edges.take(siblings).best_scores(len(nodes.titles))
    leads = np.tile(edges.scores, 2) - nearest[np.append(edges.left, edges.right)]
    fill_low_and_high(features, Neighbourhood.SIBLING_LEAD_LOW, Neighbourhood.SIBLING_LEAD_HIGH, leads)
    bands = _BANDS.searchsorted(edges.scores)
    inside, between = (
        np.bincount(bands[chosen], minlength=len(_BANDS) + 1) for chosen in (siblings, ~siblings)
    )
    # The lowest band is nearly all siblings, so it shows how many pairs between shops stand for one inside.
    by_chance = (inside + 1) * (between[0] + 5) / (inside[0] + 5)
    features[:, Neighbourhood.SURPLUS] = np.log((between + 5) / (by_chance + 5))[bands]


def measure_neighbourhood(edges: Edges, nodes: Nodes, features: Array) -> None:
    """Fill in the other `Neighbourhood` columns of each edge. The `Carried` ones must be there."""
    scores, sources, column = edges.scores, nodes.sources, Neighbourhood
    ends, others = np.concatenate([edges.left, edges.right]), np.concatenate([edges.right, edges.left])
    both, cosines = np.tile(scores, 2), np.tile(features[:, Carried.COSINE] * (scores > 0), 2)
    slots = _slots(ends, sources[others])
    totals = np.bincount(ends, both, len(sources)).astype(np.float32)
    second, chances = best_other(ends, both), both + np.float32(1e-3)

    fill = partial(fill_low_and_high, features)
    fill(column.LEAD_LOW, column.LEAD_HIGH, both - second)
    fill(column.COSINE_LEAD_LOW, column.COSINE_LEAD_HIGH, cosines - best_other(ends, cosines))
    fill(column.RATIO_LOW, column.RATIO_HIGH, chances / (second + 0.01))
    rival, rival_cosine = (
        best_other(slots, each) if sources.max(initial=-1) >= 0 else 0 for each in (both, cosines)
    )
    fill(column.RIVAL_LEAD_LOW, column.RIVAL_LEAD_HIGH, both - rival)
    fill(column.RIVAL_COSINE_LEAD_LOW, column.RIVAL_COSINE_LEAD_HIGH, cosines - rival_cosine)
    fill(
        column.RIVAL_SHARE_LOW, column.RIVAL_SHARE_HIGH, chances / (np.bincount(slots, chances)[slots] + 0.02)
    )
    fill(column.OTHER_PARTNERS_LOW, column.OTHER_PARTNERS_HIGH, totals[ends] - both)
    features[:, column.BELIEF] = _share_out(slots, scores)
    features[:, column.EXCLUSIVE] = (sources[others] >= 0).reshape(2, -1).sum(axis=0)
    clear = np.zeros(len(sources), bool)
    clear[ends[both > _CLEAR]] = True
    features[:, [column.PARTNERED_LOW, column.PARTNERED_HIGH]] = _partnered(clear, nodes)
    leads = both >= second
    weights = both * leads
    usual = (weights @ cosines.astype(float) + _USUAL_COSINE * _USUAL_PAIRS) / (
        weights.sum(dtype=float) + _USUAL_PAIRS
    )
    features[:, column.ABOVE_USUAL_COSINE] = features[:, Carried.COSINE] - usual
    graph = adjacency(edges.left, edges.right, len(sources))
    nearness = np.sqrt(np.prod((chances / np.maximum(chances, second)).reshape(2, -1), axis=0))

    def compare_block(start: int, stop: int) -> None:
        known = np.zeros((len(sources), 2), np.float32)
        _compare_neighbours(graph, scores, nearness, totals, start, stop, known, features)

    map_blocks(compare_block, len(sources), 100_000)
    nearest = features[leads.reshape(2, -1).any(axis=0), column.COMMON_NEAREST]
    features[:, column.TRIANGLES] = nearest.sum(dtype=float) / (len(nearest) + _USUAL_PAIRS)
    if nodes.pooled and len(scores):
        triangles = np.zeros(len(sources), np.float32)
        triangles[ends[leads]] = features[leads.nonzero()[0] % len(scores), column.COMMON_NEAREST]
        _raise_to_region(edges, graph, clear.astype(np.float32), triangles, features)


def _raise_to_region(edges: Edges, graph: Adjacency, clear: Array, triangles: Array, features: Array) -> None:
    """Let a region of the graph that has more partners than the whole table keep its own figures.

    Else many rows without a duplicate would hide the duplicates of all others. The figures say for each node
    whether it has a `clear` partner, and how fully its best pair is part of one of the `triangles`.
    """
    near = (edges.scores >= _LEAST_IN_REGION).astype(np.float32)
    links = csr_array((near[graph.edges], graph.neighbours, graph.offsets), (len(clear), len(clear)))
    weights = links.sum(axis=1) + 1 + _PULL_OF_WHOLE

    def regional(own: Array, whole: np.float32) -> Array:
        for _ in range(_REGION_ROUNDS):
            own = (links @ own + own + _PULL_OF_WHOLE * whole) / weights
        return np.maximum((own[edges.left] + own[edges.right]) / 2 - _BY_CHANCE, whole)

    column, first = Neighbourhood, features[0]
    partnered = regional(clear, first[column.PARTNERED_LOW])
    features[:, column.PARTNERED_LOW] = features[:, column.PARTNERED_HIGH] = partnered
    features[:, column.TRIANGLES] = regional(triangles, first[column.TRIANGLES])


def fill_low_and_high(features: Array, low: int, high: int, by_end: Array) -> None:
    """`by_end` has a value for each pair's left end, and then one for each right end."""
    one, other = by_end.reshape(2, -1)
    features[:, low], features[:, high] = np.minimum(one, other), np.maximum(one, other)


def _partnered(clear: Array, nodes: Nodes) -> list[float]:
    """The share of each table's nodes that have a clear partner. Where few do, a weak pair is less likely."""
    # Small tables say little, so ten nodes are added to each, half of them with a partner.
    return sorted(
        (clear[side].sum() + 5) / (side.sum() + 10) for side in (nodes.searched >= 0, nodes.blocks >= 0)
    )


def _slots(ends: Array, partner_sources: Array) -> Array:
    """Number the places that edges compete for: a node has one for each source of its partners."""
    slots = np.arange(len(ends))
    exclusive = (partner_sources >= 0).nonzero()[0]
    keys = ends[exclusive].astype(np.int64) << 32 | partner_sources[exclusive]
    _, first, inverse = np.unique(keys, return_index=True, return_inverse=True)
    slots[exclusive] = exclusive[first][inverse]
    return slots


def best_other(owners: Array, values: Array) -> Array:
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
    graph: Any,
    scores: Array,
    nearness: Array,
    totals: Array,
    start: int,
    stop: int,
    known: Array,
    features: Array,
) -> None:
    for node in range(start, stop):
        first, last = graph.offsets[node], graph.offsets[node + 1]
        for at in range(first, last):
            known[graph.neighbours[at], 0] = scores[graph.edges[at]]
            known[graph.neighbours[at], 1] = nearness[graph.edges[at]]
        for at in range(first, last):
            other, edge = graph.neighbours[at], graph.edges[at]
            begin, end = graph.offsets[other], graph.offsets[other + 1]
            if end - begin > last - first or (end - begin == last - first and other < node):
                continue  # each edge once, from the end that has more neighbours
            common, product, bridge, strongest, nearest = 0.0, 0.0, 0.0, 0.0, 0.0
            for there in range(begin, end):
                ours, theirs = known[graph.neighbours[there], 0], scores[graph.edges[there]]
                nearest = max(nearest, min(known[graph.neighbours[there], 1], nearness[graph.edges[there]]))
                common += min(ours, theirs)
                product += ours * theirs
                bridge = max(bridge, min(ours, theirs))
                strongest = max(strongest, ours * theirs**4, theirs * ours**4)
            here_total, there_total = totals[node] - scores[edge] + 0.1, totals[other] - scores[edge] + 0.1
            row = features[edge]
            row[Neighbourhood.COMMON_PARTNERS_LOW] = common / max(here_total, there_total)
            row[Neighbourhood.COMMON_PARTNERS_HIGH] = common / min(here_total, there_total)
            row[Neighbourhood.BRIDGE], row[Neighbourhood.SURE_BRIDGE] = bridge, strongest
            row[Neighbourhood.MEAN_BRIDGE] = product / (common + 0.1)
            row[Neighbourhood.COMMON_NEAREST] = nearest
            row[Neighbourhood.OWN_PARTNERS] = max(here_total, there_total) - common
        for at in range(first, last):
            known[graph.neighbours[at], 0] = known[graph.neighbours[at], 1] = 0
