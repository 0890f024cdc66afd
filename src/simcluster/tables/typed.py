"""Formats whose cells have types, turned into text: JSON, Parquet, Arrow tables and DataFrames."""

import datetime
import json
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from simcluster.errors import InputError
from simcluster.tables import arrow, limits, names

# Numbers are kept as the bytes that spell them, so that 7.50 and a 20-digit id come back unchanged.
_JSON = json.JSONDecoder(parse_float=str.encode, parse_int=str.encode, strict=False)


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
    if isinstance(value, float) and value.is_integer() and abs(value) < 1e21:
        return str(int(value))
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


def from_arrow(table: pa.Table) -> pa.Table:
    def as_text(column: Any) -> Any:
        if pa.types.is_string(column.type) or column.type == arrow.TEXT or pa.types.is_integer(column.type):
            return pc.coalesce(column.cast(arrow.TEXT), arrow.scalar(""))
        if column.type == pa.float32():  # widened directly, 4.99 would become 4.989999771118164
            column = column.cast(arrow.TEXT).cast(pa.float64())
        return map(cell_text, column.to_pylist())

    return arrow.table_of(names.distinct(table.column_names), map(as_text, table.columns))


def read_parquet(data: bytes, name: str) -> pa.Table:
    from pyarrow.parquet import ParquetFile

    try:
        file = ParquetFile(arrow.reader_of(data))
        limits.check_rows(file.metadata.num_rows, name)
        batches, size = [], 0
        # Repeated cells are stored once, so only reading shows how large the table is.
        for batch in file.iter_batches(1024):
            limits.check_size(size := size + batch.nbytes, name)
            batches.append(batch)
        return from_arrow(pa.Table.from_batches(batches, file.schema_arrow))
    except (pa.ArrowException, OSError) as error:
        raise InputError(f"{name} is not a readable Parquet file ({error}). Export it again.") from error


def read_json(text: str, name: str) -> pa.Table:
    """One JSON document, or one value a line."""
    try:
        values = list(_json_values(text))
        return _from_document(values[0], name) if len(values) == 1 else from_records(values, name)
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


def _from_document(document: Any, name: str) -> pa.Table:
    if not isinstance(document, dict):
        return from_records(document if isinstance(document, list) else [document], name)
    values = list(document.values())
    nested = [value for value in values if isinstance(value, list) and value and isinstance(value[0], dict)]
    is_one_row = any(isinstance(document[key], str) and names.key(key) in names.TEXT for key in document)
    if nested and not is_one_row:  # {"count": 2, "products": [{...}, {...}]}
        return from_records(max(nested, key=len), name)
    if all(isinstance(value, list) and len(value) == len(values[0]) for value in values):
        return from_columns(document, values)
    if all(isinstance(value, dict) for value in values):
        if any(names.key(key) in names.KNOWN for key in document):  # pandas: {column: {row: cell}}
            rows = dict.fromkeys(chain.from_iterable(values))
            return from_columns(document, (map(value.get, rows) for value in values))
        return from_records([{"id": key} | value for key, value in document.items()], name)
    return from_records([document], name)
