"""Bringing an earlier fit up to date: later changes are applied to the groups that they touch."""

import numpy as np

from simcluster.arrays import Array, places_in_runs
from simcluster.index import Index
from simcluster.jobs.dedupe import dedupe
from simcluster.service.workbench import shortlist
from simcluster.service.workbench.choices import Way
from simcluster.service.workbench.fits import Fit, rows_before
from simcluster.service.workbench.groups import Groups, best_of_each
from simcluster.store.snapshot import Snapshot
from simcluster.tables.rows import Rows
from simcluster.tables.ties import Tie, Ties

_MOST_PLACED = 100  # changed rows; more than that get a whole dedupe
_HITS = 10  # of a changed row, whose groups it may join
_COMPARED_MEMBERS = 20  # of each such group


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
    group = best_of_each(labels, np.zeros(len(rows), int))
    scores[tie == tie[best_of_each(group, typical)]] = 1
    return Groups(snapshot, way, fit, was, verdicts, group, tie, scores, typical)


def _place(changed: Array, labels: Array, scores: Array, snapshot: Snapshot, way: Way, index: Index) -> None:
    """Give the changed rows labels and scores, by a dedupe of them and the groups that are near them."""
    items, rows = snapshot.items, snapshot.items.whole.rows
    hits = shortlist.rows_near(index, items, rows.titles.take(changed), _HITS, offers=way.offers)
    hits = np.append(hits, shortlist.rows_sharing_codes(items, rows.take(changed)))
    members = np.flatnonzero(np.isin(labels, labels[hits]))
    members = members[labels[members].argsort(kind="stable")]
    places = places_in_runs(labels[members])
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
    shops: dict[Tie[int], set[str]] = {}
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
    numbers: dict[Tie[int], int] = {}
    labels[touched] = (
        labels.max() + 1 + np.array([numbers.setdefault(ties.of(row), len(numbers)) for row in listed])
    )
