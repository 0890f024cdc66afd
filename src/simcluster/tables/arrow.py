"""Arrow arrays made from buffers. `pa.array`, `pa.scalar` and `.to_numpy` would import pandas."""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from simcluster.arrays import Array, Strings

TEXT = pa.large_string()


def to_arrow(values: Any) -> pa.Array:
    """One array from a list of strings, `Strings`, a NumPy array or Arrow's own arrays."""
    if isinstance(values, pa.ChunkedArray):
        if not len(values):
            return pa.nulls(0, values.type)
        return values.chunk(0) if values.num_chunks == 1 else values.combine_chunks()
    if isinstance(values, pa.Array):
        return values
    if isinstance(values, np.ndarray) and values.dtype.kind in "biuf":
        data = (
            np.packbits(values, bitorder="little") if values.dtype == bool else np.ascontiguousarray(values)
        )
        return pa.Array.from_buffers(
            pa.from_numpy_dtype(values.dtype), len(values), [None, pa.py_buffer(data)]
        )
    return (values if isinstance(values, Strings) else Strings.of(values)).to_arrow()


def reader_of(data: bytes) -> pa.BufferReader:
    """A copy of the bytes in Arrow's own memory, for its readers.

    Their threads may let go of the input after the call has returned. Letting go of Python's bytes
    takes the GIL, which aborts or hangs a process that is ending.
    """
    copy = pa.allocate_buffer(len(data))
    pa.FixedSizeBufferWriter(copy).write(data)
    return pa.BufferReader(copy)


def to_strings(column: Any) -> Strings:
    """A view of a `large_string` column without nulls."""
    column = to_arrow(column)
    if not len(column):
        return Strings.of([])
    _, offsets, data = column.buffers()
    offsets = np.frombuffer(offsets, np.int64, len(column) + 1, 8 * column.offset)
    return Strings(np.frombuffer(data or b"", np.uint8)[offsets[0] : offsets[-1]], offsets - offsets[0])


def to_mask(flags: Any) -> Array:
    flags = to_arrow(flags.cast(pa.uint8()))
    return np.frombuffer(flags.buffers()[1] or b"", bool, len(flags), flags.offset)


def scalar(text: str) -> pa.Scalar:
    return to_arrow([text])[0]


def table_of(names: Iterable[str], columns: Iterable[Any]) -> pa.Table:
    return pa.Table.from_arrays([to_arrow(column) for column in columns], names=list(names))


def joined(columns: Iterable[Any], separator: str) -> pa.Array:
    return to_arrow(pc.binary_join_element_wise(*columns, scalar(separator)))


def is_blank(column: Any) -> Array:
    return (np.diff(to_strings(column).offsets) == 0) | to_mask(pc.utf8_is_space(column))


def starts_with_any(strings: Strings, characters: str) -> Array:
    """Which strings start with one of these ASCII characters."""
    found = np.diff(strings.offsets) > 0
    found[found] = np.isin(strings.data[strings.offsets[:-1][found]], list(characters.encode()))
    return found


def rewritten(column: pa.Array, chosen: Array, change: Callable[[str], str]) -> pa.Array:
    """The column with `change` applied to the cells of a mask, which are expected to be few."""
    if not chosen.any():
        return column
    mask = to_arrow(chosen)
    return pc.replace_with_mask(column, mask, to_arrow(map(change, column.filter(mask).to_pylist())))


def take(column: Any, rows: Array) -> pa.Array:
    return to_arrow(column.take(to_arrow(rows)))


def spread(column: Any, count: int) -> pa.Array:
    """At most `count` cells, evenly spaced."""
    return take(column, np.arange(0, len(column), len(column) // count + 1))


def positions_in(values: Any, among: Any) -> Array:
    """For each value, its first position in `among`, or -1."""
    missing = to_arrow(np.array([-1], np.int32))[0]
    found = to_arrow(pc.coalesce(pc.index_in(values, value_set=to_arrow(among)), missing))
    return np.frombuffer(found.buffers()[1] or b"", np.int32, len(found), 4 * found.offset)
