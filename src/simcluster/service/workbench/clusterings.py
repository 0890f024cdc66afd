"""Clusterings that stay as they are while the items change. New items are assigned to their clusters."""

from __future__ import annotations

import threading
from collections import defaultdict
from contextlib import suppress
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from simcluster.arrays import Array
from simcluster.errors import StoreError
from simcluster.index import Index
from simcluster.store.folder import Folder
from simcluster.store.items import Items
from simcluster.store.memory import Memory

if TYPE_CHECKING:
    from simcluster.jobs.cluster import ClusterModel

_KEPT = 3


class Clustering(NamedTuple):
    items: Items
    model: ClusterModel
    saved_name: str  # of the index's saved clustering, when this one was made
    names: list[str]
    labels: Array  # of each row; -1 for a row that has no text, or none that the clustering knows
    scores: Array  # of each row: the cosine with its cluster's centre

    def rows(self, cluster: int, among: Array) -> Array:
        """Those of a cluster's rows that are marked in `among`, the most typical first."""
        rows = np.flatnonzero((self.labels == cluster) & among)
        return rows[np.argsort(-self.scores[rows], kind="stable")]


class Clusterings:
    """`k=None` is the index's saved clustering. Those for a given `k` are only remembered."""

    def __init__(self, folder: Folder, read_only: bool) -> None:
        self._folder, self._read_only = folder, read_only
        self._kept: dict[int | None, Clustering] = {}
        self._locks: defaultdict[int | None, threading.Lock] = defaultdict(threading.Lock)

    def ready(self, k: int | None) -> Clustering | None:
        kept = self._earlier(k)
        return kept if kept and kept.items is self._folder.items else None

    def get(self, k: int | None) -> Clustering:
        from simcluster.jobs.cluster import ClusterModel

        with self._locks[k]:
            if kept := self._earlier(k):
                return self.ready(k) or self._assign(k, kept.model)
            model = None if k else self._folder.clustering(ClusterModel)
            if model is None:
                model = self._fit(k)
                if k is None and not self._read_only:
                    with suppress(StoreError):  # clusters can be shown on a full or read-only disk too
                        self._folder.keep_clustering(model)
            return self._assign(k, model)

    def renew(self, k: int | None) -> None:
        """Cluster the present items, and save that as the index's clustering."""
        model = self._fit(k)
        with self._locks[None]:  # or a first clustering that is still under way would replace this one
            self._folder.keep_clustering(model)
            self._kept = {}

    def _earlier(self, k: int | None) -> Clustering | None:
        kept = self._kept.get(k)
        return kept if kept and (k or kept.saved_name == self._folder.clustering_name) else None

    def _fit(self, k: int | None) -> ClusterModel:
        return Index(Memory(self._folder.catalogue)).cluster(k or "auto").model

    def _assign(self, k: int | None, model: ClusterModel) -> Clustering:
        """Every row is placed by the same rule each time, so a row moves only if its title changes."""
        from simcluster.jobs.cluster import assign

        items, saved_name = self._folder.items, self._folder.clustering_name
        placed = assign(items.base, model, items.whole.rows)
        scores = placed.per_title(placed.closeness, 0)[placed.title_of_row]
        clustering = Clustering(items, model, saved_name, placed.names, placed.labels, scores)
        others = [(name, each) for name, each in self._kept.items() if name != k]
        self._kept = dict([*others, (k, clustering)][-_KEPT:])
        return clustering
