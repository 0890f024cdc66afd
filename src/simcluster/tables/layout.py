"""Finding the table in a grid of cells: its header, and the rows and columns that hold nothing."""

import logging
import re
from collections.abc import Collection, Sequence
from statistics import median_low
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from simcluster.tables import arrow, names

log = logging.getLogger("simcluster")

Grid = Sequence[Sequence[str]]

SAMPLE_ROWS = 200
_MAX_ROWS_ABOVE = 20


class Layout(NamedTuple):
    top: int  # the rows above this one are a title or remarks
    has_header: bool
    known_names: int  # how many of the header's cells are well-known column names

    @property
    def body(self) -> int:
        return self.top + self.has_header


def find_layout(rows: Grid, expected: Collection[str]) -> Layout:
    """Judge by the first rows. `expected` are column names that the user gave."""
    known = names.KNOWN | set(map(names.key, expected))
    filled = [0 if _is_remark(row) else sum(bool(cell.strip()) for cell in row) for row in rows]
    if not any(filled):
        return Layout(0, False, 0)
    hits = [sum(names.key(cell) in known for cell in row) for row in rows[:_MAX_ROWS_ABOVE]]
    headers = [
        at
        for at, count in enumerate(hits)
        # Below a row that is just as full, one known word is more likely a value than a name.
        if filled[at] and count > (max(filled[:at], default=0) >= filled[at])
    ]
    if headers:
        top = max(headers, key=lambda at: (hits[at], filled[at]))
        return Layout(top, True, hits[top])
    usual = median_low(count for count in filled if count)
    top = next(at for at, count in enumerate(filled) if count >= min(usual, max(2, usual // 2 + 1)))
    return Layout(top, not _looks_like_data(rows[top], rows[top + 1 :]), 0)


def _is_remark(row: Sequence[str]) -> bool:
    return bool(row) and row[0].startswith(("# ", "//")) and not any(row[1:])


def _shape(cell: str) -> str:
    return re.sub(r"\d+", "9", cell.strip())


def _looks_like_data(first: Sequence[str], rest: Grid) -> bool:
    for at, cell in enumerate(first):
        below = [row[at] for row in rest if at < len(row)]
        if cell.strip() and cell in below:
            return True
        if "9" in _shape(cell) and 2 * list(map(_shape, below)).count(_shape(cell)) > len(below):
            return True
    return len(first) == 1 and " " in first[0].strip()


def assemble(rows: Grid, layout: Layout, columns: Sequence[Any], name: str) -> pa.Table:
    """Name the body's columns from the first `rows`, and leave out empty rows and empty unnamed columns."""
    if above := sum(any(cell.strip() for cell in row) for row in rows[: layout.top]):
        log.info("Skipped %d row%s above the table in %s.", above, "s" * (above > 1), name)
    header = [*(rows[layout.top] if layout.has_header else ()), *[""] * len(columns)]
    columns = [arrow.to_arrow(column) for column in columns]
    blank = [arrow.is_blank(column) for column in columns]
    kept = [at for at in range(len(columns)) if header[at].strip() or not blank[at].all()]
    if not layout.has_header and len(kept) == 1:
        header[kept[0]] = "title"
    elif not layout.has_header and kept:
        log.info("%s has no header row, so its columns are column_1 to column_%d.", name, len(kept))
    table = arrow.table_of(names.distinct([header[at] for at in kept]), (columns[at] for at in kept))
    empty = np.logical_and.reduce(blank)
    return table.filter(arrow.to_arrow(~empty)) if kept and empty.any() else table
