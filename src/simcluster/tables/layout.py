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
# With an empty cell after the word, so that a product called "Total" stays.
_TOTALS = re.compile(r"(?i)(?:grand )?totals?:?\t(?=\t.*\d)[\t\d.,$€£ -]*")


class Layout(NamedTuple):
    top: int  # the rows above this one are a title or remarks
    has_header: bool
    known_names: int  # how many of the header's cells are well-known column names

    @property
    def body(self) -> int:
        return self.top + self.has_header


def find_layout(rows: Grid, expected: Collection[str]) -> Layout:
    """Judge by the first rows. `expected` are column names that the user gave."""
    filled = [0 if _is_remark(row) else sum(bool(cell.strip()) for cell in row) for row in rows]
    if not any(filled):
        return Layout(0, False, 0)
    telling = {*names.TEXT, *names.IDS, *map(names.key, expected)}
    known = telling | names.KNOWN
    keys = [list(map(names.key, row)) for row in rows[:_MAX_ROWS_ABOVE]]
    hits = [sum(key in known for key in row) for row in keys]

    def is_header(at: int) -> bool:
        if hits[at] != 1:
            return hits[at] > 1
        # One known word may well be a value, such as the category "Store".
        is_fullest_yet = filled[at] > max(filled[:at], default=0)
        return is_fullest_yet and (bool(telling & set(keys[at])) or not _is_like(rows[at], rows[at + 1 :]))

    if headers := list(filter(is_header, range(len(hits)))):
        top = max(headers, key=lambda at: (hits[at], filled[at]))
        return Layout(top, True, hits[top])
    usual = median_low(count for count in filled if count)
    top = next(at for at, count in enumerate(filled) if count >= min(usual, max(2, usual // 2 + 1)))
    if usual == 1:  # a header that is taken for a title does less harm than a title that is lost
        return Layout(top, bool(re.fullmatch(r"[a-z]+(?:_[a-z]+)+", "".join(rows[top]).lower())), 0)
    return Layout(top, not _is_like(rows[top], rows[top + 1 :]), 0)


def _is_remark(row: Sequence[str]) -> bool:
    return bool(row) and row[0].startswith(("# ", "//")) and not any(row[1:])


def _shape(cell: str) -> str:
    return re.sub(r"\d+", "9", cell.strip())


def _is_like(first: Sequence[str], rest: Grid) -> bool:
    """Whether a row is data like the rest: a cell recurs below, or is a number or code among its like."""
    for at, cell in enumerate(first):
        below = [row[at] for row in rest if at < len(row)]
        if cell.strip() and cell in below:
            return True
        if "9" in _shape(cell) and 2 * list(map(_shape, below)).count(_shape(cell)) >= len(below):
            return True
    return False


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
    if kept and empty.any():
        table = table.filter(arrow.to_arrow(~empty))
    if table.num_rows > 1 and _TOTALS.fullmatch(
        "\t".join(cells[-1].as_py().strip() for cells in table.columns)
    ):
        log.info("Skipped the row of totals below the table in %s.", name)
        return table.slice(0, table.num_rows - 1)
    return table
