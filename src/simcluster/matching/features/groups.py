"""Features of two groups of offers: the pairs between them, and the words that their members mostly hold."""

from typing import Any

import numpy as np
from scipy.sparse import csr_array

from simcluster.arrays import Array, gather, owners
from simcluster.kernels import kernel
from simcluster.matching.features.neighbourhood import best_other, fill_low_and_high
from simcluster.matching.features.table import Groups
from simcluster.matching.features.words import Words
from simcluster.matching.graph import REACH, Edges, Nodes, ends_of, pair_keys
from simcluster.text.reading import Reading

_LEAST_BEST = 0.03  # two groups without a better pair are not compared


def measure_groups(
    reading: Reading, words: Words, nodes: Nodes, groups: Array, edges: Edges
) -> tuple[Array, Array]:
    """The keys of the pairs of groups that might be one, and a row of `Groups` features for each.

    A group is named by one of its nodes. Two single nodes are left out, as their own score has settled them.
    """
    sizes = np.bincount(groups, minlength=len(groups)).astype(np.float32)
    inside = groups[edges.left] == groups[edges.right]
    cohesion = np.bincount(groups[edges.left[inside]], edges.scores[inside], len(groups))
    cohesion = (cohesion + 0.5) / (np.bincount(groups[edges.left[inside]], minlength=len(groups)) + 0.5)
    across = edges.take(~inside)
    keys, pairs = np.unique(pair_keys(groups[across.left], groups[across.right]), return_inverse=True)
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
    near = (totals / np.maximum(listed, smaller * larger.clip(max=REACH))).astype(np.float32)
    features[:, Groups.SMALLER], features[:, Groups.LARGER] = smaller, larger
    features[:, Groups.MEAN], features[:, Groups.NEAR_MEAN] = totals / (smaller * larger), near
    features[:, Groups.LISTED_MEAN], features[:, Groups.BEST] = totals / listed, best
    features[:, Groups.LISTED] = listed / (smaller * larger.clip(max=REACH))
    features[:, Groups.EXCLUSIVE] = nodes.sources[left] >= 0
    features[:, Groups.COHESION] = np.minimum(cohesion[left], cohesion[right])
    _compare_words(
        _pooled_words(reading, words, nodes, groups, ends), sizes, words.weights, left, right, features
    )

    # The smaller group has to choose, while a large one can take in many.
    is_smaller = np.append(sizes[left] <= sizes[right], sizes[left] > sizes[right])
    both, near, cosines = (np.tile(each, 2) for each in (totals, near, features[:, Groups.COSINE]))
    shares = both / (np.bincount(ends, both)[ends] + 0.1)
    for low, high, by_end in (
        (Groups.SHARE_LOW, Groups.SHARE_HIGH, shares),
        (Groups.LEAD_LOW, Groups.LEAD_HIGH, near - best_other(ends, near)),
        (Groups.COSINE_LEAD_LOW, Groups.COSINE_LEAD_HIGH, cosines - best_other(ends, cosines)),
    ):
        fill_low_and_high(features, low, high, by_end)
    features[:, Groups.SMALLER_SHARE] = (shares * is_smaller).reshape(2, -1).sum(axis=0)
    return keys[larger > 1], features[larger > 1]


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


def _pooled_words(
    reading: Reading, words: Words, nodes: Nodes, groups: Array, wanted: Array
) -> tuple[Array, Array, Array]:
    """For each wanted group, how many members hold each word: offsets, words in order, and counts."""
    is_wanted = np.zeros(len(groups), bool)
    is_wanted[wanted] = True
    members = is_wanted[groups].nonzero()[0]
    positions, offsets = gather(reading.offsets, nodes.titles[members])
    held = np.ones(len(positions), np.float32), (groups[members][owners(offsets)], words.of_token[positions])
    counts = csr_array(held, (len(groups), len(words.weights)))
    return counts.indptr.astype(np.int64), counts.indices.astype(np.int32), counts.data


@kernel
def _compare_words(
    pooled: Any, sizes: Array, weights: Array, left: Array, right: Array, features: Array
) -> None:
    offsets, words, counts = pooled
    for pair in range(len(left)):
        one, other = left[pair], right[pair]
        if sizes[one] > sizes[other]:
            one, other = other, one
        at, there = offsets[one], offsets[other]
        product, length, other_length, lacked, other_lacked, worst, other_worst = (
            0.0,
            1e-9,
            1e-9,
            0.0,
            0.0,
            0.0,
            0.0,
        )
        while at < offsets[one + 1] or there < offsets[other + 1]:
            word = words[at] if at < offsets[one + 1] else len(weights)
            other_word = words[there] if there < offsets[other + 1] else len(weights)
            share = min(counts[at] / sizes[one], 1.0) if word <= other_word else 0.0
            other_share = min(counts[there] / sizes[other], 1.0) if other_word <= word else 0.0
            at, there = at + (word <= other_word), there + (other_word <= word)
            weight = weights[min(word, other_word)]
            product += share * other_share * weight**2
            length, other_length = length + (share * weight) ** 2, other_length + (other_share * weight) ** 2
            missing = share**2 * weight * max(0.0, 1 - 4 * other_share)
            other_missing = other_share**2 * weight * max(0.0, 1 - 4 * share)
            lacked, other_lacked = lacked + missing, other_lacked + other_missing
            worst, other_worst = max(worst, missing), max(other_worst, other_missing)
        row = features[pair]
        row[Groups.COSINE] = product / np.sqrt(length * other_length)
        row[Groups.SMALLER_COVERED], row[Groups.LARGER_COVERED] = product / length, product / other_length
        row[Groups.SMALLER_LACKED], row[Groups.LARGER_LACKED] = lacked, other_lacked
        row[Groups.SMALLER_WORST], row[Groups.LARGER_WORST] = worst, other_worst
