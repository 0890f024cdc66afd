"""Boosted trees as plain arrays."""

from typing import Any, NamedTuple

import numpy as np

from simcluster.arrays import Array
from simcluster.kernels import kernel, step

DEPTH = 5
_BATCH = 64


class Forest(NamedTuple):
    """Complete trees of `DEPTH` levels, one a row. Node `n` leads to `2n`, or above its cut to `2n + 1`."""

    columns: Array  # uint8 (trees, 2 ** DEPTH); the root is node 1
    cuts: Array  # float32, beside `columns`
    leaves: Array  # float32 (trees, 2 ** DEPTH): log odds

    def predict(self, features: Array) -> Array:
        """The probability for each row of float32 features."""
        chances = np.zeros(len(features), np.float32)
        _predict(self, features, chances, np.empty(_BATCH, np.uint64))
        return chances


@step
def probability(log_odds: float) -> float:
    return 1 / (1 + np.exp(-log_odds))


@kernel
def _predict(forest: Any, features: Array, chances: Array, nodes: Array) -> None:
    # A batch descends each tree level by level: no step waits for the one before it, and none branches.
    for start in range(0, len(features), _BATCH):
        rows, sums = features[start : start + _BATCH], chances[start : start + _BATCH]
        for tree in range(len(forest.leaves)):
            columns, cuts, leaves = forest.columns[tree], forest.cuts[tree], forest.leaves[tree]
            for row in range(len(rows)):
                nodes[row] = 2 + (rows[row, columns[1]] > cuts[1])
            for _ in range(DEPTH - 1):
                for row in range(len(rows)):
                    node = nodes[row]
                    nodes[row] = node + node + np.uint64(rows[row, columns[node]] > cuts[node])
            for row in range(len(rows)):
                sums[row] += leaves[nodes[row] - np.uint64(len(leaves))]
        for row in range(len(rows)):
            sums[row] = probability(np.float64(sums[row]))
