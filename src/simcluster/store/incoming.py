"""Reading a table of rows to add, under the index's own column names. No guess may overwrite an item."""

import logging
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from simcluster.errors import InputError
from simcluster.options import NO_COLUMN
from simcluster.store.edits import Incoming
from simcluster.store.items import Items
from simcluster.tables import columns, headers, ids, names
from simcluster.tables.families import ALIKE, Children, likeness
from simcluster.tables.read import name_of, read_table
from simcluster.tables.rows import Rows

log = logging.getLogger("simcluster")

_COMPARED_ROWS = 1_000
_MANY_UPDATES = 10  # fewer items may well get wholly new titles at once


class _Update(NamedTuple):
    id: str
    old: str
    new: str | None  # None: the table has no titles

    def __str__(self) -> str:
        change = "" if self.new is None else f" to {self.new[:60]!r}"
        return f"change the item {self.id!r} ({self.old[:60]!r}){change}"


def read_incoming(
    source: Any,
    items: Items,
    text: str | Sequence[str] | None,
    id: str | None,
    encoding: str | None,
    delimiter: str | None,
    sheet: str | None = None,
) -> list[Incoming]:
    if isinstance(source, Mapping) and any(isinstance(cell, str) for cell in source.values()):
        source = [source]
    name, ours = name_of(source), items.base.rows
    table = read_table(source, encoding=encoding, delimiter=delimiter, sheet=sheet, expected=items.columns)
    has_header = table.column_names != names.distinct([""] * len(items.columns))
    table = _rename(table, items) if has_header else table.rename_columns(items.columns)
    asked = names.as_list(text)
    if asked == [NO_COLUMN] and NO_COLUMN not in table.column_names:
        text_columns = []
    else:
        text_columns = [names.resolve(column, table.column_names) for column in asked]
        text_columns = text_columns or _find_text(table, items, name)

    titles: Sequence[str | None] = [None] * table.num_rows
    children = Children(np.arange(table.num_rows), np.zeros(table.num_rows, bool))
    id_column = names.resolve(id, table.column_names) if id and id != NO_COLUMN else None
    if not id and ours.id_column in table.column_names:
        id_column = ours.id_column
    if text_columns:
        rows = Rows.of(table, text_columns, id_column)
        titles, children = rows.titles.to_list(), ids.children_of(rows)
    if not (id or id_column) and ours.id_column:
        id_column = _find_id(table, text_columns, children, items, name)

    row_ids: Sequence[str | None] = [None] * table.num_rows
    if id_column:
        row_ids = given = ids.checked_ids(table, id_column, children, name).to_list()
        updates = _updates(given, titles, items)
        if not id:
            _check_ids(updates, table[id_column], id_column, has_header and id_column == ours.id_column, name)
        if text_columns and not asked:
            _check_titles(
                updates, text_columns[0], tuple(text_columns) == ours.text_columns, has_header, name
            )
    log.info(
        "Reading %s: %s, %s.",
        name,
        f"titles from {names.listed(text_columns)}" if text_columns else "no titles",
        f"ids from {id_column!r}" if id_column else "fresh ids",
    )

    if tuple(text_columns) == ours.text_columns:
        titles = [None] * table.num_rows
    # Columns that only stand in for the index's own are not kept twice.
    cells = {
        column: table[column].to_pylist()
        for column in table.column_names
        if column in items.columns or column not in (id_column, *text_columns)
        if text_columns or not asked or column not in ours.text_columns
    }
    return [
        Incoming(id, title, {column: values[row] for column, values in cells.items()})
        for row, (id, title) in enumerate(zip(row_ids, titles, strict=True))
    ]


def _rename(table: pa.Table, items: Items) -> pa.Table:
    """Give the index's name to each column that differs only in case or spacing."""
    ours = {names.key(column): column for column in items.columns if column not in table.column_names}
    return table.rename_columns([ours.pop(names.key(column), column) for column in table.column_names])


def _find_text(table: pa.Table, items: Items, name: str) -> list[str]:
    """The columns of titles, if any."""
    ours = items.base.rows.text_columns
    if any(column in table.column_names for column in ours):
        return list(ours) if set(ours) <= set(table.column_names) else []
    unknown = [column for column in table.column_names if column not in items.columns]
    if len(unknown) < table.num_columns and not any(map(columns.promises_titles, unknown)):
        return []
    return [columns.find_text(table.select(unknown), None, name)]


def _find_id(
    table: pa.Table, text_columns: list[str], children: Children, items: Items, name: str
) -> str | None:
    unknown = [column for column in table.column_names if column not in (*items.columns, *text_columns)]
    found = ids.find_id(table, [*items.columns, *text_columns], children)
    if unknown and not found:
        raise InputError(
            f"The index takes its ids from {items.base.rows.id_column!r}, which {name} lacks. Name one of "
            f"its columns ({names.listed(table.column_names)}) with --id, or get fresh ids with --id none."
        )
    return found


def _updates(given: list[str], titles: Sequence[str | None], items: Items) -> list[_Update]:
    """The rows whose ids the index has already. A row with no old or new title is left out."""
    rows = zip(given, items.titles(given), titles, strict=True)
    return [_Update(id, old, new) for id, old, new in rows if old is not None and (old or new != "")]


def _check_ids(updates: list[_Update], cells: pa.ChunkedArray, column: str, is_ours: bool, name: str) -> None:
    """Refuse ids that seem to be the index's only by chance, as the numbers of two files' rows are."""
    if is_ours:
        if not (updates and updates[0].new is not None and ids.are_small_numbers(cells)):
            return
        is_plain = headers.plain_id_rank(column) is not None
        if is_plain and (len(updates) < _MANY_UPDATES or not ids.is_counter(cells)):
            return
    updates = updates[:: len(updates) // _COMPARED_ROWS + 1]
    unlike = [each for each in updates if each.new is None or likeness(each.old, each.new) < ALIKE]
    if 2 * len(unlike) > len(updates):
        raise InputError(
            f"The column {column!r} of {name} may not hold the index's ids: it would {unlike[0]}. "
            "To update such items, name the column with --id. To add every row as a new item, use --id none."
        )


def _check_titles(updates: list[_Update], column: str, is_ours: bool, has_header: bool, name: str) -> None:
    """Refuse to replace most titles by blanks, or from a column that may hold suppliers or categories."""
    changed = [each for each in updates if names.key(each.new or "") != names.key(each.old)]
    old, new = {each.old for each in changed}, {each.new for each in changed}
    if has_header and columns.claim_of(column) == columns.Claim.TITLE:
        is_doubtful = len(old) > 1 and new == {""}
    else:
        is_doubtful = not (has_header and is_ours) or len(old) > 3 * len(new)
    if is_doubtful and 2 * len(changed) > len(updates):
        raise InputError(
            f"The column {column!r} of {name} may not hold titles: it would {changed[0]}. "
            "If it does, name it with --text. To leave the titles as they are, use --text none."
        )
