"""Choosing the row that stands for each group."""

import numpy as np

from simcluster.arrays import Array, owners
from simcluster.catalogue import Catalogue
from simcluster.matching.graph import first_of_each
from simcluster.tables.ordering import values_of_cells
from simcluster.tables.rows import Rows
from simcluster.vectors.starter import is_english


def preferences(rows: Rows, prefer: str) -> Array:
    """Each row's rank under "COLUMN", "COLUMN:max" or "COLUMN:min". Lower is better, and blanks are last."""
    column, colon, end = prefer.rpartition(":")
    if not colon or end not in ("min", "max"):
        column, end = prefer, "max"
    cells = [cell.strip() for cell in rows.column(column)]
    values = values_of_cells(set(cells), column)
    sign = 1 if end == "min" else -1
    return np.array([sign * values[cell] if cell in values else np.inf for cell in cells])


def choose_representatives(
    catalogue: Catalogue, groups: Array, centrality: Array, preferred: Array | None
) -> Array:
    """For each row, its group's representative: the preferred row, then the most typical, the best spelt,
    the most repeated, one in ordinary case, and the earliest.
    """
    representatives = np.arange(len(groups))
    rows = (np.bincount(groups)[groups] > 1).nonzero()[0]
    titles, of_row = np.unique(catalogue.distinct.of_row[rows], return_inverse=True)
    texts = catalogue.rows.titles.take(catalogue.distinct.first_rows[titles])
    tokens = catalogue.tokens_as_written(titles)
    unknown = ~is_english(tokens.words) & np.array(
        [word.isalpha() and len(word) > 3 for word in tokens.words], bool
    )
    misspelt = np.bincount(owners(tokens.offsets), unknown[tokens.ids], len(titles))
    untidy = np.array(
        [text.isupper() + text.islower() + (text != " ".join(text.split())) for text in texts], int
    )
    keys = [
        untidy[of_row],
        -catalogue.distinct.counts[titles][of_row],
        misspelt[of_row],
        -centrality[rows].round(1),
    ]
    ranked = rows[np.lexsort(keys if preferred is None else [*keys, preferred[rows]])]
    best = ranked[first_of_each(groups[ranked])]
    representatives[groups[best]] = best
    return representatives[groups]
