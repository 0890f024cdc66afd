"""A linear model with a softmax over the categories, trained by stochastic gradient descent.

A term has a weight only for the categories in which it occurs. So the model grows with the examples, and not
with the terms times the categories.
"""

from typing import Any, NamedTuple

import numpy as np

from simcluster.arrays import Array, gather, offsets_of, owners
from simcluster.classifier.features import DIMENSION_STEP
from simcluster.kernels import kernel, step
from simcluster.parallel import map_blocks
from simcluster.vectors.geometry import unit

_PASSES, _MOST_PASSES = 5, 30
_LEAST_STEPS = 10_000  # few examples get more passes
_RATE, _VECTOR_RATE = 2.5, 0.04  # at the start; both fall to 0
_MARGIN = 3.0  # by which the right category should win
_CENTRES = 2.5  # the weights of the vectors start as each category's direction, at this length
_NEGLIGIBLE = 7.0  # a category that is this far behind the best has no chance
_LEAST_ERROR = 0.004  # a smaller one does not move the weights of the vectors


class Examples(NamedTuple):
    """`Features` whose terms are numbered from 0, with -1 for an unknown one."""

    offsets: Array
    terms: Array  # int32
    weights: Array
    vectors: Array

    @property
    def size(self) -> int:
        return len(self.vectors)

    def take(self, chosen: Array) -> "Examples":
        places, offsets = gather(self.offsets, chosen)
        return Examples(offsets, self.terms[places], self.weights[places], self.vectors[chosen])


class Linear(NamedTuple):
    """Term `t` has the `weights[offsets[t] : offsets[t + 1]]`, for the `categories` beside them."""

    offsets: Array
    categories: Array  # int32
    weights: Array  # float32
    rarity: Array  # float32: each term's inverse document frequency, then a 0 for any unknown term
    centre: Array  # float32: the mean of the vectors
    directions: Array  # float32 (dimensions, categories): the weights of the vectors

    def known_share(self, examples: Examples) -> Array:
        """How much of each example's terms, by weight, the model was trained on."""
        titles, known = owners(examples.offsets), examples.weights * (self.rarity[examples.terms] > 0)
        whole = np.bincount(titles, examples.weights, examples.size)
        return np.bincount(titles, known, examples.size) / np.maximum(whole, 1e-9)

    def best(self, examples: Examples, count: int, given: Array) -> tuple[Array, Array, Array]:
        """Each example's `count` best categories and their scores, best first. A tie goes to the first.

        Also gives the score of each example's `given` category.
        """
        scaled, shape = self._scaled(examples), (examples.size, count)
        found = np.empty(shape, np.int32), np.empty(shape, np.float32), np.empty(examples.size, np.float32)

        def predict_block(start: int, stop: int) -> None:
            scores = np.empty(self.directions.shape[1], np.float32)
            _predict(self, scaled, given, start, stop, scores, *found)

        map_blocks(predict_block, examples.size, 2048)
        return found

    def _scaled(self, examples: Examples) -> Examples:
        """The terms as TF-IDF rows of length 1, and the vectors less their mean."""
        titles, weights = owners(examples.offsets), examples.weights * self.rarity[examples.terms]
        lengths = np.sqrt(np.bincount(titles, weights**2, examples.size) + 1e-12).astype(np.float32)
        vectors = (examples.vectors - self.centre) * examples.vectors.any(axis=1, keepdims=True)
        return examples._replace(weights=weights / lengths[titles], vectors=vectors)


def train(examples: Examples, labels: Array, terms: int, categories: int, seed: int) -> Linear:
    """Fit a model to one or more examples, whose terms are below `terms` and labels below `categories`."""
    pairs = np.sort(examples.terms * np.int64(categories) + labels[owners(examples.offsets)])
    term, category = np.divmod(pairs[np.diff(pairs, prepend=-1) != 0], categories)
    uses = np.bincount(examples.terms, minlength=terms + 1)
    rarity = np.maximum(1 + np.log((examples.size + 1) / (uses + 1)), 0.1) * (uses > 0)
    model = Linear(
        offsets_of(np.bincount(term, minlength=terms)),
        category.astype(np.int32),
        np.zeros(len(term), np.float32),
        rarity.astype(np.float32),
        examples.vectors.mean(axis=0),
        np.empty((examples.vectors.shape[1], categories), np.float32),
    )
    scaled = model._scaled(examples)
    sums = np.array([np.bincount(labels, values, categories) for values in scaled.vectors.T])
    model.directions[:] = _CENTRES * unit(sums.T).T
    random = np.random.default_rng(seed)
    passes = min(max(_PASSES, _LEAST_STEPS // examples.size), _MOST_PASSES)
    order = np.concatenate([random.permutation(examples.size) for _ in range(passes)])
    _train(model, scaled, labels.astype(np.int32), order, np.empty(categories, np.float32))
    return model


@step
def _score(model: Any, examples: Any, example: int, scores: Array) -> None:
    for category in range(len(scores)):
        scores[category] = 0
    vector, weights = examples.vectors[example], model.directions
    for at in range(0, len(vector), DIMENSION_STEP):  # four at once, which halves the time
        first, second, third, fourth = vector[at], vector[at + 1], vector[at + 2], vector[at + 3]
        one, two, three, four = weights[at], weights[at + 1], weights[at + 2], weights[at + 3]
        for each in range(len(scores)):
            scores[each] += first * one[each] + second * two[each] + third * three[each] + fourth * four[each]
    for at in range(examples.offsets[example], examples.offsets[example + 1]):
        term, value = examples.terms[at], examples.weights[at]
        for pair in range(model.offsets[term], model.offsets[term + 1] if value else 0):
            scores[np.uint32(model.categories[pair])] += value * model.weights[pair]


@kernel
def _train(model: Any, examples: Any, labels: Array, order: Array, errors: Array) -> None:
    for done in range(len(order)):
        example, left = order[done], 1 - done / len(order)
        _score(model, examples, example, errors)
        errors[labels[example]] -= _MARGIN
        best, total = errors[0], np.float32(0)
        for score in errors:
            best = max(best, score)
        for category in range(len(errors)):
            behind = errors[category] - best
            errors[category] = np.exp(behind) if behind > -_NEGLIGIBLE else 0
            total += errors[category]
        errors[labels[example]] -= total
        if -errors[labels[example]] < _LEAST_ERROR * total:
            continue
        for category in range(len(errors)):
            if abs(errors[category]) >= _LEAST_ERROR * total:
                move = np.float32(_VECTOR_RATE * left * errors[category] / total)
                for dimension in range(len(model.centre)):
                    model.directions[dimension, category] -= move * examples.vectors[example, dimension]
        for at in range(examples.offsets[example], examples.offsets[example + 1]):
            term, move = examples.terms[at], np.float32(_RATE * left * examples.weights[at] / total)
            for pair in range(model.offsets[term], model.offsets[term + 1]):
                model.weights[pair] -= move * errors[np.uint32(model.categories[pair])]


@kernel
def _predict(
    model: Any, examples: Any, given: Array, start: int, stop: int, scores: Array,
    best: Array, best_scores: Array, given_scores: Array,
) -> None:  # fmt: skip
    for example in range(start, stop):
        _score(model, examples, example, scores)
        given_scores[example] = scores[given[example]]
        for place in range(best.shape[1]):
            winner = 0
            for category in range(len(scores)):
                winner = category if scores[category] > scores[winner] else winner
            best[example, place], best_scores[example, place] = winner, scores[winner]
            scores[winner] = -np.inf
