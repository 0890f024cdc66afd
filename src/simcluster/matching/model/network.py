"""A small neural network, which learns how a catalogue's features act together.

It corrects the shipped score, as a `Lesson` does. scikit-learn's network takes no such offset. Its boosted
trees are about as accurate here, and take five times as long.
"""

from typing import NamedTuple

import numpy as np

from simcluster.arrays import Array
from simcluster.matching.evidence.base import chance
from simcluster.matching.model.lbfgs import minimise
from simcluster.matching.model.lesson import Examples

_UNITS, _PENALTY = 16, 10
_LABELS, _STEPS = (3000, 6000), (40, 20)  # with more labels a step costs more, and fewer are enough


class Network(NamedTuple):
    """One hidden layer of rectified units."""

    inputs: Array  # (features, units)
    biases: Array
    outputs: Array

    @classmethod
    def fit(cls, examples: Examples, same: Array) -> "Network":
        features, signs = examples.features, np.where(same, 1, -1).astype(np.float32)

        def unpacked(weights: Array) -> "Network":
            rows = weights.astype(np.float32).reshape(-1, _UNITS)
            return cls(rows[:-2], rows[-2], rows[-1])

        def loss(weights: Array) -> tuple[float, Array]:
            network = unpacked(weights)
            hidden = network._hidden(features)
            right = chance(signs * (examples.offsets + hidden @ network.outputs))
            errors = signs * (right - 1)
            by_unit = (hidden > 0) * errors[:, None] * network.outputs
            gradient = np.vstack([features.T @ by_unit, by_unit.sum(axis=0), errors @ hidden]).ravel()
            penalty = _PENALTY * weights @ weights / 2
            return penalty - np.log(right).sum(dtype=float), gradient + _PENALTY * weights

        start = np.random.default_rng(0).normal(0, 0.04, (features.shape[1] + 2) * _UNITS)
        return unpacked(minimise(loss, start, int(np.interp(len(same), _LABELS, _STEPS))))

    def log_odds(self, examples: Examples) -> Array:
        return examples.offsets + self._hidden(examples.features) @ self.outputs

    def _hidden(self, features: Array) -> Array:
        return np.maximum(features @ self.inputs + self.biases, 0)
