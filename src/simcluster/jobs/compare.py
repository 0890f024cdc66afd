"""GloVe against TF-IDF: k-means on the same rows, with the same k."""

from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from time import perf_counter
from typing import NamedTuple

import numpy as np
from sklearn.metrics import adjusted_rand_score, normalized_mutual_info_score
from sklearn.metrics.cluster import contingency_matrix

import simcluster.clustering.sparse
import simcluster.vectors.tfidf  # noqa: F401  (loaded now, or loading would count as TF-IDF's time)
from simcluster.arrays import Array
from simcluster.catalogue import Catalogue
from simcluster.clustering.algorithms import K
from simcluster.clustering.partition import MAX_CLUSTERS
from simcluster.errors import InputError
from simcluster.jobs.cluster import Clusters, cluster
from simcluster.jobs.result import Listing, Result
from simcluster.options import Method
from simcluster.tables.write import Columns
from simcluster.vectors.encoder import describe_source

_DISAGREEMENTS = 50
_TOO_CLOSE = 0.01  # of NMI: another seed moves it this much


class Entry(NamedTuple):
    name: str
    vectors: str
    clusters: Clusters
    seconds: float


@dataclass(repr=False, eq=False)
class ClusterComparison(Result):
    """One row a method: agreement with TF-IDF, balance and time, and with a truth, NMI, ARI and purity."""

    entries: list[Entry]  # the catalogue's own GloVe setting first, TF-IDF last
    truth: Array | None  # each row's true class; -1 where the cell is empty

    def __post_init__(self) -> None:
        self.notes = [self.verdict, *self.entries[0].clusters.notes]

    @cached_property
    def figures(self) -> dict[str, Array]:
        """Each figure's value for each entry."""
        baseline = self.entries[-1].clusters.labels
        rows = [
            (_accuracy(self.truth, clusters.labels) if self.truth is not None else {})
            | {
                "agreement": normalized_mutual_info_score(baseline, clusters.labels),
                "balance": _balance(clusters.sizes),
                "largest": clusters.sizes[0] / len(clusters),
                "seconds": seconds,
            }
            for _, _, clusters, seconds in self.entries
        ]
        return {name: np.array([row[name] for row in rows], float).round(3) for name in rows[0]}

    @property
    def verdict(self) -> str:
        if self.truth is None:
            return (
                f"GloVe and TF-IDF agree with an NMI of {self.figures['agreement'][0]:.2f} (1 is fully). "
                "Only a truth column can say which is better."
            )
        names = (entry.name for entry in self.entries)
        ranked = sorted(zip(names, self.figures["nmi"], strict=True), key=lambda pair: -pair[1])
        best = [name for name, nmi in ranked if ranked[0][1] - nmi < _TOO_CLOSE]
        outcome = f"{best[0]} wins" if len(best) == 1 else f"{', '.join(best[:-1])} and {best[-1]} tie"
        return f"{outcome}. NMI: {', '.join(f'{name} {nmi:.3f}' for name, nmi in ranked)}."

    def columns(self) -> Columns:
        return {
            "method": [entry.name for entry in self.entries],
            "vectors": [entry.vectors for entry in self.entries],
            "clusters": np.array([entry.clusters.partition.k for entry in self.entries]),
            **self.figures,
        }

    @cached_property
    def disagreements(self) -> Result:
        """Items that sit well inside a cluster of each method, though the two share few other rows.

        `overlap` is the Jaccard index of the two clusters. No cluster is listed twice.
        """
        glove, tfidf = self.entries[0].clusters, self.entries[-1].clusters
        titles, ours, theirs = np.intersect1d(glove.placed, tfidf.placed, True, return_indices=True)
        left, right = glove.partition.labels[ours], tfidf.partition.labels[theirs]
        _, cell = np.unique(left * tfidf.partition.k + right, return_inverse=True)
        shared = np.bincount(cell, np.bincount(glove.title_of_row)[titles])[cell]
        overlap = shared / (glove.sizes[left] + tfidf.sizes[right] - shared)
        order = np.argsort(
            (overlap - 1) ** 5 * glove.closeness[ours] * tfidf.closeness[theirs], kind="stable"
        )
        order = order[overlap[order] < 0.5]
        for labels in (left, right):
            order = order[np.sort(np.unique(labels[order], return_index=True)[1])]
        order = order[:_DISAGREEMENTS]
        return Listing(
            {
                "id": glove.catalogue.rows.ids.take(glove.first_rows[ours[order]]),
                "title": glove.excerpts(ours[order]),
                "glove_cluster": [glove.descriptions[label].label for label in left[order]],
                "tfidf_cluster": [tfidf.descriptions[label].label for label in right[order]],
                "overlap": overlap[order].round(3),
            }
        )

    def report(self, path: str | Path) -> None:
        """Write one self-contained `.html` page, or its plots as `.png` or `.svg`."""
        from simcluster.report.pages import write_cluster_comparison_report

        write_cluster_comparison_report(self, Path(path))


def _accuracy(truth: Array, labels: Array) -> dict[str, float]:
    truth, labels = truth[truth >= 0], labels[truth >= 0]
    return {
        "nmi": normalized_mutual_info_score(truth, labels),
        "ari": adjusted_rand_score(truth, labels),
        "purity": contingency_matrix(truth, labels, sparse=True).max(axis=0).sum() / len(truth),
    }


def _balance(sizes: Array) -> float:
    """The entropy of the sizes, as a share of its most: 1 when they are all equal."""
    shares = sizes / sizes.sum()
    return float(-(shares * np.log(shares)).sum() / np.log(len(sizes))) if len(sizes) > 1 else 1.0


def _classes(catalogue: Catalogue, column: str) -> Array:
    cells = [cell.strip() for cell in catalogue.rows.column(column)]
    numbers = {value: number for number, value in enumerate(sorted(set(cells) - {""}))}
    if not 1 <= len(numbers) <= MAX_CLUSTERS:
        raise InputError(
            f"The truth column {column!r} has {len(numbers):,} different values. "
            f"Name one that holds each row's category, with at most {MAX_CLUSTERS:,} of them."
        )
    return np.array([numbers.get(cell, -1) for cell in cells])


def _run(catalogue: Catalogue, k: K, method: Method, fit: bool) -> Entry:
    """Cluster from the titles on, so that nothing which an index has stored flatters the time."""
    settings = replace(catalogue.settings, fit=fit)
    catalogue.pretrained.load(settings.vectors)  # reading a file of vectors is no part of any method's time
    started = perf_counter()
    fresh = Catalogue(catalogue.rows, settings, catalogue.pretrained)
    clusters = cluster(fresh, k, method=method)
    seconds = perf_counter() - started
    if method == "tfidf":
        return Entry("TF-IDF", "the catalogue's own terms", clusters, seconds)
    return Entry("GloVe fit" if fit else "Plain average", describe_source(settings), clusters, seconds)


def compare_clusters(
    catalogue: Catalogue, k: K | None = None, *, truth: str | None = None
) -> ClusterComparison:
    """Cluster by fitted vectors, their plain average and TF-IDF. k defaults to the truth's, or a sweep's."""
    classes = None if truth is None else _classes(catalogue, truth)
    if k is None and classes is not None:
        k = int(classes.max()) + 1
    notes = []
    if k is None or k == "auto":
        swept = cluster(catalogue).partition
        k, notes = swept.k, swept.notes
    own = catalogue.settings.fit
    entries = [_run(catalogue, k, "glove", own)]
    try:
        entries.append(_run(catalogue, k, "glove", not own))
    except InputError as error:  # the vectors as they are may know none of the words
        notes.append(f"The plain average is left out. {error}")
    comparison = ClusterComparison([*entries, _run(catalogue, k, "tfidf", own)], classes)
    comparison.notes += notes
    return comparison
