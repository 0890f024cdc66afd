"""Clustering a catalogue, and placing new rows in a clustering that was kept."""

from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar, get_type_hints

import numpy as np

from simcluster import options
from simcluster.arrays import Array, Strings
from simcluster.catalogue import Catalogue
from simcluster.clustering.algorithms import NEED_NO_K, K, check_request, partition, renumber
from simcluster.clustering.describe import Description, describe
from simcluster.clustering.geometry import chord, similarities, squared_lengths
from simcluster.clustering.partition import NOISE, NOTHING, Partition, Points, Rule
from simcluster.errors import InputError
from simcluster.jobs.excerpts import LENGTH, examples_among, excerpts_of
from simcluster.jobs.result import Listing, Result
from simcluster.options import Algorithm, Method
from simcluster.tables.families import families_of
from simcluster.tables.rows import Rows
from simcluster.tables.wording import counted
from simcluster.tables.write import Columns, beside
from simcluster.vectors.encoder import Encoder
from simcluster.vectors.geometry import unit

if TYPE_CHECKING:
    from simcluster.vectors.tfidf import Tfidf

T = TypeVar("T")


class ClusterModel(NamedTuple):
    """All that placing a new row needs. It has its own vectors, so it outlives a refit of the index."""

    rule: Rule
    names: Strings
    encoder: Encoder  # blank for TF-IDF
    terms: Strings  # this and the rest are blank for GloVe
    idf: Array
    directions: Array


@dataclass(repr=False, eq=False)
class Placed(Result):
    """Every input row and column, plus `cluster`, `cluster_label` and `similarity`."""

    catalogue: Catalogue
    title_of_row: Array  # the distinct title by which each row is placed
    placed: Array  # the distinct titles that have a vector
    points: Points  # those vectors
    partition: Partition
    spare: int  # the cluster of the titles that have text but no vector

    def __post_init__(self) -> None:
        counts = _row_counts(self.catalogue, self.title_of_row)
        blank, weights = counts[~_has_text(self.catalogue)], counts[self.placed]
        noise, unknown = weights[self.partition.labels == NOISE], counts.sum() - weights.sum() - blank.sum()
        unplaced = [
            (NOISE, blank.sum(), "without text"),
            (self.spare, unknown, "without a known word, at similarity 0"),
            (NOISE, noise.sum(), "too far from every cluster"),
        ]
        self.notes = self.partition.notes + [
            f"Cluster {number} holds {counted(count, 'row')} {why}."
            for number, count, why in unplaced
            if count > 0
        ]

    @property
    def names(self) -> list[str]:
        """Each cluster's label."""
        raise NotImplementedError

    def per_title(self, values: Array, otherwise: int) -> Array:
        """Spread a value for each point over the distinct titles."""
        spread = np.full(len(self.catalogue.distinct.counts), otherwise, values.dtype)
        spread[self.placed] = values
        return spread

    def _per_row(self, values: Array) -> Array:
        if values.dtype.kind == "f":
            return self.per_title(values.astype(float).round(4), 0)[self.title_of_row]
        return self.per_title(values, NOISE)[self.title_of_row]

    @cached_property
    def labels(self) -> Array:
        """Each row's cluster; -1 for none."""
        labels = np.where(_has_text(self.catalogue), self.spare, NOISE)
        labels[self.placed] = self.partition.labels
        return labels[self.title_of_row]

    @cached_property
    def closeness(self) -> Array:
        """Each point's cosine with its cluster's centre."""
        return similarities(self.points.vectors, self.partition.labels, self.partition.rule.centres)

    def columns(self) -> Columns:
        ours: Columns = {
            "cluster": self.labels,
            "cluster_label": np.array([*self.names, ""], object)[self.labels].tolist(),
            "similarity": self._per_row(self.closeness),
        }
        ours |= {name: self._per_row(values) for name, values in self.partition.extras.items()}
        return beside(self.catalogue.rows.table, ours)

    def __len__(self) -> int:
        return len(self.catalogue.rows)


@dataclass(repr=False, eq=False)
class Assigned(Placed):
    """New rows, each in one of the clusters that were kept."""

    model: ClusterModel

    @property
    def names(self) -> list[str]:
        return self.model.names.to_list()


@dataclass(repr=False, eq=False)
class Clusters(Placed):
    """A catalogue's rows in clusters, which are numbered from 0, largest first."""

    algorithm: Algorithm
    tfidf: "Tfidf | None"  # None for GloVe
    directions: Array  # onto which TF-IDF was projected, if it was

    @cached_property
    def descriptions(self) -> list[Description]:
        catalogue, settings = self.catalogue, self.catalogue.settings
        if settings.cleaning.stem:  # "batteri" is no label
            catalogue = Catalogue(
                catalogue.rows, replace(settings, cleaning=replace(settings.cleaning, stem=None))
            )
        return describe(
            catalogue.tokens,
            catalogue.cleaned,
            self.per_title(self.partition.labels, NOISE),
            self.partition.k,
        )

    @property
    def names(self) -> list[str]:
        return [description.label for description in self.descriptions]

    @property
    def sizes(self) -> Array:
        """The rows in each cluster."""
        return np.bincount(self.labels + 1, minlength=self.partition.k + 1)[1:]

    @cached_property
    def members(self) -> list[Array]:
        """The points of each cluster, the most typical first."""
        labels = self.partition.labels
        order = np.lexsort((-self.closeness, labels))
        return np.split(order, np.searchsorted(labels[order], np.arange(self.partition.k)))[1:]

    def excerpts(self, points: Array, length: int = LENGTH) -> list[str]:
        return excerpts_of(self.catalogue, self.first_rows[points], length)

    @cached_property
    def first_rows(self) -> Array:
        """The first row that holds each point."""
        return self.catalogue.distinct.first_rows[self.placed]

    def examples(self, cluster: int) -> Array:
        return examples_among(self.members[cluster])

    @cached_property
    def summary(self) -> Result:
        """One row a cluster: `cluster`, `label`, `size`, `top_terms` and `examples`."""
        numbers = np.arange(self.partition.k)
        return Listing(
            {
                "cluster": numbers,
                "label": self.names,
                "size": self.sizes,
                "top_terms": [", ".join(term.word for term in terms) for _, terms in self.descriptions],
                "examples": [" | ".join(self.excerpts(self.examples(number))) for number in numbers.tolist()],
            }
        )

    @property
    def model(self) -> ClusterModel:
        model = _blank(ClusterModel)._replace(rule=self.partition.rule, names=Strings.of(self.names))
        if self.tfidf is None:
            return model._replace(encoder=self.catalogue.encoder)
        return model._replace(
            terms=Strings.of(self.tfidf.terms), idf=self.tfidf.idf, directions=self.directions
        )

    def report(self, path: str | Path) -> None:
        """Write one self-contained `.html` page, or its plots as `.png` or `.svg`."""
        from simcluster.report.pages import write_cluster_report

        write_cluster_report(self, Path(path))


def _blank(kind: type[T]) -> T:
    """A (nested) named tuple of empty arrays."""
    fields = get_type_hints(kind).values()
    return kind(*(_blank(field) if hasattr(field, "_fields") else NOTHING for field in fields))


def _has_text(catalogue: Catalogue) -> Array:
    return np.diff(catalogue.tokens.offsets) > 0


def _titles_of_rows(catalogue: Catalogue) -> Array:
    """The distinct title that places each row. An untitled variant or image row has its product's."""
    titles = catalogue.distinct.of_row
    return titles if _has_text(catalogue).all() else titles[families_of(catalogue.rows).product]


def _row_counts(catalogue: Catalogue, title_of_row: Array) -> Array:
    return np.bincount(title_of_row, minlength=len(catalogue.distinct.counts))


def _number_by_rows(found: Partition, points: Points, counts: Array, unknown: int) -> int:
    """Number the clusters by the rows that they show, of which each point has `counts`.

    The `unknown` rows, which have no vector, go to the cluster that is returned.
    """
    if not unknown:
        renumber(found, counts)
        return NOISE
    member, counts = _loosest_member(points, found), counts.copy()
    counts[member] += unknown
    renumber(found, counts)
    return int(found.labels[member])


def _loosest_member(points: Points, found: Partition) -> int:
    """A point of the loosest cluster, whose titles have little in common anyway."""
    closeness = similarities(points.vectors, found.labels, found.rule.centres)
    loosest = (np.bincount(found.labels, closeness) / np.bincount(found.labels)).argmin()
    return int((found.labels == loosest).argmax())


def _points(catalogue: Catalogue, vectors: Any) -> tuple[Array, Points]:
    """The distinct titles that have both text and a vector, and those as points."""
    points = Points(vectors, catalogue.distinct.counts, catalogue.settings.seed, spherical=True)
    placed = np.flatnonzero((squared_lengths(vectors) > 0) & _has_text(catalogue))
    return placed, points if len(placed) == len(points) else points.take(placed)


def _projected(matrix: Any, directions: Array) -> Any:
    return unit(matrix @ directions) if len(directions) else matrix


def cluster(
    catalogue: Catalogue,
    k: K = "auto",
    *,
    algorithm: Algorithm = options.ALGORITHM,
    method: Method = options.CLUSTER_METHOD,
    threshold: float | None = None,
) -> Clusters:
    """Cluster the rows. `threshold` is the least cosine of neighbours, for dbscan and categories."""
    check_request(k, algorithm, threshold)
    options.check_threshold(threshold)
    if method not in ("glove", "tfidf"):
        raise InputError(f"Clustering needs vectors, so method must be glove or tfidf, not {method!r}.")
    if not len(catalogue.tokens.ids):
        raise InputError("There is no text to cluster. Check the table and its text column.")
    tfidf, directions = None, NOTHING
    if method == "tfidf":
        from simcluster.clustering.sparse import main_directions

        tfidf = catalogue.tfidf.for_clustering(catalogue.settings)
        if algorithm != "kmeans":
            directions = main_directions(tfidf.matrix, catalogue.settings.seed)
    vectors = _projected(tfidf.matrix, directions) if tfidf else catalogue.vectors
    placed, points = _points(catalogue, vectors)
    if not len(points):
        raise InputError("The word vectors know no word of these titles. Use --method tfidf.")
    found = partition(points, k, algorithm, None if threshold is None else chord(threshold))
    if len(directions):
        found.notes.append(f"{algorithm} ran on the {directions.shape[1]} main directions of TF-IDF (LSA).")
    title_of_row = _titles_of_rows(catalogue)
    counts = _row_counts(catalogue, title_of_row)
    unknown = 0 if algorithm in NEED_NO_K else counts[_has_text(catalogue)].sum() - counts[placed].sum()
    spare = _number_by_rows(found, points, counts[placed], unknown)
    return Clusters(catalogue, title_of_row, placed, points, found, spare, algorithm, tfidf, directions)


def assign(catalogue: Catalogue, model: ClusterModel, rows: Rows) -> Assigned:
    """Place new rows by the rule that placed the catalogue's own, after the same cleaning."""
    new = Catalogue(rows, catalogue.settings)
    if len(model.idf):
        from simcluster.vectors.tfidf import Tfidf

        tfidf = Tfidf.restore(model.terms.to_list(), model.idf, catalogue.settings)
        vectors = _projected(tfidf.transform(new.cleaned), model.directions)
    else:
        vectors = model.encoder.encode(new.tokens)
    placed, points = _points(new, vectors)
    labels, extras = model.rule.place(points.vectors)
    found = Partition(labels, model.rule, extras)
    return Assigned(new, _titles_of_rows(new), placed, points, found, NOISE, model)
