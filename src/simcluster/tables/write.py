"""Writing columns as a file. A few rows of CSV need neither Arrow nor pandas."""

import codecs
import io
import json
import os
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any

import numpy as np

from simcluster import parallel, progress
from simcluster.arrays import Strings
from simcluster.errors import InputError
from simcluster.tables import formulas, names
from simcluster.tables.destinations import atomic, check_destination
from simcluster.tables.style import PLAIN, Style

if TYPE_CHECKING:
    import pyarrow as pa

# Each column is a list of strings, `Strings`, a NumPy array or an Arrow array.
Columns = dict[str, Any]

PREFIX = "simcluster_"
_DECIMALS = 6  # float32 scores hold no more
_FEW_ROWS = 1000  # writing so few takes less time than importing Arrow
_BLOCK_ROWS = 100_000
_XLSX_ROWS, _XLSX_COLUMNS, _XLSX_CHARACTERS = 1_048_575, 16_384, 32_767


def beside(table: "pa.Table", ours: Columns) -> Columns:
    """The user's columns, then ours, which get a prefix where the user has the name already."""
    columns = dict(zip(table.column_names, table.columns, strict=True))
    for name, values in ours.items():
        columns[names.unused(name, PREFIX, columns)] = values
    return columns


def row_count(columns: Columns) -> int:
    first = next(iter(columns.values()), ())
    return first.size if isinstance(first, Strings) else len(first)


def values_of(column: Any, start: int, stop: int) -> list[Any]:
    """Some of a column's cells as Python values. Floats are rounded, and NaN is None."""
    if isinstance(column, Strings):
        return column.take(np.arange(start, min(stop, column.size)))
    part = column[start:stop]
    if not isinstance(part, np.ndarray):
        return part.to_pylist() if hasattr(part, "to_pylist") else list(part)
    if part.dtype.kind == "f":
        rounded = (part.astype(float).round(_DECIMALS) + 0.0).astype(object)  # + 0.0 makes -0.0 plain
        rounded[~np.isfinite(part)] = None
        return rounded.tolist()
    return part.tolist()


def rows_of(columns: Columns, start: int, stop: int) -> Iterator[tuple[Any, ...]]:
    return zip(*(values_of(column, start, stop) for column in columns.values()), strict=True)


def records_of(columns: Columns, start: int = 0, stop: int | None = None) -> list[dict[str, Any]]:
    """Some rows, or all, each as its cells by name."""
    rows = rows_of(columns, start, row_count(columns) if stop is None else stop)
    return [dict(zip(columns, row, strict=True)) for row in rows]


def text_of(value: Any) -> str:
    return "" if value is None else str(value).lower() if isinstance(value, bool) else str(value)


def write_table(
    columns: Columns, path: str | os.PathLike[str], *, for_excel: bool = False, style: Style = PLAIN
) -> None:
    """Write the format that the suffix names. The file appears whole or not at all.

    `for_excel` starts CSV with a byte-order mark. Without one Excel garbles accents, and with one
    many programs misread the first column's name.
    """
    check_destination(Path(path), SUFFIXES)
    suffix = Path(path).suffix.lower()
    with atomic(path) as temporary, temporary.open("wb") as file:
        if suffix in _TYPED_WRITERS:
            _TYPED_WRITERS[suffix](columns, file)
        else:
            file.write(codecs.BOM_UTF8 * for_excel)
            write_csv(columns, file, style._replace(delimiter="\t") if suffix == ".tsv" else style)


def _blocks(columns: Columns) -> Iterator[tuple[int, int]]:
    blocks = parallel.blocks(row_count(columns), _BLOCK_ROWS)
    return progress.track(blocks, "Writing" if len(blocks) > 1 else "", len(blocks))


def write_csv(columns: Columns, file: IO[bytes], style: Style = PLAIN) -> None:
    """UTF-8, quoted only where needed. By default there is no cell that a spreadsheet would run."""
    delimiter = style.delimiter
    special = delimiter + '"\r\n'
    needs_quotes = re.compile(f"[{special}]").search

    def field(value: Any) -> str:
        cell = formulas.protect(text_of(value)) if style.guarded else text_of(value)
        return '"' + cell.replace('"', '""') + '"' if needs_quotes(cell) else cell

    file.write(f"{delimiter.join(map(field, columns))}\n".encode())
    if row_count(columns) <= _FEW_ROWS:
        lines = (f"{delimiter.join(map(field, row))}\n" for row in rows_of(columns, 0, _FEW_ROWS))
        file.write("".join(lines).encode())
        return
    from simcluster.tables import arrow

    whole = [each if isinstance(each, np.ndarray) else arrow.to_arrow(each) for each in columns.values()]

    def lines_of(start: int, stop: int) -> Strings:
        *others, last = (_csv_fields(column[start:stop], field, special) for column in whole)
        last = arrow.joined([last, arrow.scalar("")], "\n")
        return arrow.to_strings(arrow.joined([*others, last], delimiter))

    for block in parallel.map_blocks(lines_of, row_count(columns), _BLOCK_ROWS, "Writing"):
        file.write(block.data.data)


def _csv_fields(column: Any, field: Callable[[Any], str], special: str) -> "pa.Array":
    """`field` of each cell, called only for the cells that it may change."""
    from simcluster.tables import arrow

    if isinstance(column, np.ndarray) and column.dtype.kind == "f":
        values, positions = np.unique(column, return_inverse=True)
        return arrow.to_arrow(map(text_of, values_of(values, 0, len(values)))).take(arrow.to_arrow(positions))
    cells = arrow.to_arrow(column).cast(arrow.TEXT)
    strings = arrow.to_strings(cells)
    chosen = arrow.starts_with_any(strings, formulas.FIRST_CHARACTERS)
    for byte in special.encode():
        chosen[strings.offsets.searchsorted(np.flatnonzero(strings.data == byte), "right") - 1] = True
    return arrow.rewritten(cells, chosen, field)


def _write_jsonl(columns: Columns, file: IO[bytes]) -> None:
    encode = json.JSONEncoder(ensure_ascii=False).encode
    for start, stop in _blocks(columns):
        file.write("".join(encode(record) + "\n" for record in records_of(columns, start, stop)).encode())


def _write_parquet(columns: Columns, file: IO[bytes]) -> None:
    from pyarrow import parquet

    from simcluster.tables import arrow

    parquet.write_table(arrow.table_of(columns, columns.values()), file)


def _write_xlsx(columns: Columns, file: IO[bytes]) -> None:
    import xlsxwriter

    count, instead = row_count(columns), "Write .csv or .parquet instead."
    if count > _XLSX_ROWS or len(columns) > _XLSX_COLUMNS:
        raise InputError(f"A sheet cannot hold {count:,} rows of {len(columns):,} columns. {instead}")
    packed = io.BytesIO()  # xlsxwriter would hide a full disk in an error of its own
    with xlsxwriter.Workbook(packed, {"constant_memory": True}) as book:
        sheet = book.add_worksheet()
        sheet.freeze_panes(1, 0)
        for at, (name, column) in enumerate(columns.items()):
            widest = max(len(text_of(value)) for value in [name, *values_of(column, 0, 100)])
            sheet.set_column(at, at, min(widest + 2, 60))
            sheet.write_string(0, at, name, book.add_format({"bold": True}))
        for start, stop in progress.track(parallel.blocks(count, 5_000), "Writing", -(-count // 5_000)):
            for number, row in enumerate(rows_of(columns, start, stop), start + 1):
                for at, value in enumerate(row):
                    if not isinstance(value, str):
                        sheet.write(number, at, value)
                    elif len(value) > _XLSX_CHARACTERS:
                        raise InputError(f"Row {number:,} has a text too long for an Excel cell. {instead}")
                    elif value.startswith("<r>") and value.endswith("</r>"):
                        sheet.write_rich_string(number, at, "<", "r", value[2:])  # else written as raw XML
                    elif value:
                        sheet.write_string(number, at, value)  # `write` would make formulas and links
    file.write(packed.getbuffer())


_TYPED_WRITERS: dict[str, Callable[[Columns, IO[bytes]], None]] = {
    ".jsonl": _write_jsonl,
    ".parquet": _write_parquet,
    ".xlsx": _write_xlsx,
}
SUFFIXES = (".csv", ".tsv", *_TYPED_WRITERS)
