"""One whole `dedupe`, and how the present rows relate to the rows that it saw."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import pyarrow.compute as pc

from simcluster.arrays import Array
from simcluster.catalogue import stage
from simcluster.index import Index
from simcluster.service.workbench.choices import Way
from simcluster.store.items import Items
from simcluster.store.memory import Memory
from simcluster.tables.arrow import scalar, to_arrow, to_mask
from simcluster.tables.rows import Rows
from simcluster.tables.ties import Verdict

if TYPE_CHECKING:
    from simcluster.jobs.duplicates import Duplicates
    from simcluster.jobs.pairs import Pairs


@dataclass(eq=False)
class Fit:
    items: Items
    verdicts: frozenset[Verdict]
    found: Duplicates

    @classmethod
    def of(cls, items: Items, verdicts: list[Verdict], way: Way) -> Fit:
        found = Index(Memory(items.whole)).dedupe(offers=way.offers, source=way.source, decisions=verdicts)
        _ = found.score  # worked out now, so that no later request has to
        return cls(items, frozenset(verdicts), found)

    @stage
    def doubtful(self) -> Pairs:
        return self.found.doubtful()


def rows_before(before: Rows, now: Rows) -> Array:
    """For each present row, the earlier row with the same id and cells, or -1."""
    if before is now:
        return np.arange(len(now))
    places = pc.index_in(to_arrow(now.ids), to_arrow(before.ids))
    alike = pc.is_valid(places)
    for name in now.table.column_names:
        cells = to_arrow(now.table[name])
        earlier = (
            to_arrow(before.table[name]).take(places) if name in before.table.column_names else scalar("")
        )
        alike = pc.and_kleene(alike, pc.equal(earlier, cells))
    # Python values and `to_numpy` would make Arrow import pandas, which takes longer than all of this.
    rows = np.full(len(now), -1)
    rows[to_mask(alike)] = np.from_dlpack(places.filter(alike))
    return rows
