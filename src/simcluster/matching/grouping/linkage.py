"""Average linkage on a sparse graph. Unlike connected components, it does not chain."""

from typing import Any

import numpy as np

from simcluster.arrays import Array
from simcluster.kernels import as_int, kernel, step
from simcluster.matching.graph import (
    Graph,
    Nodes,
    adjacency,
)

TOLERANCE = 1e-6  # thresholds are inclusive, and float32 scores are a little off
_LEVELS = 20

_GROUP = np.dtype(
    [
        ("root", "i4"),  # of this node's group; the rest is kept at roots, but for `next`
        ("next", "i4"),  # member, in a ring
        ("size", "i4"),
        ("product", "i4"),  # the known one, or -1
        ("floor", "f4"),  # summed over the members
        ("best", "f4"),  # no merge can score more
        ("pairs", "i4"),  # with the group that is being tallied
        ("total", "f8"),
    ],
    align=True,
)


def merge_groups(graph: Graph, nodes: Nodes, together: Array, threshold: float) -> Array:
    """Merge groups, best first, while their mean score reaches the threshold.

    The pairs of nodes in `together` start in one group. Returns each node's group, as one of its members.
    """
    edges, sources, size = graph.edges, nodes.sources, len(nodes.sources)
    groups = np.zeros(size, _GROUP)
    groups["root"] = groups["next"] = np.arange(size)
    groups["size"], groups["floor"], groups["best"] = 1, graph.floors, 1
    groups["product"] = nodes.products
    scores = np.where(edges.conflicts, np.float32(-np.inf), edges.scores)
    bars = np.linspace(1, threshold, _LEVELS) - TOLERANCE
    scratch = (np.empty(size, np.int32), np.zeros(sources.max(initial=0) + 1, bool))
    _link(adjacency(edges.left, edges.right, size), scores, sources, together, bars, groups, scratch)
    return groups["root"].copy()


@step
def _merge(groups: Any, one: int, other: int) -> None:
    small, large = (one, other) if groups[one].size < groups[other].size else (other, one)
    member = small
    for _ in range(groups[small].size):
        groups[member].root, member = large, as_int(groups[member].next)
    groups[small].next, groups[large].next = groups[large].next, groups[small].next
    groups[large].size += groups[small].size
    groups[large].floor += groups[small].floor
    groups[large].product = max(groups[large].product, groups[small].product)
    groups[large].best = 1


@step
def _mark_sources(groups: Any, root: int, sources: Array, taken: Array, mark: int) -> None:
    member = root
    for _ in range(groups[root].size):
        if sources[member] >= 0:
            taken[sources[member]] = mark
        member = as_int(groups[member].next)


@step
def _shares_source(groups: Any, root: int, sources: Array, taken: Array) -> bool:
    member = root
    for _ in range(groups[root].size if len(taken) > 1 or sources[root] >= 0 else 0):
        if sources[member] >= 0 and taken[sources[member]]:
            return True
        member = as_int(groups[member].next)
    return False


@step
def _best_partner(graph: Any, scores: Array, sources: Array, groups: Any, root: int, scratch: Any) -> int:
    """The group with which `root` has the highest mean score, which is left in its `best`."""
    met, taken = scratch
    own, listed, member = groups[root], 0, root
    for _ in range(own.size):
        for at in range(graph.offsets[member], graph.offsets[member + 1]):
            other = groups[graph.neighbours[at]].root
            if other != root:
                if groups[other].pairs == 0:
                    met[listed], listed = other, listed + 1
                groups[other].pairs += 1
                groups[other].total += scores[graph.edges[at]]
        member = as_int(groups[member].next)
    _mark_sources(groups, root, sources, taken, as_int(1))
    partner, own.best = -1, -1
    for other in met[:listed]:
        theirs = groups[other]
        pairs = np.float64(own.size) * theirs.size
        mean = (
            theirs.total + (pairs - theirs.pairs) * min(own.floor / own.size, theirs.floor / theirs.size)
        ) / pairs
        theirs.pairs, theirs.total = 0, 0.0
        known = own.product >= 0 and theirs.product >= 0
        if known and mean > -np.inf:
            mean = 1.0 if own.product == theirs.product else -1.0
        if mean > own.best and (known or not _shares_source(groups, as_int(other), sources, taken)):
            partner, own.best = other, mean
    _mark_sources(groups, root, sources, taken, as_int(0))
    return partner


@kernel
def _link(
    graph: Any, scores: Array, sources: Array, together: Array, bars: Array, groups: Any, scratch: Any
) -> None:
    for pair in range(len(together)):
        one, other = as_int(groups[together[pair, 0]].root), as_int(groups[together[pair, 1]].root)
        if one != other:
            _merge(groups, one, other)
    # Lowering a bar step by step, rather than always finding the very best merge, keeps each pass linear.
    for bar in bars:
        merged = True
        while merged:
            merged = False
            for root in range(len(groups)):
                if groups[root].root == root and groups[root].best >= bar:
                    partner = _best_partner(graph, scores, sources, groups, root, scratch)
                    if partner >= 0 and groups[root].best >= bar:
                        _merge(groups, root, partner)
                        merged = True
