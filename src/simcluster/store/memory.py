"""An index that lives in this process alone."""

from __future__ import annotations

import threading
from typing import TYPE_CHECKING

from simcluster.store.base import Base
from simcluster.store.edits import Plan, T
from simcluster.store.items import Items
from simcluster.store.snapshot import Snapshot

if TYPE_CHECKING:
    from simcluster.jobs.cluster import ClusterModel


class Memory:
    path = None
    bytes = 0

    def __init__(self, base: Base) -> None:
        self._snapshot = Snapshot(Items(base), last_number=0 if base.rows.id_column else len(base.rows))
        self._clustering: ClusterModel | None = None
        self._lock = threading.RLock()
        self.later_writes = 0

    @property
    def has_clustering(self) -> bool:
        return self._clustering is not None

    def check(self) -> None:
        """Nothing lies on disk."""

    def snapshot(self) -> Snapshot:
        return self._snapshot

    def write(self, plan: Plan[T]) -> T:
        with self._lock:
            edit, outcome = plan(self._snapshot)
            self._snapshot = self._snapshot.after(edit)
            self.later_writes += len(edit.changes)
            if self._snapshot.items.compaction_is_due():
                self.compact()
            return outcome

    def compact(self) -> None:
        with self._lock:
            self._snapshot = self._snapshot._replace(items=Items(self._snapshot.items.whole))

    def clustering(self, kind: type[ClusterModel]) -> ClusterModel | None:
        return self._clustering

    def keep_clustering(self, model: ClusterModel) -> None:
        self._clustering = model
