"""Fitting a classifier to labelled titles, and trying it on titles that it has not seen."""

from typing import NamedTuple

import numpy as np

from simcluster.arrays import Array, offsets_of, stable_order
from simcluster.classifier.confidence import Candidates
from simcluster.classifier.features import Features
from simcluster.classifier.linear import Examples, Linear, train
from simcluster.parallel import map_blocks
from simcluster.search.dense import MAX_EXACT, DenseIndex
from simcluster.vectors.blas import one_blas_thread
from simcluster.vectors.geometry import unit
from simcluster.vectors.words import Lookup

FOLDS = 5
_CANDIDATES = 3
_ALIKE, _HOLDS_TITLE = 0.99999, 8.0  # an example with such a cosine adds this to its category's score
_BLOCK_CELLS = 1 << 22


class Model(NamedTuple):
    linear: Linear
    # The examples of category `c` are `members[offsets[c] : offsets[c + 1]]`.
    members: Array
    offsets: Array
    directions: Array  # beside `members`: their vectors at length 1

    def candidates(self, examples: Examples, labels: Array | None = None) -> Candidates:
        count = min(_CANDIDATES, len(self.offsets) - 1)
        given = np.zeros(examples.size, np.int64) if labels is None else labels
        categories, scores, own = self.linear.best(examples, count, given)
        nearest, cosines = self._nearest(unit(examples.vectors), categories)
        known = self.linear.known_share(examples)
        found = Candidates(categories, scores, nearest, cosines, known, scores[:, 0] - own)
        return found.reordered(scores + _HOLDS_TITLE * (cosines > _ALIKE))

    @one_blas_thread()
    def _nearest(self, vectors: Array, categories: Array) -> tuple[Array, Array]:
        """The nearest example in each of a vector's categories, and its cosine; -1 and 0 for none."""
        nearest, cosines = np.full(categories.size, -1), np.zeros(categories.size, np.float32)
        order = stable_order(categories.ravel())
        asked = offsets_of(np.bincount(categories.ravel(), minlength=len(self.offsets) - 1))
        for category in np.flatnonzero(np.diff(asked) * np.diff(self.offsets)).tolist():
            pairs, own = order[asked[category] : asked[category + 1]], slice(*self.offsets[category:][:2])
            places, cosines[pairs] = _nearest(vectors[pairs // categories.shape[1]], self.directions[own])
            nearest[pairs] = self.members[own][places]
        nearest[cosines <= 0] = -1
        return nearest.reshape(categories.shape), cosines.clip(0, 1).reshape(categories.shape)


class Training(NamedTuple):
    """The labelled titles come first among the examples. The rest are the names of the categories."""

    vocabulary: Lookup  # from a term's hash to its number
    examples: Examples
    labels: Array
    titles: int
    seed: int

    @classmethod
    def of(cls, features: Features, labels: Array, titles: int, seed: int) -> "Training":
        hashes, terms = np.unique(features.terms, return_inverse=True)
        examples = Examples(features.offsets, terms.astype(np.int32), features.weights, features.vectors)
        return cls(Lookup.of(hashes), examples, labels, titles, seed)

    def folds(self) -> list[Array]:
        """The titles in parts, each with its share of every category. A category's only title is in none."""
        labels = self.labels[: self.titles]
        shuffled = np.random.default_rng(self.seed).permutation(
            np.flatnonzero(np.bincount(labels)[labels] > 1)
        )
        by_category = shuffled[stable_order(labels[shuffled])]
        return [by_category[fold::FOLDS] for fold in range(min(FOLDS, len(by_category)))]

    def fit(self, without: Array) -> Model:
        """A model of all the examples but some."""
        kept, categories = np.delete(np.arange(len(self.labels)), without), int(self.labels.max()) + 1
        examples = self.examples.take(kept) if len(without) else self.examples
        linear = train(examples, self.labels[kept], len(self.vocabulary.keys), categories, self.seed)
        titles = kept[kept < self.titles]
        members = titles[stable_order(self.labels[titles])]
        offsets = offsets_of(np.bincount(self.labels[titles], minlength=categories))
        return Model(linear, members, offsets, unit(self.examples.vectors[members]))

    def fit_and_try(self, folds: list[Array]) -> tuple[Model, Candidates]:
        """The model of all the examples, and the folds' titles as judged by models that lack them."""

        def run(at: int, _stop: int) -> tuple[Model | None, Candidates]:
            without = folds[at - 1] if at else np.zeros(0, np.int64)
            model = self.fit(without)
            return None if at else model, model.candidates(self.examples.take(without), self.labels[without])

        models, tried = zip(*map_blocks(run, len(folds) + 1, 1, "Learning the categories"), strict=True)
        return models[0], Candidates(*map(np.concatenate, zip(*tried, strict=True)))


def numbered(features: Features, vocabulary: Lookup) -> Examples:
    return Examples(features.offsets, vocabulary.find(features.terms), features.weights, features.vectors)


def _nearest(vectors: Array, among: Array) -> tuple[Array, Array]:
    if len(among) > MAX_EXACT and len(vectors) > MAX_EXACT:
        places, cosines = DenseIndex.build(among, 0).search(vectors, 1, effort=0.2)
        return places[:, 0], cosines[:, 0]

    def search(start: int, stop: int) -> Array:
        return (vectors[start:stop] @ among.T).argmax(axis=1)

    places = np.concatenate(map_blocks(search, len(vectors), 1 + _BLOCK_CELLS // len(among)))
    return places, np.vecdot(vectors, among[places])
