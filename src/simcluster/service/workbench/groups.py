"""The groups as they are now: an earlier fit, with later changes applied to the groups that they touch."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

import numpy as np
from xxhash import xxh3_64_hexdigest

from simcluster.arrays import Array
from simcluster.catalogue import stage
from simcluster.index import Index
from simcluster.jobs.dedupe import dedupe
from simcluster.matching.graph import first_of_each
from simcluster.service.workbench import shortlist
from simcluster.service.workbench.choices import Way, ids_to_keep
from simcluster.service.workbench.fits import Fit, rows_before
from simcluster.store.snapshot import Snapshot
from simcluster.store.ties import Ties
from simcluster.tables.rows import Rows

Order = Literal["oldest", "doubt", "size"]

_MOST_PLACED = 100  # changed rows; more than that get a whole dedupe
_HITS = 10  # of a changed row, whose groups it may join
_COMPARED_MEMBERS = 20  # of each such group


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
        return _best_rows(self.group, np.where(self.chosen > 0, 1 + self.chosen, self.typical))

    @property
    def kept_rows(self) -> int:
        """The size of the cleaned catalogue. An untitled variant stays or goes with its product."""
        heads = self.snapshot.catalogue.columns.heads
        return int((self.kept[heads] == heads).sum())

    @stage
    def certainty(self) -> Array:
        """Of each group, at its earliest row: its lowest score, or 2 if verdicts tie all its rows."""
        lowest = np.full(len(self.group), 2, np.float32)
        loose = np.flatnonzero(self.tie != self.group)
        loose = np.flatnonzero(np.isin(self.group, self.group[loose]))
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
        key = (
            groups
            if order == "oldest"
            else self.certainty[groups]
            if order == "doubt"
            else -self.sizes[groups]
        )
        return groups[np.lexsort((key, self.sizes[groups] < 2))]

    def members(self, groups: Array, first: Array | None = None) -> list[Array]:
        """Each group's rows: the kept one, those that are marked `first`, then the least certain."""
        rows = np.flatnonzero(np.isin(self.group, groups))
        later = np.zeros(len(rows), bool) if first is None else ~first[rows]
        rows = rows[np.lexsort((self.scores[rows], later, self.kept[rows] != rows, self.group[rows]))]
        starts = self.group[rows].searchsorted(groups)
        return [rows[start : start + size] for start, size in zip(starts, self.sizes[groups], strict=True)]


def regroup(fit: Fit, snapshot: Snapshot, way: Way, index: Index) -> Groups | None:
    """The present groups, or None if the fit is too far behind to tell."""
    items, found, holding = snapshot.items, fit.found, snapshot.holding
    rows = items.whole.rows
    if items.base.settings != fit.items.base.settings or rows.text_columns != found.rows.text_columns:
        return None
    was = rows_before(found.rows, rows)
    changed = np.flatnonzero(was < 0)
    gone = len(found.rows) - (len(rows) - len(changed))
    if max(len(changed), gone) > _MOST_PLACED or len(changed) == len(rows) > 0:
        return None
    # Only scores can tell what a group would be without a verdict that shaped it.
    withdrawn = fit.verdicts.difference(holding)
    row_of = shortlist.rows_with_ids(items, list({id for each in (*holding, *withdrawn) for id in each[:2]}))
    if any(all(id in row_of and was[row_of[id]] >= 0 for id in each[:2]) for each in withdrawn):
        return None

    labels, scores, typical = found.group[was], found.score[was], found.is_representative[was]
    labels[changed], scores[changed], typical[changed] = len(found.rows) + changed, 1, False
    if len(changed):
        _place(changed, labels, scores, snapshot, way, index)
    verdicts = [(row_of[left], row_of[right], same) for left, right, same in holding]
    heads = items.whole.columns.heads  # an untitled variant goes with its product, whatever a verdict says
    verdicts = [each for each in verdicts if heads[each[0]] == each[0] and heads[each[1]] == each[1]]
    ties, tie = Ties(verdicts), np.arange(len(rows))
    for each in set(ties.named.values()):
        tie[list(each.members)] = min(each.members)
    if broken := [each[:2] for each in verdicts if (labels[each[0]] == labels[each[1]]) != each[2]]:
        touched = np.flatnonzero(np.isin(labels, labels[np.array(broken)]))
        _obey(ties, touched[np.lexsort((-scores[touched], ~typical[touched]))], labels, rows, way)
    group = _best_rows(labels, np.zeros(len(rows), int))
    scores[tie == tie[_best_rows(group, typical)]] = 1
    return Groups(snapshot, way, fit, was, verdicts, group, tie, scores, typical)


def _best_rows(labels: Array, merits: Array) -> Array:
    """For each row, the row of its label that has the highest merit. The earliest wins a draw."""
    order = np.argsort(-merits.astype(np.int64), kind="stable")
    best = np.empty(labels.max(initial=0) + 1, np.int64)
    firsts = order[first_of_each(labels[order])]
    best[labels[firsts]] = firsts
    return best[labels]


def _place(changed: Array, labels: Array, scores: Array, snapshot: Snapshot, way: Way, index: Index) -> None:
    """Give the changed rows labels and scores, by a dedupe of them and the groups that are near them."""
    items, rows = snapshot.items, snapshot.items.whole.rows
    hits = shortlist.rows_near(index, items, rows.titles.take(changed), _HITS, offers=way.offers)
    hits = np.append(hits, shortlist.rows_sharing_codes(items, rows.take(changed)))
    members = np.flatnonzero(np.isin(labels, labels[hits]))
    members = members[labels[members].argsort(kind="stable")]
    places = np.arange(len(members)) - labels[members].searchsorted(labels[members])
    near = shortlist.with_families(
        items, np.concatenate([changed, hits, members[places < _COMPARED_MEMBERS]])
    )
    local = dedupe(shortlist.read_like(items, rows.take(near)), offers=way.offers, source=way.source)

    is_changed = np.isin(near, changed)
    for leader in np.unique(local.group[is_changed & (local.group_size > 1)]):
        inside = local.group == leader
        placed, others = near[inside & is_changed], near[inside & ~is_changed]
        choices, votes = np.unique(labels[others if len(others) else placed], return_counts=True)
        label = choices[votes.argmax()]
        if len(others) and _shops(rows, placed, way) & _shops(rows, np.flatnonzero(labels == label), way):
            continue
        labels[placed], scores[placed] = label, local.score[inside & is_changed]


def _shops(rows: Rows, chosen: Array, way: Way) -> set[str]:
    return set(_shop_of(rows, chosen, way)) - {""}


def _shop_of(rows: Rows, chosen: Array, way: Way) -> list[str]:
    if way.source is None:
        return [""] * len(chosen)
    return [cell.strip().casefold() for cell in rows.take(chosen).column(way.source)]


def _obey(ties: Ties[int], touched: Array, labels: Array, rows: Rows, way: Way) -> None:
    """Relabel some whole groups, whose rows come most typical first, so that the verdicts hold.

    A row stays with its title's other rows, or else with its old group, as far as verdicts and shops allow.
    """
    listed = touched.tolist()
    title_of = dict(zip(listed, rows.titles.take(touched), strict=True))
    shops: dict[object, set[str]] = {}
    judged = set(ties.named)
    for row, shop in zip(listed, _shop_of(rows, touched, way), strict=True):
        shops.setdefault(ties.of(row), set()).update({shop} - {""})

    def join(row: int, other: int) -> bool:
        one, two = ties.of(row), ties.of(other)
        if one is two:
            return True
        if shops[one] & shops[two] or not ties.add(row, other, True):
            return False
        shops[ties.of(row)] = shops[one] | shops[two]
        return True

    heads: dict[int, list[int]] = {}  # the first row of each part of an old group
    twins = {(labels[row], title_of[row]): row for row in reversed(listed) if row in judged}
    for row in listed:
        join(row, twins.get((labels[row], title_of[row]), row))
    for row in listed:
        parts = heads.setdefault(labels[row], [])
        if not any(join(row, head) for head in parts):
            parts.append(row)
    numbers: dict[object, int] = {}
    labels[touched] = (
        labels.max() + 1 + np.array([numbers.setdefault(ties.of(row), len(numbers)) for row in listed])
    )
