"""Reading any supported source as a table of text."""

import logging
import os
import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from operator import length_hint
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from simcluster.errors import InputError
from simcluster.options import NO_COLUMN
from simcluster.tables import arrow, columns, ids, kinds, limits, names, typed
from simcluster.tables.contents import declared_encoding, read_bytes, to_utf8
from simcluster.tables.delimited import read_delimited
from simcluster.tables.destinations import protect_input
from simcluster.tables.documents import read_documents
from simcluster.tables.rows import Rows
from simcluster.tables.style import split_style

log = logging.getLogger("simcluster")

_ZIP_MARKS = (b"PK\x03\x04", b"PK\x05\x06")
_XLS_MARK = b"\xd0\xcf\x11\xe0"
_XML_START = re.compile(rb"\s*<(?:\?xml|([A-Za-z][\w:.-]*)[^>]*>\s*<)")
_JSON_START = re.compile(rb'\s*(?:\{\s*"|\[\s*[{"])')


def name_of(source: Any) -> str:
    """What messages call a source."""
    if isinstance(source, str | os.PathLike):
        return "standard input" if str(source) == "-" else str(source)
    return "the table"


def read_table(
    source: Any,
    *,
    encoding: str | None = None,
    delimiter: str | None = None,
    sheet: str | None = None,
    expected: Collection[str] = (),
) -> pa.Table:
    """Every column as `large_string` without nulls.

    `source` is a path, "-", a folder of text files, a DataFrame, an Arrow table, a mapping of columns,
    or an iterable of titles or of mappings. `expected` column names help to recognise a file's header.
    """
    name = name_of(source)
    try:
        if isinstance(source, str | os.PathLike):
            table = _read_path(Path(source), name, encoding, delimiter, sheet, expected)
        else:
            table = _from_memory(source, name)
    except FileNotFoundError as error:
        raise InputError(f"There is no file {name[:200]!r}. Check the path.") from error
    except OSError as error:
        raise InputError(f"Cannot read {error.filename or name}: {error.strerror}.") from error
    except UnicodeEncodeError as error:
        raise InputError(
            f"{name} holds half a Unicode character, in {error.object[:60]!r}. Mend or remove that text."
        ) from error
    if not table.num_columns:
        raise InputError(f"{name} is empty. Export it again.")
    limits.check_rows(table.num_rows, name)
    _check_cells(table, name)
    return table


def read_rows(
    source: Any,
    *,
    text: str | Sequence[str] | None = None,
    id: str | None = None,
    encoding: str | None = None,
    delimiter: str | None = None,
    sheet: str | None = None,
) -> Rows:
    """A table with its text and id columns, which are found when left out. Ids must be unique."""
    if isinstance(source, Rows):
        return source
    # A DataFrame's columns may be named by numbers.
    listed = text if isinstance(text, Iterable) and not isinstance(text, str) else [text]
    name, asked = name_of(source), [str(column) for column in listed if column is not None]
    id = None if id is None else str(id)
    expected = [*asked, *filter(None, [id])]
    table = read_table(source, encoding=encoding, delimiter=delimiter, sheet=sheet, expected=expected)
    table, style = split_style(table)
    numbered = id == NO_COLUMN and id not in table.column_names
    id_column = names.resolve(id, table.column_names) if id and not numbered else None
    text_columns = tuple(names.resolve(column, table.column_names) for column in asked)
    text_columns = text_columns or (columns.find_text(table, id_column, name),)
    frame = source.copy(deep=False) if hasattr(source, "iloc") else None
    rows = replace(Rows.of(table, text_columns, id_column, source=frame), style=style)
    children = ids.children_of(rows)
    if not id:
        id_column = ids.find_id(table, text_columns, children)
    if id_column:
        rows = replace(rows, id_column=id_column, ids=ids.checked_ids(table, id_column, children, name))
    if not (asked and id) and table.column_names != ["title"]:
        origin = f"ids from {id_column!r}" if id_column else "row numbers as ids"
        log.info("Reading %s: titles from %s, %s.", name, names.listed(text_columns), origin)
    if isinstance(source, str | os.PathLike):
        protect_input(Path(source), rows)
    return rows


def _from_memory(source: Any, name: str) -> pa.Table:
    if isinstance(source, pa.Table):
        return typed.from_arrow(source, name)
    if hasattr(source, "iloc"):
        return typed.from_frame(source if source.ndim == 2 else source.to_frame(source.name or "title"))
    if isinstance(source, Mapping):
        lengths = {length_hint(cells, -1) for cells in source.values()}
        if len(lengths) > 1 or -1 in lengths or any(isinstance(cells, str) for cells in source.values()):
            raise InputError("A mapping must hold a list of cells for each column, all of one length.")
        return typed.from_columns(source, source.values())
    if isinstance(source, Iterable) and not isinstance(source, bytes):
        return typed.from_records(list(source), name)
    raise InputError(f"Expected a path, a DataFrame or a list of titles, not {type(source).__name__}.")


def _read_path(
    path: Path,
    name: str,
    encoding: str | None,
    delimiter: str | None,
    sheet: str | None,
    expected: Collection[str],
) -> pa.Table:
    if path.is_dir():
        return read_documents(path, encoding)
    data, file_name = read_bytes(path, name), path.name
    if data.startswith(_ZIP_MARKS) and (member := kinds.unzip(data, name)):
        data, file_name = member
        name = f"{file_name} in {name}"
        if data.startswith(_ZIP_MARKS) and kinds.unzip(data, name):
            raise InputError(f"{name} is a zip file inside a zip file. Unpack it, and give one table.")
    suffix = Path(file_name.lower().removesuffix(".gz")).suffix
    kinds.refuse_other_kinds(data, name)
    if suffix == ".parquet" or (data.startswith(b"PAR1") and data.endswith(b"PAR1")):
        return typed.read_parquet(data, name)
    if data.startswith((*_ZIP_MARKS, _XLS_MARK)):
        from simcluster.tables.workbook import read_workbook

        return read_workbook(data, name, sheet, expected)
    data = to_utf8(data, name, encoding or declared_encoding(data))
    kinds.refuse_other_kinds(data, name)  # markup shows only now, if it had a byte-order mark
    if re.fullmatch(rb"[\s,;]*", data):
        return arrow.table_of([], [])
    if not delimiter and _is_xml(data, suffix):
        from simcluster.tables.feeds import read_xml

        return read_xml(data.decode(), name, sheet, expected)
    if suffix in (".json", ".jsonl", ".ndjson") or (not delimiter and _is_json(data, suffix)):
        if suffix != ".json":
            limits.check_rows(data.count(b"\n"), name)
        return typed.read_json(data.decode(), name, sheet, expected)
    return read_delimited(data, name, suffix, delimiter, expected)


def _is_xml(data: bytes, suffix: str) -> bool:
    """A title may begin with markup too, but then the file does not end by closing it."""
    if suffix in (".xml", ".rss", ".atom"):
        return True
    start = _XML_START.match(data)
    return bool(start and (not start[1] or data[-200:].rstrip().endswith(b"</%b>" % start[1])))


def _is_json(data: bytes, suffix: str) -> bool:
    return bool(_JSON_START.match(data)) and (not suffix or data[-200:].rstrip().endswith((b"}", b"]")))


def _check_cells(table: pa.Table, name: str) -> None:
    for column, cells in zip(table.column_names, table.columns, strict=True):
        lengths = np.diff(arrow.to_strings(cells).offsets)
        if lengths.max(initial=0) > limits.MAX_CELL_BYTES:
            raise InputError(
                f"Row {lengths.argmax() + 1:,} of {name} has {lengths.max():,} bytes in {column[:60]!r}; "
                f"the limit for a cell is {limits.MAX_CELL_BYTES:,}. Shorten or split that text."
            )
