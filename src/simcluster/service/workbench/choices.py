"""What people choose on the page besides verdicts: the way of grouping, and rows to keep."""

import time
from itertools import compress
from typing import NamedTuple

from simcluster.service.workbench.verdicts import check_seen
from simcluster.store import edits
from simcluster.store.meaning import same_meaning
from simcluster.store.records import Edit
from simcluster.store.snapshot import Snapshot
from simcluster.tables import names

_WAY, _KEEP = "grouping", "keep:"


class Way(NamedTuple):
    """How rows are grouped: as one catalogue, or as offers, perhaps with the shop in a column."""

    offers: bool = False
    source: str | None = None

    @classmethod
    def asked_for(cls, offers: bool | None, source: str | None) -> "Way | None":
        """None if neither is given. Then the index's own way is meant."""
        return None if offers is None and source is None else cls(bool(offers), source)

    def resolved(self, snapshot: Snapshot) -> "Way":
        """The same with the column's own name. A column that the index lacks is an error."""
        return self if self.source is None else Way(True, names.resolve(self.source, snapshot.items.columns))


def stored_way(snapshot: Snapshot) -> Way:
    return Way(**(snapshot.values.get(_WAY) or {}))


def store_way(snapshot: Snapshot, way: Way) -> tuple[Edit, None]:
    return edits.keep(snapshot, {_WAY: way.resolved(snapshot)._asdict()})


def choose_to_keep(snapshot: Snapshot, id: str, title: str) -> tuple[Edit, None]:
    check_seen(snapshot, [(id, title)])
    return edits.keep(snapshot, {_KEEP + id: {"title": title, "at": time.time_ns()}})


def forget_choice(snapshot: Snapshot, id: str) -> tuple[Edit, None]:
    return edits.keep(snapshot, {_KEEP + id: None})


def ids_to_keep(snapshot: Snapshot) -> list[str]:
    """The chosen items that are still what they were, the latest choice last."""
    chosen = {
        key.removeprefix(_KEEP): value
        for key, value in snapshot.values.items()
        if value and key.startswith(_KEEP)
    }
    ids = sorted(chosen, key=lambda id: chosen[id]["at"])
    alike = same_meaning([chosen[id]["title"] for id in ids], snapshot.items.titles(ids))
    return list(compress(ids, alike))
