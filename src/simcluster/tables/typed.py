"""Formats whose cells have types, turned into text: JSON, Parquet, Arrow tables and DataFrames."""

import datetime
import json
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from decimal import Decimal
from itertools import chain
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from simcluster.errors import InputError
from simcluster.tables import arrow, limits, names
from simcluster.tables.records import as_rows, find_records

# Numbers are kept as the bytes that spell them, so that 7.50 and a 20-digit id come back unchanged.
_JSON = json.JSONDecoder(parse_float=str.encode, parse_int=str.encode, strict=False)
_EXACT_FLOATS = 2**53
_MONEY_DECIMALS = 4  # more zeros than in 7.5000 are a database's padding


def cell_text(value: Any) -> str:
    """A value as a person would type it. A barcode that was stored as a float gets no ".0"."""
    if isinstance(value, str):
        return value
    if isinstance(value, bytes):
        return value.decode(errors="backslashreplace")
    if value is None or (isinstance(value, float) and value != value):
        return ""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float) and value.is_integer():
        if abs(value) < _EXACT_FLOATS:
            return str(int(value))
        return np.format_float_scientific(value, trim="-").upper()  # its last digits are lost
    if isinstance(value, Decimal) and value.is_finite():
        digits = f"{value:f}"
        return digits.rstrip("0").rstrip(".") if len(digits.partition(".")[2]) > _MONEY_DECIMALS else digits
    if isinstance(value, datetime.datetime):
        return str(value).removesuffix(" 00:00:00")
    return _as_json(value) if isinstance(value, list | dict) else str(value)


def _as_json(value: Any) -> str:
    if isinstance(value, list):
        return f"[{', '.join(map(_as_json, value))}]"
    if isinstance(value, dict):
        return "{" + ", ".join(f"{_as_json(key)}: {_as_json(item)}" for key, item in value.items()) + "}"
    if isinstance(value, bytes):
        return cell_text(value)
    return json.dumps(value, ensure_ascii=False, default=str)


def from_columns(header: Iterable[Any], columns: Iterable[Iterable[Any]]) -> pa.Table:
    return arrow.table_of(
        names.distinct(list(map(str, header))), (map(cell_text, cells) for cells in columns)
    )


def from_records(records: Sequence[Any], name: str) -> pa.Table:
    """A table from mappings, one a row, or from bare titles."""
    kinds = set(map(type, records))
    if not any(issubclass(kind, Mapping | list | tuple) for kind in kinds):
        return from_columns(["title"], [records])
    if not all(issubclass(kind, Mapping) for kind in kinds):
        raise InputError(f'{name} must hold titles, or objects such as {{"id": "1", "title": "Green Tea"}}.')
    keys = dict.fromkeys(chain.from_iterable(records))
    limits.check_size(8 * len(keys) * len(records), name)
    return from_columns(keys, ([record.get(key) for record in records] for key in keys))


def from_frame(frame: Any) -> pa.Table:
    if any(frame.index.names):  # a named index, such as set_index("sku") makes, is a column
        frame = frame.reset_index(allow_duplicates=True)

    def values(cells: Any) -> list[Any]:
        widened = cells.astype(str).astype(float) if str(cells.dtype).lower() == "float32" else cells
        return widened.astype(object).where(cells.notna(), None).tolist()

    return from_columns(frame.columns, (values(cells) for _, cells in frame.items()))


def from_arrow(table: pa.Table, name: str) -> pa.Table:
    table, columns = _with_named_range(table), []
    for column, cells in zip(table.column_names, table.columns, strict=True):
        try:
            cells.validate(full=True)
            columns.append(_as_text(cells))
        except (pa.ArrowException, OverflowError, ValueError) as error:
            raise InputError(
                f"The column {column!r} of {name} cannot be read ({str(error)[:100]}). "
                "Export it again as UTF-8 text, or leave it out."
            ) from error
    return arrow.table_of(names.distinct(table.column_names), columns)


def _as_text(cells: pa.ChunkedArray) -> Any:
    if cells.type == pa.float32():  # widened directly, 4.99 would become 4.989999771118164
        cells = cells.cast(arrow.TEXT).cast(pa.float64())
    if not (cells.type in (pa.string(), arrow.TEXT) or pa.types.is_integer(cells.type)):
        with suppress(OverflowError):  # Arrow can still write a time that is past Python's years
            return arrow.to_arrow(map(cell_text, cells.to_pylist()))
    return pc.coalesce(cells.cast(arrow.TEXT), arrow.scalar(""))


def read_parquet(data: bytes, name: str) -> pa.Table:
    from pyarrow.parquet import ParquetFile

    try:
        # In nanoseconds, Spark's times would wrap around after the year 2262.
        file = ParquetFile(arrow.reader_of(data), coerce_int96_timestamp_unit="us")
        limits.check_rows(file.metadata.num_rows, name)
        batches, size = [], 0
        # Repeated cells are stored once, so only reading shows how large the table is.
        for batch in file.iter_batches(1024):
            limits.check_size(size := size + batch.nbytes, name)
            batches.append(batch)
        table = pa.Table.from_batches(batches, file.schema_arrow)
    except (pa.ArrowException, OSError, UnicodeDecodeError) as error:
        raise InputError(f"{name} is not a readable Parquet file ({error}). Export it again.") from error
    return from_arrow(table, name)


def _with_named_range(table: pa.Table) -> pa.Table:
    """pandas stores an index of evenly spaced numbers, such as SKUs, as a note and not as a column."""
    for index in (table.schema.pandas_metadata or {}).get("index_columns", ()):
        if isinstance(index, dict) and index.get("kind") == "range" and index.get("name") is not None:
            numbers = range(index["start"], index["stop"], index["step"])
            if len(numbers) == table.num_rows:  # a table that was cut keeps the note of the whole
                table = table.add_column(0, str(index["name"]), arrow.to_arrow(map(str, numbers)))
    return table


def read_json(text: str, name: str, asked: str | None, expected: Collection[str]) -> pa.Table:
    """One JSON document, or one value a line."""
    try:
        values = list(_json_values(text))
        if len(values) == 1 and isinstance(document := values[0], dict | list):
            values = document if isinstance(document, list) else as_rows(document) or values
        return from_records(find_records(values, name, asked, expected), name)
    except json.JSONDecodeError as error:
        found = text[error.pos : error.pos + 30].partition("\n")[0]
        raise InputError(
            f"Line {error.lineno:,} of {name} is not valid JSON: {error.msg.lower()}, at {found!r}. "
            "Mend that line or export the file again."
        ) from error
    except RecursionError as error:
        raise InputError(f"{name} nests JSON values too deeply. Export one flat object a row.") from error


def _json_values(text: str) -> Iterable[Any]:
    skip_space = json.decoder.WHITESPACE.match  # type: ignore[attr-defined]
    at = skip_space(text).end()
    while at < len(text):
        value, at = _JSON.raw_decode(text, at)
        yield value
        at = skip_space(text, at).end()
