"""scikit-learn estimators: titles to vectors, and any vectors to clusters."""

from collections.abc import Iterable
from typing import Any, Literal, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, ClusterMixin, TransformerMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from simcluster import options
from simcluster.arrays import Array
from simcluster.catalogue import Catalogue
from simcluster.clustering.algorithms import K, check_request, partition
from simcluster.clustering.geometry import chord, squared_lengths
from simcluster.clustering.partition import NOISE, Points
from simcluster.errors import InputError
from simcluster.options import Algorithm, Cleaning, Settings
from simcluster.tables.read import read_rows
from simcluster.text.cleaning import clean
from simcluster.text.tokens import tokenize
from simcluster.vectors.geometry import unit

Metric = Literal["euclidean", "cosine"]


class TitleVectorizer(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):
    """Turn texts into the title vectors that an index uses: unit rows, or zeros if no word is known.

    `fit_vectors=False` takes the plain average of `vectors`, without the GloVe fit.
    """

    def __init__(
        self,
        vectors: str = Settings.vectors,
        *,
        fit_vectors: bool = Settings.fit,
        cleaning: Cleaning = Settings.cleaning,
        seed: int = options.SEED,
    ) -> None:
        self.vectors = vectors
        self.fit_vectors = fit_vectors
        self.cleaning = cleaning
        self.seed = seed

    def fit(self, texts: Iterable[str], y: Any = None) -> Self:
        settings = Settings(
            vectors=self.vectors, fit=self.fit_vectors, seed=self.seed, cleaning=self.cleaning
        )
        self.encoder_ = Catalogue(read_rows(_listed(texts)), settings).encoder
        self._n_features_out = self._encode([""]).shape[1]
        return self

    def fit_transform(self, texts: Iterable[str], y: Any = None) -> Array:
        texts = _listed(texts)  # a generator can be read only once
        return self.fit(texts)._encode(texts)

    def transform(self, texts: Iterable[str]) -> Array:
        check_is_fitted(self)
        return self._encode(_listed(texts))

    def _encode(self, texts: list[str]) -> Array:
        return self.encoder_.encode(tokenize(clean(texts, self.cleaning)))

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string, tags.input_tags.two_d_array = True, False
        tags.transformer_tags.preserves_dtype = []
        return tags


class Clusterer(ClusterMixin, BaseEstimator):
    """Any of simcluster's algorithms, on the rows of a numeric array.

    With `metric="cosine"` only a row's direction counts, and a row of zeros gets the label -1, as noise does.
    `radius`, for dbscan and categories, is a distance in that metric: Euclidean, or 1 minus the cosine.

    Fitting sets `labels_`, `cluster_centers_`, `n_clusters_` and `notes_`, which says how k or the radius
    was chosen. gmm also sets `probabilities_`, and categories `subclusters_`.
    """

    def __init__(
        self,
        k: K = "auto",
        *,
        algorithm: Algorithm = options.ALGORITHM,
        metric: Metric = "euclidean",
        radius: float | None = None,
        seed: int = options.SEED,
    ) -> None:
        self.k = k
        self.algorithm = algorithm
        self.metric = metric
        self.radius = radius
        self.seed = seed

    def fit(self, X: Any, y: Any = None) -> Self:  # noqa: N803  (scikit-learn's name for the data)
        check_request(self.k, self.algorithm, self.radius)
        options.check_choice("metric", self.metric, Metric)
        if self.radius is not None and not self.radius >= 0:
            raise InputError(f"The radius is a distance, so it cannot be {self.radius}.")
        values = validate_data(self, X, dtype=[np.float64, np.float32])
        spherical = self.metric == "cosine"
        # Distances are worked out in float32, which loses small differences between large coordinates.
        self.origin_ = np.zeros(values.shape[1], values.dtype) if spherical else np.median(values, axis=0)
        vectors, usable = self._prepared(values)
        if not len(vectors):
            raise InputError("Every row is zero, so none has a direction. Use the euclidean metric.")
        first, of_row = _distinct(vectors)
        radius = chord(1 - self.radius) if spherical and self.radius is not None else self.radius
        points = Points(vectors[first], np.bincount(of_row), Settings(seed=self.seed).seed, spherical)
        found = partition(points, self.k, self.algorithm, radius)
        self.rule_, self.notes_, self.n_clusters_ = found.rule, found.notes, found.k
        self.cluster_centers_ = found.rule.centres + self.origin_
        self.labels_ = _spread(found.labels[of_row], usable, NOISE)
        if self.algorithm == "gmm":
            self.probabilities_ = _spread(found.extras["probability"][of_row], usable, 0)
        if self.algorithm == "categories":
            self.subclusters_ = _spread(found.extras["subcluster"][of_row], usable, NOISE)
        return self

    def predict(self, X: Any) -> Array:  # noqa: N803
        check_is_fitted(self)
        vectors, usable = self._prepared(validate_data(self, X, dtype=[np.float64, np.float32], reset=False))
        return _spread(self.rule_.place(vectors)[0], usable, NOISE)

    def _prepared(self, values: Array) -> tuple[Array, Array]:
        """The rows that can be clustered, as float32, and a mask of which they are."""
        if self.metric == "euclidean":
            return np.ascontiguousarray(values - self.origin_, np.float32), np.ones(len(values), bool)
        usable = squared_lengths(values) > 0
        return np.ascontiguousarray(unit(values[usable]), np.float32), usable


def _listed(texts: Iterable[str]) -> list[str]:
    if isinstance(texts, pd.DataFrame) and texts.shape[1] == 1:  # as a ColumnTransformer may give it
        texts = texts.iloc[:, 0]
    if isinstance(texts, str) or getattr(texts, "ndim", 1) != 1:
        raise InputError(f"Give a list or one column of texts, not a {type(texts).__name__}.")
    return pd.Series(list(texts), dtype=object).fillna("").map(str).tolist()


def _distinct(vectors: Array) -> tuple[Array, Array]:
    """Where each distinct row first occurs, in that order, and each row's position among those."""
    as_bytes = vectors.view(f"V{vectors[0].nbytes}").ravel()
    _, first, inverse = np.unique(as_bytes, return_index=True, return_inverse=True)
    return np.unique(first[inverse], return_inverse=True)


def _spread(values: Array, usable: Array, otherwise: int) -> Array:
    spread = np.full(len(usable), otherwise, values.dtype)
    spread[usable] = values
    return spread
