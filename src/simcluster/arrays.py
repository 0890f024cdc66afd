"""Flat arrays: the form in which data passes between stages and lies on disk."""

from collections.abc import Iterable, Sequence
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar, get_type_hints

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    import pyarrow as pa

Array = NDArray[Any]
T = TypeVar("T")


class Strings(NamedTuple):
    """Many strings in Arrow's large-string layout, readable without importing Arrow."""

    data: Array  # uint8, UTF-8
    offsets: Array  # int64, one more than there are strings

    @classmethod
    def of(cls, strings: Iterable[str]) -> "Strings":
        encoded = [string.encode() for string in strings]
        lengths = np.fromiter(map(len, encoded), np.int64, len(encoded))
        return cls(np.frombuffer(bytearray().join(encoded), np.uint8), offsets_of(lengths))

    @property
    def size(self) -> int:
        return len(self.offsets) - 1

    def at(self, position: int) -> str:
        return str(self.data.data[self.offsets.item(position) : self.offsets.item(position + 1)], "utf-8")

    def take(self, positions: Array | Sequence[int]) -> list[str]:
        data, positions = self.data.data, np.asarray(positions, np.int64)
        starts = self.offsets[positions]
        if len(data):
            self.data.take(starts, mode="clip")  # fetches them all at once, not each in turn below
        spans = zip(starts.tolist(), self.offsets[1:][positions].tolist(), strict=True)
        return [data[start:stop].tobytes().decode() for start, stop in spans]

    def to_arrow(self) -> "pa.Array":
        """A view. It is made from buffers because `pa.array` would import pandas."""
        import pyarrow as pa

        buffers = [None, pa.py_buffer(self.offsets), pa.py_buffer(self.data)]
        return pa.Array.from_buffers(pa.large_string(), self.size, buffers)

    def to_list(self) -> list[str]:
        data = self.data.tobytes()
        return [data[start:stop].decode() for start, stop in pairwise(self.offsets.tolist())]


def offsets_of(lengths: Array) -> Array:
    """Where each run starts, and where the last one ends."""
    offsets = np.zeros(len(lengths) + 1, np.int64)
    np.add.accumulate(lengths, out=offsets[1:], dtype=np.int64)
    return offsets


def gather(offsets: Array, runs: Array) -> tuple[Array, Array]:
    """The positions of the chosen runs' values, and the offsets of those runs laid end to end."""
    starts = offsets[runs]
    lengths = offsets[runs + 1] - starts
    packed = offsets_of(lengths)
    return (starts - packed[:-1]).repeat(lengths) + np.arange(packed[-1]), packed


def owners(offsets: Array) -> Array:
    """For each value, the run that holds it."""
    return np.arange(len(offsets) - 1, dtype=np.int32).repeat(offsets[1:] - offsets[:-1])


def places_in_runs(values: Array) -> Array:
    """For sorted values, how many equal ones stand before each."""
    return np.arange(len(values)) - values.searchsorted(values)


def distinct(values: Array) -> Array:
    """The values in order, each once. `np.unique` hashes integers, which takes ten times as long."""
    values = np.sort(values)
    return np.delete(values, (values[1:] == values[:-1]).nonzero()[0])


def chance(odds: Array) -> Array:
    """The probability for each of some log odds."""
    return 1 / (1 + np.exp(-np.clip(odds, -30, 30)))


def stable_order(keys: Array) -> Array:
    """A stable argsort, as int32, of keys from 0 to 2**31. Packed integers sort several times faster."""
    return np.sort(keys.astype(np.int64) << 32 | np.arange(len(keys))).astype(np.int32)


def release_freed_memory() -> None:
    """Give freed memory back to the system. Allocators keep it in pieces that no large array can use."""
    import pyarrow as pa

    for pool in pa.default_memory_pool(), pa.system_memory_pool():  # the second is NumPy's too
        pool.release_unused()


def save_arrays(value: Any, path: Path) -> None:
    """Write an array as `path.npy`, or a (nested) named tuple of arrays as `path.field.npy` files."""
    if isinstance(value, np.ndarray):
        with path.with_name(f"{path.name}.npy").open("wb") as file:
            np.save(file, value, allow_pickle=False)
    else:
        for name, field in value._asdict().items():
            save_arrays(field, path.with_name(f"{path.name}.{name}"))


def load_arrays(kind: type[T], path: Path, *, mapped: bool = True) -> T:
    """Map what `save_arrays` wrote. Copy-on-write, because numba compiles again for read-only arrays."""
    if not hasattr(kind, "_fields"):
        array: Any = np.asarray(
            np.load(path.with_name(f"{path.name}.npy"), mmap_mode="c" if mapped else None)
        )
        # The file forgets that records are aligned, which to numba makes them another type.
        if names := array.dtype.names:
            return array.view(np.dtype([(name, array.dtype[name]) for name in names], align=True))
        return array
    fields = get_type_hints(kind).items()
    return kind(
        *(load_arrays(field, path.with_name(f"{path.name}.{name}"), mapped=mapped) for name, field in fields)
    )
