"""Reading a table of rows to add, under the index's own column names."""

import logging
from collections.abc import Mapping, Sequence
from typing import Any

import pyarrow as pa

from simcluster.errors import InputError
from simcluster.store.edits import Incoming
from simcluster.store.items import Items
from simcluster.tables import columns, names
from simcluster.tables.read import ROW_NUMBERS, name_of, read_table
from simcluster.tables.rows import Rows

log = logging.getLogger("simcluster")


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
    table = _rename(table, items)
    asked = [text] if isinstance(text, str) else text or ()
    text_columns = [names.resolve(column, table.column_names) for column in asked]
    text_columns = text_columns or _find_text(table, items, name)
    if id == ROW_NUMBERS:
        id_column = None
    else:
        id_column = (
            names.resolve(id, table.column_names) if id else _find_id(table, text_columns, items, name)
        )
    if id_column:
        columns.check_ids(table, id_column, name)
    ids = table[id_column].to_pylist() if id_column else [None] * table.num_rows
    log.info(
        "Reading %s: %s, %s.",
        name,
        f"titles from {names.listed(text_columns)}" if text_columns else "no titles",
        f"ids from {id_column!r}" if id_column else "fresh ids",
    )

    cells = {column: table[column].to_pylist() for column in table.column_names}
    titles: Sequence[str | None] = [None] * table.num_rows
    if text_columns and tuple(text_columns) != ours.text_columns:
        titles = Rows.of(table, text_columns, id_column).titles.to_list()
    # Columns that only stand in for the index's own are not kept twice.
    kept = [column for column in cells if column in items.columns or column not in (id_column, *text_columns)]
    return [
        Incoming(id, title, {column: cells[column][row] for column in kept})
        for row, (id, title) in enumerate(zip(ids, titles, strict=True))
    ]


def _rename(table: pa.Table, items: Items) -> pa.Table:
    """Give the index's name to each column that differs only in case or spacing, or has no header."""
    if table.column_names == names.distinct([""] * len(items.columns)):
        return table.rename_columns(items.columns)
    ours = {names.key(column): column for column in items.columns if column not in table.column_names}
    return table.rename_columns([ours.pop(names.key(column), column) for column in table.column_names])


def _find_text(table: pa.Table, items: Items, name: str) -> list[str]:
    """The columns of titles, if any. A wrong guess would overwrite titles, so it guesses little."""
    ours = items.base.rows.text_columns
    if any(column in table.column_names for column in ours):
        return list(ours) if set(ours) <= set(table.column_names) else []
    unknown = [column for column in table.column_names if column not in items.columns]
    if len(unknown) == table.num_columns:
        return [columns.find_text(table, None, name)]
    return [column for column in unknown if names.key(column) in ("title", "name", "text", "productname")][:1]


def _find_id(table: pa.Table, text_columns: list[str], items: Items, name: str) -> str | None:
    ours = items.base.rows.id_column
    if ours is None or ours in table.column_names:
        return ours
    unknown = [column for column in table.column_names if column not in (*items.columns, *text_columns)]
    found = columns.find_id(table.select(unknown), ()) if unknown else None
    if unknown and not found:
        raise InputError(
            f"The index takes its ids from {ours!r}, which {name} lacks. Name one of its columns "
            f"({names.listed(table.column_names)}) with --id, or ask for fresh ids with --id none."
        )
    return found
