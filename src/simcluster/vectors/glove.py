"""The GloVe objective (Pennington, Socher and Manning, 2014) and its minimisation.

    J = sum over pairs of f(X_ij) (w_i . v_j + b_i + c_j - log X_ij)^2,    f(x) = min(x / X_MAX, 1)^0.75

X is symmetric, both sets of vectors start equal and each step takes the whole gradient. So v stays equal
to w, and c to b, and only one set is kept.
"""

from typing import NamedTuple

import numpy as np

from simcluster.arrays import Array
from simcluster.vectors.cooccurrence import Pairs, times_symmetric

X_MAX = 20
EPOCHS = 4
# The rarest pairs weigh least in J, so they are the ones left out.
MAX_PAIRS = 80_000
RATE = 0.8
# Added to a word's total weight in its step size, so that a word with little evidence stays near its start.
INERTIA = 3
# The length at which unit vectors start: their products must reach the mutual information of close words.
LENGTH = 3
_BLOCK = 2048


class Glove(NamedTuple):
    vectors: Array
    biases: Array

    def residuals(self, pairs: Pairs) -> Array:
        errors = self.biases[pairs.first] + self.biases[pairs.second] - np.log(pairs.counts)
        for start in range(0, len(errors), _BLOCK):  # blocks that fit the processor's cache
            block = slice(start, start + _BLOCK)
            first, second = (self.vectors.take(words[block], axis=0) for words in (pairs.first, pairs.second))
            errors[block] += np.vecdot(first, second)
        return errors


def fit_glove(pairs: Pairs, start: Array, epochs: int = EPOCHS) -> Glove:
    """Descend on J from unit vectors. A word's step is scaled by a bound on its curvature."""
    pairs = pairs.strongest(pairs.counts, MAX_PAIRS)
    weights = np.minimum(pairs.counts / X_MAX, 1) ** 0.75
    step = RATE / (pairs.sum_by_word(weights) + INERTIA)
    # With these biases, what is left for the vectors to explain is mutual information.
    biases = np.log((pairs.totals + 1) / np.sqrt(pairs.totals.sum() + 1))
    model = Glove(start * np.float32(LENGTH), biases)
    for _ in range(epochs):
        errors = weights * model.residuals(pairs)
        gradient = times_symmetric(pairs.matrix(errors), model.vectors)
        model = Glove(
            model.vectors - (step / LENGTH**2)[:, None] * gradient,
            model.biases - step * pairs.sum_by_word(errors),
        )
    return model
