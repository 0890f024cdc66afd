"""Choosing the row that stands for each group."""

import re

import numpy as np

from simcluster.arrays import Array, owners
from simcluster.catalogue import Catalogue
from simcluster.errors import InputError
from simcluster.matching.graph import first_of_each
from simcluster.tables.rows import Rows
from simcluster.text.tokens import tokenize
from simcluster.vectors.starter import is_english

_NUMBER = re.compile(r"[^\d-]{0,4}?(-?)[^\d-]{0,4}(\d[\d.,' \xa0]*|[.,]\d+)([eE][+-]?\d+)?[^\d]{0,5}")
_BESIDE_UNIT = re.compile(r"(?<=\d)e[+-]?\d+|[\d.,'\s+-]")
_DECIMAL_COMMA = re.compile(r",(\d{1,2}|\d{4,})(\D*|[eE][+-]?\d+)$")
_ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d")
_MISSING = {"", "na", "n/a", "nan", "null", "none", "-"}


def preferences(rows: Rows, prefer: str) -> Array:
    """Each row's rank under "COLUMN", "COLUMN:max" or "COLUMN:min". Lower is better, and blanks are last."""
    column, colon, end = prefer.rpartition(":")
    if not colon or end not in ("min", "max"):
        column, end = prefer, "max"
    cells = [cell.strip() for cell in rows.column(column)]
    stated = sorted(cell for cell in set(cells) if cell.casefold() not in _MISSING)
    if all(map(_ISO_DATE.match, stated)):
        values = {cell: float(rank) for rank, cell in enumerate(stated)}
    else:
        point = "," if any(map(_DECIMAL_COMMA.search, stated)) else "."
        values = {cell: _number(cell, point, column) for cell in stated}
        if len(units := sorted({_BESIDE_UNIT.sub("", cell.casefold()) for cell in stated} - {""})) > 1:
            raise InputError(
                f"--prefer cannot compare {units[0]!r} with {units[1]!r} in the column {column!r}. "
                "Give its values one unit or currency."
            )
    sign = 1 if end == "min" else -1
    return np.array([sign * values[cell] if cell in values else np.inf for cell in cells])


def _number(cell: str, point: str, column: str) -> float:
    if found := _NUMBER.fullmatch(cell):
        whole, *fraction = re.split(re.escape(point), found[2].strip())
        first, *thousands = re.split(r"\D", whole)
        if (
            all(len(part) == 3 for part in thousands)
            and len(fraction) <= 1
            and all(map(str.isdecimal, fraction))
        ):
            return float(f"{found[1]}0{first}{''.join(thousands)}.{''.join(fraction)}{found[3] or ''}")
    raise InputError(
        f"--prefer needs numbers that share one decimal mark, or dates such as 2024-12-31, "
        f"but the column {column!r} holds {cell!r}."
    )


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
    tokens = tokenize(texts)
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
