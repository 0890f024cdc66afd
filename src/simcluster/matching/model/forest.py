"""Boosted trees as plain arrays."""

from typing import Any, NamedTuple

import numpy as np

from simcluster.arrays import Array
from simcluster.kernels import kernel, step

DEPTH = 5
_FORKS = 1 << DEPTH - 1  # the nodes from this one on have leaves for children
_BATCH = 64


class Forest(NamedTuple):
    """Complete trees of `DEPTH` levels, one a row. Node `n` leads to `2n`, or above its cut to `2n + 1`."""

    columns: Array  # uint8 (trees, 2 ** DEPTH); the root is node 1
    cuts: Array  # float32, beside `columns`
    leaves: Array  # float32 (trees, 2 ** DEPTH): log odds

    def predict(self, features: Array) -> Array:
        """The probability for each row of float32 features."""
        chances = np.zeros(len(features), np.float32)
        batch, values = (np.empty((rows, _BATCH), np.float32) for rows in (features.shape[1], _FORKS))
        _predict(self, features, chances, batch, values)
        return chances


@step
def probability(log_odds: float) -> float:
    return 1 / (1 + np.exp(-log_odds))


@kernel
def _predict(forest: Any, features: Array, chances: Array, batch: Array, values: Array) -> None:
    # Every node is worked out for every row, from the leaves up. That is more work than a descent, but the
    # processor does it for many rows at once.
    for start in range(0, len(features), _BATCH):
        sums = chances[start : start + _BATCH]
        for row in range(len(sums)):
            for column in range(len(batch)):
                batch[column, row] = features[start + row, column]
        for tree in range(len(forest.leaves)):
            columns, cuts = forest.columns[tree], forest.cuts[tree]
            for node in range(_FORKS - 1, _FORKS // 2 - 1, -1):
                _choose_leaves(batch, columns, cuts, forest.leaves[tree], node, values[node][: len(sums)])
            for node in range(_FORKS // 2 - 1, 0, -1):
                tested, cut, chosen = batch[columns[node]], cuts[node], values[node]
                lows, highs = values[2 * node], values[2 * node + 1]
                for row in range(len(sums)):
                    low, high = lows[row], highs[row]
                    chosen[row] = high if tested[row] > cut else low
            for row in range(len(sums)):
                sums[row] += values[1, row]
        for row in range(len(sums)):
            sums[row] = probability(np.float64(sums[row]))


@step
def _choose_leaves(
    batch: Array, columns: Array, cuts: Array, leaves: Array, node: int, chosen: Array
) -> None:
    """Choose each row's leaf among the four that lie two levels below `node`."""
    tested, if_low, if_high = batch[columns[node]], batch[columns[2 * node]], batch[columns[2 * node + 1]]
    cut, low_cut, high_cut = cuts[node], cuts[2 * node], cuts[2 * node + 1]
    at = 4 * node - len(leaves)
    first, second, third, fourth = leaves[at], leaves[at + 1], leaves[at + 2], leaves[at + 3]
    for row in range(len(chosen)):
        low = second if if_low[row] > low_cut else first
        high = fourth if if_high[row] > high_cut else third
        chosen[row] = high if tested[row] > cut else low
