"""The chance that a prediction is right: a small logistic regression, fitted to held-out examples."""

from typing import NamedTuple

import numpy as np

from simcluster.arrays import Array, chance

# The weights of `Candidates.signs` where there are too few examples to fit them, and how firmly they hold.
_PRIOR = np.array([-4.0, 0.5, 4.5, 1.5])
_FIRMNESS = np.array([1.0, 10.0, 1.0, 1.0])
_STRANGERS = 0.02, 0.5  # bounds for the ratio of rows that fit no category to rows that fit one
_SUREST = 1e-4
_NEWTON_STEPS = 25


class Candidates(NamedTuple):
    """A row for each title: its few best categories, best first."""

    categories: Array
    scores: Array
    nearest: Array  # the nearest example in each
    cosines: Array  # with that example
    known: Array  # one value: the share of the title's terms that the model knows
    behind: Array  # one value, for a held-out title: how far its own category's score is behind the best

    def take(self, chosen: Array) -> "Candidates":
        return Candidates(*(field[chosen] for field in self))

    def reordered(self, scores: Array) -> "Candidates":
        order = (-scores).argsort(axis=1, kind="stable")
        fields = self.categories, scores, self.nearest, self.cosines
        categories, scores, nearest, cosines = (np.take_along_axis(field, order, axis=1) for field in fields)
        return Candidates(categories, scores, nearest, cosines, self.known, self.behind)

    def signs(self) -> Array:
        """A constant, the log odds of the best category, the cosine of its example, and the known share."""
        others = np.exp(self.scores[:, 1:] - self.scores[:, :1]).sum(axis=1)
        odds = -np.log(others + _SUREST) * (self.scores.shape[1] > 1)
        return np.column_stack([np.ones(len(odds)), odds, self.cosines[:, 0], self.known])


def confidence(weights: Array, candidates: Candidates) -> Array:
    """A title of which nothing is known gets 0."""
    signs = candidates.signs()
    return chance(np.vecdot(signs, weights)) * signs[:, 2:].any(axis=1)


def calibrate(held_out: Candidates, labels: Array, strangers: float) -> Array:
    """Fit the weights, for new rows of which the share `strangers` fits no category.

    With its own category hidden, a held-out example stands for such a row.
    """
    signs, right = held_out.signs(), (held_out.categories[:, 0] == labels).astype(float)
    counts = np.ones(len(right))
    if held_out.scores.shape[1] > 1:
        hidden = np.where(held_out.categories == labels[:, None], -np.inf, held_out.scores)
        signs, right = np.vstack([signs, held_out.reordered(hidden).signs()]), np.append(right, 0 * right)
        counts = np.append(counts, np.clip(strangers / max(1 - strangers, 1e-9), *_STRANGERS) * counts)
    weights = _PRIOR.copy()
    for _ in range(_NEWTON_STEPS):
        chances = chance(signs @ weights)
        slope = signs.T @ (counts * (chances - right)) + _FIRMNESS * (weights - _PRIOR)
        curvature = (signs.T * counts * chances * (1 - chances)) @ signs + np.diag(_FIRMNESS)
        move = np.linalg.solve(curvature, slope)
        weights -= move / max(np.abs(move).max(), 1)  # a full step can overshoot
    return weights
