"""From scored titles to each query's best rows."""

from typing import Any, NamedTuple

import numpy as np

from simcluster.arrays import Array
from simcluster.kernels import kernel
from simcluster.matching.ranking.ranking import Ranked

_ALL_ALIVE = np.zeros(0, bool)


class BestRows(NamedTuple):
    """The hits of one query after another: best first, then by row."""

    distances: Array  # minus each score, to six places
    rows: Array
    relations: Array
    counts: Array  # for each query
    crowded_out: bool  # whether removed rows left some query short


def best_rows(
    ranked: Ranked, holders: Array, offsets: Array, alive: Array | None, count: int, k: int, least: float
) -> BestRows:
    """Title `t` is held by the rows `holders[offsets[t] : offsets[t + 1]]`, in order."""
    hits = np.empty(count * k, np.float64), np.empty(count * k, np.int64), np.empty(count * k, np.uint8)
    counts, thinned = np.zeros(count, np.int64), np.zeros(count, bool)
    order, alive = ranked.scores.argsort(), _ALL_ALIVE if alive is None else alive
    _select(ranked, order, holders, offsets, alive, k, hits, counts, thinned)
    total, crowded_out = _pack(k, least, hits, counts, thinned)
    return BestRows(hits[0][:total], hits[1][:total], hits[2][:total], counts, crowded_out)


@kernel
def _select(
    ranked: Any, order: Array, holders: Array, offsets: Array, alive: Array, k: int, hits: Any,
    counts: Array, thinned: Array,
) -> None:  # fmt: skip
    distances, rows, relations = hits
    for pair in order[::-1]:  # best first, so that only ties move
        query, title, lives = ranked.queries[pair], ranked.titles[pair], False
        first, distance = query * k, -np.rint(ranked.scores[pair] * 1e6) / 1e6
        for row in holders[offsets[title] : offsets[title + 1]]:
            if len(alive) and not alive[row]:
                continue
            at, lives = first + counts[query], True
            while at > first and (distance, row) < (distances[at - 1], rows[at - 1]):
                if at < first + k:
                    distances[at], rows[at], relations[at] = (
                        distances[at - 1],
                        rows[at - 1],
                        relations[at - 1],
                    )
                at -= 1
            if at == first + k:
                break
            distances[at], rows[at], relations[at] = distance, row, ranked.relations[pair]
            counts[query] = min(counts[query] + 1, k)
        thinned[query] |= not lives


@kernel
def _pack(k: int, least: float, hits: Any, counts: Array, thinned: Array) -> tuple[int, bool]:
    """Lay the hits that score at least `least` end to end."""
    distances, rows, relations = hits
    total, crowded_out = 0, False
    for query in range(len(counts)):
        crowded_out |= thinned[query] and counts[query] < k
        listed, counts[query] = counts[query], 0
        for at in range(query * k, query * k + listed):
            if -distances[at] >= least:
                distances[total], rows[total], relations[total] = distances[at], rows[at], relations[at]
                total += 1
                counts[query] += 1
    return total, crowded_out
