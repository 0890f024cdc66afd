"""Average linkage on a sparse graph. Unlike connected components, it does not chain."""

from collections.abc import Callable
from itertools import count
from typing import Any

import numpy as np

from simcluster.arrays import Array, offsets_of
from simcluster.kernels import as_int, kernel, step
from simcluster.matching.graph import (
    Edges,
    Graph,
    Nodes,
    adjacency,
    ends_of,
    first_of_each,
    pair_keys,
    pairs_with_first,
)

TOLERANCE = 1e-6  # thresholds are inclusive, and float32 scores are a little off
_LEVELS = 20
_MOST_CHECKED = 40  # members of a group that every other member is checked against

_GROUP = np.dtype(
    [
        ("root", "i4"),  # of this node's group; the rest is kept at roots, but for `next`
        ("next", "i4"),  # member, in a ring
        ("size", "i4"),
        ("floor", "f4"),  # summed over the members
        ("best", "f4"),  # no merge can score more
        ("pairs", "i4"),  # with the group that is being tallied
        ("total", "f8"),
    ],
    align=True,
)


def group(
    graph: Graph,
    nodes: Nodes,
    together: Array,
    threshold: float,
    score: Callable[[Array, Array], tuple[Array, Array]],
    kinds: Array,
) -> tuple[Array, Edges]:
    """Each node's group, as one of its members, and the edges with those that were scored on the way.

    The pairs of nodes in `together` always share a group. The search lists only likely pairs, so a group
    may hold two nodes that were never compared. Those are scored, and a conflict splits the group again.
    In a large group, nodes of different `kinds` are checked first.
    """
    edges, floors = graph.edges, graph.floors.copy()
    for attempt in count():
        groups = link(Graph(edges, floors), nodes.sources, together, threshold)
        keys = _pairs_to_check(groups, kinds)
        keys = keys[edges.find(keys) < 0]
        left, right = ends_of(keys)
        new = Edges(left, right, *score(nodes.titles[left], nodes.titles[right]))
        edges = edges.plus(new) if len(keys) else edges
        # A pair that was left out counted as its nodes' floor, so only a worse score can undo a merge.
        assumed = np.minimum(floors[left], floors[right]).clip(max=threshold)
        worse = new.conflicts | (new.scores < assumed - TOLERANCE)
        if not worse.any():
            break
        if attempt:  # a group that fails twice stops counting on its floors, or this could go on for long
            floors[np.isin(groups, groups[left[worse]])] = 0
    return groups, edges


def link(graph: Graph, sources: Array, together: Array, threshold: float) -> Array:
    """Merge groups, best first, while their mean score reaches the threshold."""
    edges, size = graph.edges, len(sources)
    groups = np.zeros(size, _GROUP)
    groups["root"] = groups["next"] = np.arange(size)
    groups["size"], groups["floor"], groups["best"] = 1, graph.floors, 1
    scores = np.where(edges.conflicts, np.float32(-np.inf), edges.scores)
    bars = np.linspace(1, threshold, _LEVELS) - TOLERANCE
    scratch = (np.empty(size, np.int32), np.zeros(sources.max(initial=0) + 1, bool))
    _link(adjacency(edges.left, edges.right, size), scores, sources, together, bars, groups, scratch)
    return groups["root"].copy()


def _pairs_to_check(groups: Array, kinds: Array) -> Array:
    """Keys of the pairs inside groups of three or more: all, or in a large group a few for each node."""
    members = (np.bincount(groups)[groups] > 2).nonzero()[0]
    repeats_kind = np.ones(len(members), bool)
    repeats_kind[first_of_each(kinds[members] + groups[members].astype(np.uint64))] = False
    members = members[np.lexsort((repeats_kind, groups[members]))]
    _, sizes = np.unique(groups[members], return_counts=True)
    later, earlier = pairs_with_first(offsets_of(sizes), sizes.clip(max=_MOST_CHECKED))
    return pair_keys(members[later], members[earlier])


@step
def _merge(groups: Any, one: int, other: int) -> None:
    small, large = (one, other) if groups[one].size < groups[other].size else (other, one)
    member = small
    for _ in range(groups[small].size):
        groups[member].root, member = large, as_int(groups[member].next)
    groups[small].next, groups[large].next = groups[large].next, groups[small].next
    groups[large].size += groups[small].size
    groups[large].floor += groups[small].floor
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
        if mean > own.best and not _shares_source(groups, as_int(other), sources, taken):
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
