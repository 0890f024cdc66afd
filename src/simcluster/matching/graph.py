"""Scored pairs as a graph. A node is a set of rows that always stay together."""

from typing import NamedTuple

import numpy as np

from simcluster.arrays import Array, offsets_of, owners, stable_order

REACH = 8  # a search lists only so many members of a large group, so being near these is enough to join it


class Nodes(NamedTuple):
    """All int32, and -1 means none."""

    titles: Array
    blocks: Array  # the block in which the node can be found
    searched: Array  # the block in which it looks for partners
    sources: Array  # a group holds at most one node of each source
    products: Array  # a group holds at most one known product
    repeats: Array  # how many rows it stands for

    def share_source(self, left: Array, right: Array) -> Array:
        return (self.sources[left] == self.sources[right]) & (self.sources[left] >= 0)

    def finds(self, searchers: Array, others: Array) -> Array:
        """Whether each of `others` is in the block that its searcher looks in."""
        return (self.searched[searchers] == self.blocks[others]) & (self.blocks[others] >= 0)

    @property
    def pooled(self) -> bool:
        """Whether the nodes search each other, rather than one table another."""
        return np.array_equal(self.blocks, self.searched)


class Edges(NamedTuple):
    """Pairs of nodes, with `left < right`."""

    left: Array  # int32
    right: Array
    scores: Array  # float32
    conflicts: Array  # bool: the two may never share a group

    @property
    def keys(self) -> Array:
        return pair_keys(self.left, self.right)

    def take(self, chosen: Array | slice) -> "Edges":
        return Edges(*(column[chosen] for column in self))

    def find(self, keys: Array) -> Array:
        """Where each key's pair stands among edges in order of key, or -1."""
        known = np.append(self.keys, np.iinfo(np.int64).max)
        places = known.searchsorted(keys)
        return np.where(known[places] == keys, places, -1)

    def best_scores(self, nodes: int) -> Array:
        """The highest score of each node, or 0."""
        best = np.zeros(nodes, np.float32)
        for ends in (self.left, self.right):
            np.maximum.at(best, ends, self.scores)
        return best

    def plus(self, other: "Edges") -> "Edges":
        """Both sets, in order of key. Where both have a pair, `other` stands."""
        both = Edges(*map(np.concatenate, zip(other, self, strict=True)))
        return both.take(first_of_each(both.keys))


class Graph(NamedTuple):
    edges: Edges  # in order of key
    # For each node whose list of candidates was full, about what its unlisted pairs would score.
    floors: Array
    reach: int = 1 << 30  # `REACH`, or no limit
    steadiness: Array | None = None  # among offers, of each word: see `features.lacked`
    context: Array | None = None  # among offers, the `CONTEXT_FEATURES` of each edge


class Adjacency(NamedTuple):
    """Node `n` has `neighbours[offsets[n] : offsets[n + 1]]`, by way of those `edges`."""

    offsets: Array
    neighbours: Array
    edges: Array


def pair_keys(one: Array, other: Array) -> Array:
    """One integer for each unordered pair."""
    return np.minimum(one, other).astype(np.int64) << 32 | np.maximum(one, other)


def ends_of(keys: Array) -> tuple[Array, Array]:
    return (keys >> 32).astype(np.int32), keys.astype(np.int32)


def first_of_each(keys: Array) -> Array:
    """The first position of each distinct key, in order of key."""
    return np.unique(keys, return_index=True)[1]


def number_rows(*keys: Array) -> tuple[Array, Array]:
    """Number the keys' distinct combinations in order: each row's number, and each number's first row.

    A key is -1 or more.
    """
    combined = np.zeros(len(keys[0]), np.int64)
    for key in keys:
        span = int(key.max(initial=0)) + 2
        if int(combined.max(initial=0)) * span >= 1 << 62:
            combined = np.unique(combined, return_inverse=True)[1]
        combined = combined * span + key + 1
    _, first, numbers = np.unique(combined, return_index=True, return_inverse=True)
    return numbers.astype(np.int32), first


def merge_scored(parts: list[tuple[Edges, Array]]) -> tuple[Edges, Array]:
    """Join sets of edges, each with a row of features beside it. Each pair stands once, in order of key."""
    edges = Edges(*map(np.concatenate, zip(*(edges for edges, _ in parts), strict=True)))
    once = first_of_each(edges.keys)
    # The rows are large, so each goes straight to its place. That of a repeated pair goes to a spare one.
    places = np.full(len(edges.left), len(once))
    places[once] = np.arange(len(once))
    merged = np.empty((len(once) + 1, parts[0][1].shape[1]), np.float32)
    starts = offsets_of(np.array([len(rows) for _, rows in parts]))
    for (_, rows), start in zip(parts, starts, strict=False):
        merged[places[start : start + len(rows)]] = rows
    return edges.take(once), merged[:-1]


def pairs_with_first(offsets: Array, most: Array) -> tuple[Array, Array]:
    """Pair each position of a run with the earlier ones among the run's first `most`."""
    runs = owners(offsets)
    starts = offsets[runs]
    pairs = offsets_of(np.minimum(np.arange(len(runs)) - starts, most[runs]))
    later = owners(pairs)
    return later, starts[later] + np.arange(len(later)) - pairs[later]


def adjacency(left: Array, right: Array, nodes: int) -> Adjacency:
    ends = np.concatenate([left, right])
    order = stable_order(ends)
    neighbours = np.concatenate([right, left])[order]
    return Adjacency(offsets_of(np.bincount(ends, minlength=nodes)), neighbours, order % max(len(left), 1))


def near_mean(totals: Array, listed: Array, smaller: Array, larger: Array) -> Array:
    """The mean score between two groups of these sizes, over the pairs that a search could have listed."""
    return totals / np.maximum(listed, smaller * larger.clip(max=REACH))


def floors_of(candidates: Array, scores: Array) -> Array:
    """From each node's candidates, best first, and their scores: the mean score of a full list's tail."""
    return scores[:, -max(1, scores.shape[1] // 4) :].mean(axis=1) * (candidates[:, -1] >= 0)
