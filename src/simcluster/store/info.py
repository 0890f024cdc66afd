"""Describing an index."""

from simcluster.store import manifest
from simcluster.store.folder import Folder
from simcluster.store.memory import Memory
from simcluster.store.records import Info
from simcluster.vectors.encoder import describe_source


def describe(store: Memory | Folder) -> Info:
    snapshot = store.snapshot()
    items, base = snapshot.items, snapshot.items.base
    return Info(
        path=str(store.path) if store.path else None,
        format=manifest.check(store.path) if store.path else manifest.FORMAT,
        items=items.size,
        columns=items.columns,
        text_columns=list(base.rows.text_columns),
        id_column=base.rows.id_column,
        vectors=describe_source(base.settings),
        fitted=base.settings.fit,
        search=base.dense.kind,
        later_writes=store.later_writes,
        pending_writes=items.pending,
        decisions=len(snapshot.holding),
        stale_decisions=len(snapshot.stale),
        saved_clustering=store.has_clustering,
        bytes=store.bytes,
    )
