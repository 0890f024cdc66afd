"""The groups as they are now: their sizes, their order and the row that each keeps."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from xxhash import xxh3_64_hexdigest

from simcluster.arrays import Array
from simcluster.catalogue import stage
from simcluster.matching.graph import first_of_each
from simcluster.service.workbench import shortlist
from simcluster.service.workbench.choices import Way, ids_to_keep
from simcluster.service.workbench.fits import Fit
from simcluster.store.snapshot import Snapshot
from simcluster.tables.rows import Rows

Order = Literal["oldest", "doubt", "size"]


@dataclass(eq=False)
class Groups:
    """The arrays have one value for each present row. A group is named by its earliest row."""

    snapshot: Snapshot
    way: Way
    fit: Fit
    was: Array  # the row in the fit, or -1 if it is new or changed
    verdicts: list[tuple[int, int, bool]]  # between rows
    group: Array
    tie: Array  # the earliest row that verdicts make one product with this one
    scores: Array  # with the group's most typical row
    typical: Array  # bool: the fit's choice of representative

    @property
    def rows(self) -> Rows:
        return self.snapshot.items.whole.rows

    @property
    def has_all_items(self) -> bool:
        return self.fit.items is self.snapshot.items

    @stage
    def settled(self) -> bool:
        """Whether the fit has seen every item and verdict, so that a new one would give the same groups."""
        return self.has_all_items and self.fit.verdicts == set(self.snapshot.holding)

    @stage
    def sizes(self) -> Array:
        """Of each group, at its earliest row. Other rows have 0."""
        return np.bincount(self.group, minlength=len(self.group))

    @stage
    def chosen(self) -> Array:
        """0, or how recently a person chose the row to be kept."""
        ids = ids_to_keep(self.snapshot)
        rows, chosen = shortlist.rows_with_ids(self.snapshot.items, ids), np.zeros(len(self.group), np.int64)
        chosen[[rows[id] for id in ids]] = np.arange(1, len(ids) + 1)
        return chosen

    @stage
    def kept(self) -> Array:
        """The row that is kept of this row's group."""
        return best_of_each(self.group, np.where(self.chosen > 0, 1 + self.chosen, self.typical))

    @stage
    def kept_rows(self) -> int:
        """The size of the cleaned catalogue."""
        keeper = self.fit.found.keeper
        if not self.has_all_items:
            keeper = replace(keeper, catalogue=self.snapshot.catalogue)
        return int(keeper.kept(self.kept).sum())

    @stage
    def certainty(self) -> Array:
        """Of each group, at its earliest row: its lowest score, or 2 if verdicts tie all its rows."""
        lowest = np.full(len(self.group), 2, np.float32)
        loose = np.flatnonzero(np.isin(self.group, self.group[self.tie != self.group]))
        np.minimum.at(lowest, self.group[loose], self.scores[loose])
        return lowest

    @stage
    def version(self) -> str:
        """Changes whenever a group or a row to keep does."""
        return xxh3_64_hexdigest(np.stack([self.group, self.kept, self.tie]).tobytes())

    def row_of(self, id: str) -> int:
        self.snapshot.items.title(id)  # refuses an unknown id
        return shortlist.rows_with_ids(self.snapshot.items, [id])[id]

    def in_order(self, groups: Array, order: Order) -> Array:
        """Sort groups that come oldest first. Rows without a duplicate are last."""
        if order == "doubt":
            key = self.certainty[groups]
        elif order == "size":
            key = -self.sizes[groups]
        else:
            key = groups
        return groups[np.lexsort((key, self.sizes[groups] < 2))]

    def members(self, groups: Array, first: Array | None = None) -> list[Array]:
        """Each group's rows: the kept one, those that are marked `first`, then the least certain."""
        rows = np.flatnonzero(np.isin(self.group, groups))
        later = np.zeros(len(rows), bool) if first is None else ~first[rows]
        rows = rows[np.lexsort((self.scores[rows], later, self.kept[rows] != rows, self.group[rows]))]
        starts = self.group[rows].searchsorted(groups)
        return [rows[start : start + size] for start, size in zip(starts, self.sizes[groups], strict=True)]


def best_of_each(labels: Array, merits: Array) -> Array:
    """For each row, the row of its label that has the highest merit. The earliest wins a draw."""
    order = np.argsort(-merits.astype(np.int64), kind="stable")
    best = np.empty(labels.max(initial=0) + 1, np.int64)
    firsts = order[first_of_each(labels[order])]
    best[labels[firsts]] = firsts
    return best[labels]
