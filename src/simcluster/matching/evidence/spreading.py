"""Handing the scores of titles on to the rows that hold them, where other evidence tells those rows apart."""

import numpy as np

from simcluster.arrays import Array, distinct, offsets_of, owners
from simcluster.matching.graph import Edges, Nodes, ends_of, pair_keys

# Two titles pass their score to all pairs of their nodes, up to this many. Past it each node gets a few
# partners, so that a title with thousands of prices does not cost their square.
_MOST_PAIRS, _FEW_PARTNERS = 4096, 8


def spread(edges: Edges, title_nodes: Nodes, title_node_of: Array, proposed: Array) -> Edges:
    """Edges between nodes, from `edges` between title nodes. The `proposed` keys of nodes are among them."""
    if len(title_node_of) == len(title_nodes.titles):
        return edges
    sizes = np.bincount(title_node_of)
    split = (sizes > 1).nonzero()[0].astype(np.int32)
    split = split[title_nodes.finds(split, split)]
    edges = edges.plus(Edges(split, split, np.ones(len(split), np.float32), np.zeros(len(split), bool)))
    turned = sizes[edges.left] < sizes[edges.right]
    large, small = np.where(turned, edges.right, edges.left), np.where(turned, edges.left, edges.right)
    partners = np.minimum(sizes[small], np.maximum(_MOST_PAIRS // sizes[large], _FEW_PARTNERS))
    offsets, starts = offsets_of(sizes[large] * partners), offsets_of(sizes)
    edge = owners(offsets)
    member, partner = np.divmod(np.arange(len(edge)) - offsets[edge], partners[edge])
    large, small = large[edge], small[edge]
    one = starts[large] + member
    other = starts[small] + (member * sizes[small] // sizes[large] + partner) % sizes[small]
    keys = distinct(np.append(pair_keys(one, other)[one != other], proposed))
    left, right = ends_of(keys)
    # Only a pair inside one title node can be without an edge: a judged pair of rows in one table of two.
    places = edges.find(pair_keys(title_node_of[left], title_node_of[right]))
    return Edges(
        left, right, np.append(edges.scores, np.float32(1))[places], np.append(edges.conflicts, False)[places]
    )
