"""Clusterings that stay as they are while the items change. New items are assigned to their clusters."""

from __future__ import annotations

import threading
from collections import defaultdict
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from simcluster.arrays import Array
from simcluster.index import Index
from simcluster.store.folder import Folder
from simcluster.store.items import Items
from simcluster.store.memory import Memory

if TYPE_CHECKING:
    from simcluster.jobs.cluster import ClusterModel, Placed

_KEPT = 3


class Clustering(NamedTuple):
    items: Items
    model: ClusterModel
    version: str  # of the index's saved clustering, when this one was made
    names: list[str]
    labels: Array  # of each row; -1 for a row that has no text, or none that the clustering knows
    scores: Array  # of each row: the cosine with its cluster's centre

    def rows(self, cluster: int, among: Array) -> Array:
        """Those of a cluster's rows that are marked in `among`, the most typical first."""
        rows = np.flatnonzero((self.labels == cluster) & among)
        return rows[np.argsort(-self.scores[rows], kind="stable")]


class Clusterings:
    """`k=None` is the index's own clustering. Those for a given `k` last while the service runs."""

    def __init__(self, folder: Folder, read_only: bool) -> None:
        self._folder, self._read_only = folder, read_only
        self._kept: dict[int | None, Clustering] = {}
        self._locks: defaultdict[int | None, threading.Lock] = defaultdict(threading.Lock)

    def ready(self, k: int | None) -> Clustering | None:
        kept = self._kept.get(k)
        current = kept and kept.items is self._folder.snapshot().items and kept.version == self._version()
        return kept if current else None

    def get(self, k: int | None) -> Clustering:
        from simcluster.jobs.cluster import ClusterModel, assign

        with self._locks[k]:
            if ready := self.ready(k):
                return ready
            items, version, kept = self._folder.snapshot().items, self._version(), self._kept.get(k)
            model = kept.model if kept and kept.version == version else None
            if model is None and k is None:
                model = self._folder.clustering(ClusterModel)
            if model is None:
                return self._make(k, k)
            return self._keep(k, items, model, assign(items.base, model, items.whole.rows))

    def renew(self, k: int | None) -> Clustering:
        """Cluster the present items, and save that as the index's own clustering."""
        with self._locks[None]:
            return self._make(None, k)

    def _make(self, name: int | None, k: int | None) -> Clustering:
        items = self._folder.snapshot().items
        clusters = Index(Memory(items.whole)).cluster(k or "auto")
        model = clusters.model
        if name is None and not self._read_only:
            self._folder.keep_clustering(model)
        return self._keep(name, items, model, clusters)

    def _keep(self, name: int | None, items: Items, model: ClusterModel, placed: Placed) -> Clustering:
        scores = placed.per_title(placed.closeness, 0)[placed.catalogue.distinct.of_row]
        clustering = Clustering(items, model, self._version(), placed.names, placed.labels, scores)
        others = [(k, each) for k, each in self._kept.items() if k != name]
        self._kept = dict([*others, (name, clustering)][-_KEPT:])
        return clustering

    def _version(self) -> str:
        return self._folder.clustering_name
