"""Average linkage on a sparse graph. Unlike connected components, it does not chain."""

from typing import Any, NamedTuple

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
        ("title", "i4"),  # that of all members, or -1
        ("floor", "f4"),  # summed over the members
        ("best", "f4"),  # no merge can score more
        ("pairs", "i4"),  # with the group that is being tallied
        ("total", "f8"),
    ],
    align=True,
)


class _Links(NamedTuple):
    offsets: Array  # these three are an `Adjacency`
    neighbours: Array
    edges: Array
    scores: Array  # of each edge; minus infinity for a conflict
    sources: Array
    reach: int


class Linkage:
    """Groups of nodes, which only grow. No merge joins a conflict, two products or one source twice."""

    def __init__(self, graph: Graph, nodes: Nodes, together: Array) -> None:
        """The pairs of nodes in `together` start in one group, whatever speaks against it."""
        edges, size = graph.edges, len(nodes.sources)
        groups = self._groups = np.zeros(size, _GROUP)
        groups["root"] = groups["next"] = np.arange(size)
        groups["size"], groups["floor"], groups["best"] = 1, graph.floors, 1
        groups["product"], groups["title"] = nodes.products, nodes.titles
        scores = np.where(edges.conflicts, np.float32(-np.inf), edges.scores)
        self._links = _Links(*adjacency(edges.left, edges.right, size), scores, nodes.sources, graph.reach)
        self._taken = np.zeros(nodes.sources.max(initial=0) + 1, bool)
        self._together = together

    @property
    def groups(self) -> Array:
        """Each node's group, as one of its members."""
        return self._groups["root"].copy()

    def merge_by_mean(self, threshold: float) -> None:
        """Merge groups, best first, while their mean score reaches the threshold."""
        bars = np.linspace(1, threshold, _LEVELS) - TOLERANCE
        _link(
            self._links,
            self._together,
            bars,
            self._groups,
            np.empty(len(self._groups), np.int32),
            self._taken,
        )

    def absorb(self, left: Array, right: Array) -> int:
        """Merge these pairs of groups in turn, and count the merges. A pair is passed over if its smaller
        group has changed meanwhile, or its larger one has been taken into a third, since groups would chain.
        """
        sizes = self._groups["size"].copy()
        turned = sizes[left] > sizes[right]
        smaller, larger = np.where(turned, right, left), np.where(turned, left, right)
        return _absorb(self._links, smaller, larger, sizes, self._groups, self._taken)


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
    groups[large].title = groups[large].title if groups[large].title == groups[small].title else -1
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
def _mean_score(own: Any, theirs: Any, reach: int) -> float:
    """The mean over the pairs of two groups, of which `theirs` holds the tally."""
    if own.title == theirs.title >= 0:  # rows with one title are listed only with a few of each other
        return theirs.total / theirs.pairs
    pairs = np.float64(own.size) * theirs.size
    floor = min(own.floor / own.size, theirs.floor / theirs.size)
    needed = min(own.size, theirs.size) * min(max(own.size, theirs.size), reach)
    return max(
        (theirs.total + (pairs - theirs.pairs) * floor) / pairs, theirs.total / max(theirs.pairs, needed)
    )


@step
def _best_partner(graph: Any, groups: Any, root: int, met: Array, taken: Array) -> int:
    """The group with which `root` has the highest mean score, which is left in its `best`."""
    scores, sources, reach = graph.scores, graph.sources, graph.reach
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
        mean, known = _mean_score(own, theirs, reach), own.product >= 0 and theirs.product >= 0
        theirs.pairs, theirs.total = 0, 0.0
        if known and mean > -np.inf:
            mean = 1.0 if own.product == theirs.product else -1.0
        if mean > own.best and (known or not _shares_source(groups, as_int(other), sources, taken)):
            partner, own.best = other, mean
    _mark_sources(groups, root, sources, taken, as_int(0))
    return partner


@kernel
def _link(graph: Any, together: Array, bars: Array, groups: Any, met: Array, taken: Array) -> None:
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
                    partner = _best_partner(graph, groups, root, met, taken)
                    if partner >= 0 and groups[root].best >= bar:
                        _merge(groups, root, partner)
                        merged = True


@step
def _is_in_conflict(graph: Any, groups: Any, root: int, other: int) -> bool:
    member = root
    for _ in range(groups[root].size):
        for at in range(graph.offsets[member], graph.offsets[member + 1]):
            if graph.scores[graph.edges[at]] < 0 and groups[graph.neighbours[at]].root == other:
                return True
        member = as_int(groups[member].next)
    return groups[root].product >= 0 and groups[other].product >= 0


@kernel
def _absorb(graph: Any, smaller: Array, larger: Array, sizes: Array, groups: Any, taken: Array) -> int:
    merges = 0
    for pair in range(len(smaller)):
        small, large = as_int(smaller[pair]), as_int(larger[pair])
        unchanged = groups[small].root == small and groups[small].size == sizes[small]
        if unchanged and groups[large].root == large and not _is_in_conflict(graph, groups, small, large):
            _mark_sources(groups, small, graph.sources, taken, as_int(1))
            shared = _shares_source(groups, large, graph.sources, taken)
            _mark_sources(groups, small, graph.sources, taken, as_int(0))
            if not shared:
                _merge(groups, large, small)
                merges += 1
    return merges
