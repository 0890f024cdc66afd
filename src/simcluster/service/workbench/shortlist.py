"""Comparing a few rows with the part of the index that is near them, so that nothing has to be refitted."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from simcluster.arrays import Array
from simcluster.catalogue import Catalogue
from simcluster.index import Index
from simcluster.matching.evidence.columns import roles_within
from simcluster.store.items import Items
from simcluster.tables.rows import Rows


def rows_with_ids(items: Items, ids: Sequence[str]) -> dict[str, int]:
    """The row of each id that is known, among the present rows."""
    return items.whole.id_lookup.find(items.whole.rows.ids, ids)


def rows_near(index: Index, items: Items, titles: list[str], count: int, *, offers: bool) -> Array:
    """The rows of the `count` best hits of each title, the best of the first title first."""
    ids = list(dict.fromkeys(hit.id for hit in index.query(titles, k=count, offers=offers)))
    rows = rows_with_ids(items, ids)
    return np.array([rows[id] for id in ids if id in rows], np.int64)


def rows_sharing_codes(items: Items, rows: Rows) -> Array:
    """The present rows that have the barcode or the part number of one of these."""
    asked = items.whole.columns.ask(rows)
    return asked.partners()[1] if asked else np.empty(0, np.int64)


def with_families(items: Items, chosen: Array) -> Array:
    """These rows in order, with the other rows that describe their products, such as untitled variants."""
    heads = items.whole.columns.heads
    return np.flatnonzero(np.isin(heads, heads[chosen]))


def read_like(items: Items, rows: Rows) -> Catalogue:
    """A catalogue that reads its rows with the index's word vectors and word counts."""
    base = items.base
    settings = replace(base.settings, roles=roles_within(base.settings.roles, rows))
    return Catalogue(rows, settings, base.pretrained, base.fitted)
