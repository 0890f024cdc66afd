"""From scored titles to each query's best rows."""

from typing import NamedTuple

import numpy as np

from simcluster.arrays import Array
from simcluster.kernels import kernel
from simcluster.matching.ranking.ranking import Living

_ALL_ALIVE = np.zeros(0, bool)


class BestRows(NamedTuple):
    """The hits of one query after another: best first, then by row."""

    distances: Array  # minus each score, to six places
    rows: Array
    pairs: Array  # which of the given pairs each hit comes from
    counts: Array  # for each query


def best_rows(queries: Array, titles: Array, scores: Array, living: Living, count: int, k: int) -> BestRows:
    """The best `k` living rows of each of `count` queries, given scored pairs of a query and a title."""
    distances, rows, pairs = np.empty(count * k), np.empty(count * k, np.int64), np.empty(count * k, np.int64)
    counts, alive = np.zeros(count, np.int64), _ALL_ALIVE if living.alive is None else living.alive
    holders = living.rows, living.offsets, alive
    total = _select(queries, titles, scores, scores.argsort(), *holders, k, distances, rows, pairs, counts)
    return BestRows(distances[:total], rows[:total], pairs[:total], counts)


@kernel
def _select(
    queries: Array, titles: Array, scores: Array, order: Array, holders: Array, offsets: Array, alive: Array,
    k: int, distances: Array, rows: Array, pairs: Array, counts: Array,
) -> int:  # fmt: skip
    """Give each query `k` places, then lay the hits end to end. Returns how many there are."""
    for pair in order[::-1]:  # best first, so that only ties move
        query, title = queries[pair], titles[pair]
        first, distance = query * k, -np.rint(scores[pair] * 1e6) / 1e6
        for row in holders[offsets[title] : offsets[title + 1]]:
            if len(alive) and not alive[row]:
                continue
            at = first + counts[query]
            while at > first and (distance, row) < (distances[at - 1], rows[at - 1]):
                if at < first + k:
                    distances[at], rows[at], pairs[at] = distances[at - 1], rows[at - 1], pairs[at - 1]
                at -= 1
            if at == first + k:
                break
            distances[at], rows[at], pairs[at] = distance, row, pair
            counts[query] = min(counts[query] + 1, k)
    total = 0
    for query in range(len(counts)):
        for at in range(query * k, query * k + counts[query]):
            distances[total], rows[total], pairs[total] = distances[at], rows[at], pairs[at]
            total += 1
    return total
