"""Finding the table in a grid of cells: its header, and the rows and columns that hold nothing."""

import logging
import re
from collections.abc import Collection, Sequence
from statistics import median_low
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from simcluster.tables import arrow, headers, names
from simcluster.tables.columns import Claim, claim_of
from simcluster.tables.roles.headers import is_unit
from simcluster.tables.wording import counted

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
    given = set(map(names.key, expected))
    known = [
        [cell for cell in row if names.key(cell) in given or headers.is_known(cell)]
        for row in rows[:_MAX_ROWS_ABOVE]
    ]

    def is_header(at: int) -> bool:
        # Known words may well be values, such as the category "Store".
        is_telling = any(names.key(cell) in given or _names_text_or_id(cell) for cell in known[at])
        above = max(filled[:at], default=0)
        # A row of data is one cell fuller than its header if pandas wrote its index there.
        if is_telling and filled[at] > above + bool(above):
            return True
        return len(known[at]) > (filled[at] <= above) and not _is_like(rows[at], rows[at + 1 :])

    if found := list(filter(is_header, range(len(known)))):
        top = max(found, key=lambda at: (len(known[at]), filled[at]))
        # A marketplace's template has a row of labels, and below it a row of field names.
        if top + 1 in found and _names_title_and_id(known[top + 1]):
            top += 1
        return Layout(top, True, len(known[top]))
    usual = median_low(count for count in filled if count)
    top = next(at for at, count in enumerate(filled) if count >= min(usual, max(2, usual // 2 + 1)))
    if usual == 1:  # a header that is taken for a title does less harm than a title that is lost
        return Layout(top, bool(re.fullmatch(r"[a-z]+(?:_[a-z]+)+", "".join(rows[top]).lower())), 0)
    return Layout(top, not _is_like(rows[top], rows[top + 1 :]), 0)


def _names_text_or_id(cell: str) -> bool:
    return headers.names_text(cell) or headers.plain_id_rank(cell) is not None


def _names_title_and_id(cells: list[str]) -> bool:
    return any(claim_of(cell) <= Claim.NAME for cell in cells) and bool(headers.id_columns(cells))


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


def is_totals(row: Sequence[str]) -> bool:
    return bool(_TOTALS.fullmatch("\t".join(cell.strip() for cell in row)))


def _is_units(row: Sequence[str]) -> bool:
    """The first cell must be empty, so that a product called "L" stays."""
    first, *others = (cell.strip(" -") for cell in row)
    return not first and any(others) and all(map(is_unit, filter(None, others)))


def assemble(rows: Grid, layout: Layout, columns: Sequence[Any], name: str) -> pa.Table:
    """Name the body's columns from the first `rows`, and leave out empty rows and empty unnamed columns."""
    if above := sum(any(cell.strip() for cell in row) for row in rows[: layout.top]):
        log.info("Skipped %s above the table in %s.", counted(above, "row"), name)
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
    if layout.has_header and table.num_rows > 1 and _is_units([cells[0].as_py() for cells in table.columns]):
        log.info("Skipped the row of units below the header in %s.", name)
        table = table.slice(1)
    if table.num_rows > 1 and is_totals([cells[-1].as_py() for cells in table.columns]):
        log.info("Skipped the row of totals below the table in %s.", name)
        return table.slice(0, table.num_rows - 1)
    return table
