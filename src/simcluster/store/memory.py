"""An index that lives in this process alone."""

import threading
from dataclasses import replace
from typing import Any, cast

from simcluster.catalogue import Catalogue
from simcluster.store.edits import Plan
from simcluster.store.items import Items
from simcluster.store.snapshot import Snapshot
from simcluster.store.store import Store, T


class Memory(Store):
    path = None
    bytes = 0

    def __init__(self, base: Catalogue) -> None:
        self._snapshot = Snapshot(Items(base), last_number=0 if base.rows.id_column else len(base.rows))
        self._clustering: object = None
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
            if self.items.compaction_is_due():
                self.compact()
            return outcome

    def compact(self) -> None:
        with self._lock:
            self._snapshot = replace(self._snapshot, items=Items(self.catalogue))

    def clustering(self, kind: type[T]) -> T | None:
        return cast(T | None, self._clustering)

    def keep_clustering(self, model: object) -> None:
        self._clustering = model

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_lock"}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _lock=threading.RLock())
