"""A correction of the shipped score, fitted to one catalogue's labels.

The shipped score stays as an offset. A ridge logistic regression adds to it, from the pair's features and
from each word that only one title has.
"""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from simcluster.arrays import Array, distinct
from simcluster.matching.evidence.base import chance
from simcluster.matching.model.lbfgs import minimise
from simcluster.parallel import map_blocks

_FEATURE_PENALTY, _WORD_PENALTY = 30, 1.0
# For 200 labels, and for 5,000. The line is the intercept and the slope of the shipped score.
_LABELS, _LINE_PENALTIES = (200, 5000), (5, 1)
_SUREST = 4.0  # standard deviations; a rarer value says no more
_STEPS = 20
_BLOCK = 2000


class Examples(NamedTuple):
    """A row for each pair."""

    offsets: Array  # the log odds before learning
    features: Array  # float32, as `standardised` gives them
    words: csr_array  # ones for the words that only one title has

    def take(self, chosen: Array) -> "Examples":
        return Examples(*(part[chosen] for part in self))


def standardised(features: Array, labelled: Array) -> Array:
    """The features in standard deviations of the `labelled` rows. The array is overwritten."""
    known = features[labelled]
    spread = known.std(axis=0)
    mean, scale = known.mean(axis=0), np.divide(1, spread, out=np.zeros_like(spread), where=spread > 1e-5)

    def scale_block(start: int, stop: int) -> None:
        np.clip((features[start:stop] - mean) * scale, -_SUREST, _SUREST, out=features[start:stop])

    map_blocks(scale_block, len(features), _BLOCK)
    return features


class Lesson(NamedTuple):
    intercept: float
    feature_weights: Array  # the first feature is the offset
    word_weights: Array

    @classmethod
    def fit(cls, examples: Examples, same: Array) -> "Lesson":
        """scikit-learn's logistic regression takes no offset."""
        offsets, dense, used = examples.offsets, examples.features, distinct(examples.words.indices)
        words, width = examples.words[:, used], dense.shape[1] + 1
        by_word = words.T
        penalties = np.full(width + len(used), _WORD_PENALTY)
        penalties[:width] = _FEATURE_PENALTY
        penalties[:2] = np.interp(len(same), _LABELS, _LINE_PENALTIES)
        signs = np.where(same, 1, -1).astype(np.float32)

        def summed(by_pair: Array, features: Array) -> Array:
            return np.concatenate([[by_pair.sum()], by_pair @ features, by_word @ by_pair])

        # Each weight is scaled by its curvature, so that few steps are enough.
        scale = (summed(chance(offsets) * chance(-offsets) + np.float32(0.02), dense**2) + penalties) ** -0.5

        def loss(scaled: Array) -> tuple[float, Array]:
            weights = (scaled * scale).astype(np.float32)
            right = chance(
                signs * (offsets + weights[0] + dense @ weights[1:width] + words @ weights[width:])
            )
            gradient = summed(signs * (right - 1), dense) + penalties * weights
            return penalties @ weights**2 / 2 - np.log(right).sum(dtype=float), gradient * scale

        weights = (minimise(loss, np.zeros(len(scale)), _STEPS) * scale).astype(np.float32)
        word_weights = np.zeros(examples.words.shape[1], np.float32)
        word_weights[used] = weights[width:]
        return cls(float(weights[0]), weights[1:width], word_weights)

    def log_odds(self, examples: Examples) -> Array:
        linear = examples.features @ self.feature_weights + examples.words @ self.word_weights
        return examples.offsets + self.intercept + linear
