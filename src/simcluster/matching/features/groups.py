"""Features of two groups of offers: the pairs between them, and the words that their members mostly hold."""

import numpy as np
from scipy.sparse import csr_array

from simcluster.arrays import Array, gather, owners
from simcluster.matching.features.neighbourhood import best_other, fill_low_and_high
from simcluster.matching.features.table import Groups
from simcluster.matching.features.words import Words
from simcluster.matching.graph import REACH, Edges, Nodes, ends_of, near_mean, pair_keys
from simcluster.text.reading import Reading

_LEAST_BEST = 0.03  # two groups without a better pair are not compared
_HALF_TRUSTED = 10  # members; a smaller group may share a word by chance


def measure_groups(nodes: Nodes, groups: Array, edges: Edges) -> tuple[Array, Array]:
    """The keys of the pairs of groups that might be one, and a row of `Groups` features for each.

    A group is named by one of its nodes. Two single nodes are left out, as their own score has settled them.
    """
    sizes, ours, theirs = np.bincount(groups, minlength=len(groups)), groups[edges.left], groups[edges.right]
    inside = ours == theirs
    cohesion = np.bincount(ours[inside], edges.scores[inside], len(groups))
    cohesion = (cohesion + 0.5) / (np.bincount(ours[inside], minlength=len(groups)) + 0.5)
    # Only the groups of two or more, and the single nodes next to them, are concerned.
    concerned = sizes > 1
    beside = concerned[ours] | concerned[theirs]
    concerned[ours[beside]] = concerned[theirs[beside]] = True
    chosen = ~inside & (concerned[ours] | concerned[theirs])
    across = edges.take(chosen)
    keys, pairs = np.unique(pair_keys(ours[chosen], theirs[chosen]), return_inverse=True)
    best = np.zeros(len(keys), np.float32)
    np.maximum.at(best, pairs, across.scores)
    totals, listed = np.bincount(pairs, across.scores, len(keys)), np.bincount(pairs, minlength=len(keys))
    possible = best >= _LEAST_BEST
    possible[pairs[across.conflicts]] = False
    possible[possible] = ~_exclude_each_other(nodes, groups, *ends_of(keys[possible]))
    keys, best, totals, listed = keys[possible], best[possible], totals[possible], listed[possible]

    left, right = ends_of(keys)
    ends, features = np.append(left, right), np.zeros((len(keys), len(Groups)), np.float32)
    smaller, larger = np.minimum(sizes[left], sizes[right]), np.maximum(sizes[left], sizes[right])
    near = near_mean(totals, listed, smaller, larger).astype(np.float32)
    features[:, Groups.MEAN], features[:, Groups.NEAR_MEAN] = totals / (smaller * larger), near
    features[:, Groups.LISTED_MEAN], features[:, Groups.BEST] = totals / listed, best
    features[:, Groups.LISTED] = listed / (smaller * larger.clip(max=REACH))
    features[:, Groups.EXCLUSIVE] = nodes.sources[left] >= 0
    features[:, Groups.COHESION] = np.minimum(cohesion[left], cohesion[right])
    both, near = np.tile(totals, 2), np.tile(near, 2)
    shares = both / (np.bincount(ends, both)[ends] + 0.1)
    fill_low_and_high(features, Groups.SHARE_LOW, Groups.SHARE_HIGH, shares)
    fill_low_and_high(features, Groups.LEAD_LOW, Groups.LEAD_HIGH, near - best_other(ends, near))
    # The smaller group has to choose, while a large one can take in many.
    features[:, Groups.SMALLER_SHARE] = np.where(sizes[left] <= sizes[right], *shares.reshape(2, -1))
    return keys[larger > 1], features[larger > 1]


def telling_word(
    reading: Reading, words: Words, steadiness: Array, titles: Array, groups: Array, keys: Array
) -> Array:
    """For each pair of groups, from 0 to 1: how surely one has a steady word that the other lacks.

    Nearly every offer of the "Ultra Dual" says "Dual", and no offer of the "Ultra" does.
    """
    sizes, (left, right) = np.bincount(groups, minlength=len(groups)), ends_of(keys)
    larger, telling = np.maximum(sizes[left], sizes[right]), np.zeros(len(keys), np.float32)
    if not len(large := (larger > _HALF_TRUSTED // 2).nonzero()[0]):
        return telling
    members = np.isin(groups, [left[large], right[large]]).nonzero()[0]
    positions, offsets = gather(reading.offsets, titles[members])
    group_of, word_of = groups[members][owners(offsets)], words.of_token[positions]
    shares = csr_array((1 / sizes[group_of], (group_of, word_of)), (len(groups), len(steadiness)))
    shares.data = shares.data.clip(max=1) * steadiness[shares.indices]
    widest = abs(shares[left[large]] - shares[right[large]]).max(axis=1).toarray().ravel()
    telling[large] = widest**2 * larger[large] / (larger[large] + _HALF_TRUSTED)
    return telling


def _exclude_each_other(nodes: Nodes, groups: Array, left: Array, right: Array) -> Array:
    """Whether two groups hold different known products, or the same source."""
    products = np.full(len(groups), -1, np.int32)
    np.maximum.at(products, groups, nodes.products)
    excluded = (products[left] >= 0) & (products[right] >= 0)
    if len(sold := (nodes.sources >= 0).nonzero()[0]):
        shape = (len(groups), nodes.sources.max() + 1)
        sources = csr_array((np.ones(len(sold), bool), (groups[sold], nodes.sources[sold])), shape)
        excluded |= np.diff(sources[left].multiply(sources[right]).indptr) > 0
    return excluded
