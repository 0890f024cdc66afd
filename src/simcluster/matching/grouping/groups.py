"""From scored pairs to groups, under a person's verdicts."""

from itertools import count
from typing import NamedTuple

import numpy as np

from simcluster import progress
from simcluster.arrays import Array, offsets_of
from simcluster.matching.comparison import Comparison
from simcluster.matching.graph import (
    Edges,
    Graph,
    ends_of,
    first_of_each,
    number_rows,
    pair_keys,
    pairs_with_first,
)
from simcluster.matching.grouping.linkage import TOLERANCE, Linkage

_ROUNDS = 4
_NODES_FOR_A_MERGE = 10_000  # after a round with fewer merges, another would find next to none
_MOST_CHECKED = 40  # members of a group that every other member is checked against


class Grouping(NamedTuple):
    comparison: Comparison
    groups: Array  # of each node, as one of the group's nodes
    edges: Edges  # with those that were scored on the way

    def earliest_rows(self) -> Array:
        """For each row, the earliest row of its group."""
        groups = self.groups[self.comparison.node_of_row]
        earliest = np.empty(len(self.groups), np.int64)
        earliest[groups[::-1]] = np.arange(len(groups))[::-1]
        return earliest[groups]

    def scores(self, left_rows: Array, right_rows: Array) -> Array:
        """The scores that the grouping used. Pairs that it never saw are scored now."""
        return self.comparison.scores_of_rows(self.edges, left_rows, right_rows)


def group(comparison: Comparison, graph: Graph, threshold: float) -> Grouping:
    """Group the nodes by their scores, and then join the groups of the rows that were judged the same.

    Joining comes last, so that a verdict does not push a row's plain duplicates away. Where it would join
    what must stay apart, the judged rows start in one group instead, and the others choose again.
    """
    decided = comparison.decided
    same = np.column_stack([decided.left, decided.right])[decided.same].astype(np.int32)
    first = np.zeros(len(same), bool)
    with progress.stage("Grouping"):
        while True:
            groups, edges = _group_by_scores(comparison, graph, same[first], threshold)
            joined = _join(groups, same[~first])
            wrong = ~first & _are_unsound(comparison, groups, joined)[same[:, 0]]
            if not wrong.any():
                return Grouping(comparison, joined, edges)
            first |= wrong


def _group_by_scores(
    comparison: Comparison, graph: Graph, together: Array, threshold: float
) -> tuple[Array, Edges]:
    """The search lists only likely pairs, so a group may hold two nodes that were never compared. Those are
    scored, and a conflict splits the group again.
    """
    nodes, edges, floors = comparison.nodes, graph.edges, graph.floors.copy()
    kinds, checked = comparison.judge.kinds(nodes.titles), edges
    # A pair that was judged the same waits until each of its rows has met its own duplicates.
    judged = comparison.decided.verdicts_on(edges.left, edges.right) > 0
    edges = edges._replace(scores=np.where(judged, np.float32(threshold), edges.scores))
    groups, open_nodes = np.arange(len(floors), dtype=np.int32), np.ones(len(floors), bool)
    for attempt in count():
        merged = _merge(comparison, graph._replace(edges=edges, floors=floors), together, threshold)
        groups = np.where(open_nodes, merged, groups)
        keys = _pairs_to_check(np.where(open_nodes, groups, np.arange(len(groups))), kinds)
        new = comparison.score(*ends_of(keys[checked.find(keys) < 0]))
        checked = checked.plus(new) if len(new.left) else checked
        # A pair that was left out counted as its nodes' floor, so only a worse score can undo a merge.
        assumed = np.minimum(floors[new.left], floors[new.right]).clip(max=threshold)
        worse = new.conflicts | (new.scores < assumed - TOLERANCE)
        if not worse.any():
            break
        # Only the groups that failed are formed again.
        open_nodes = np.isin(groups, groups[new.left[worse]])
        inside = open_nodes[edges.left] & (groups[edges.left] == groups[edges.right])
        edges = edges.take(inside).plus(new.take(worse))
        if attempt:  # a group that fails twice stops counting on its floors, or this could go on for long
            floors[open_nodes] = 0
    return groups, checked


def _merge(comparison: Comparison, graph: Graph, together: Array, threshold: float) -> Array:
    """Tight groups first, by their mean score. Then the judge weighs groups against groups."""
    linkage = Linkage(graph, comparison.nodes, together)
    linkage.merge_by_mean(threshold)
    for _ in range(_ROUNDS):
        keys = comparison.judge.join_groups(comparison.nodes, graph, linkage.groups, threshold)
        if not len(keys) or linkage.absorb(*ends_of(keys)) <= len(graph.floors) // _NODES_FOR_A_MERGE:
            break
    return linkage.groups


def _pairs_to_check(groups: Array, kinds: Array) -> Array:
    """Keys of the pairs inside groups of three or more. In a large group each node gets a few, and nodes of
    different kinds come first.
    """
    members = (np.bincount(groups)[groups] > 2).nonzero()[0]
    repeats_kind = np.ones(len(members), bool)
    repeats_kind[first_of_each(kinds[members] + groups[members].astype(np.uint64))] = False
    members = members[np.lexsort((repeats_kind, groups[members]))]
    _, sizes = np.unique(groups[members], return_counts=True)
    later, earlier = pairs_with_first(offsets_of(sizes), sizes.clip(max=_MOST_CHECKED))
    return pair_keys(members[later], members[earlier])


def _join(groups: Array, pairs: Array) -> Array:
    """The groups once those of each pair of nodes are one."""
    if not len(pairs):
        return groups
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    links = coo_array((np.ones(len(pairs), bool), groups[pairs].T), (len(groups), len(groups)))
    components = connected_components(links, directed=False)[1]
    return first_of_each(components)[components][groups].astype(np.int32)


def _are_unsound(comparison: Comparison, groups: Array, joined: Array) -> Array:
    """For each node, whether joining gave its group two products, a source twice or rows judged different."""
    nodes, decided = comparison.nodes, comparison.decided
    unsound = np.zeros(len(groups), bool)
    if joined is groups:
        return unsound
    left, right = joined[decided.left[~decided.same]], joined[decided.right[~decided.same]]
    unsound[left[left == right]] = True
    known = (nodes.products >= 0).nonzero()[0]
    products = known[number_rows(joined[known], nodes.products[known])[1]]
    unsound |= np.bincount(joined[products], minlength=len(groups)) > 1
    sold = (nodes.sources >= 0).nonzero()[0]
    sold = sold[number_rows(groups[sold], nodes.sources[sold])[1]]
    offers, _ = number_rows(joined[sold], nodes.sources[sold])
    unsound[joined[sold[np.bincount(offers)[offers] > 1]]] = True
    return unsound[joined]
