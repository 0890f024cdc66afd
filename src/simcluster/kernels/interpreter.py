"""Running a kernel as plain Python."""

from collections.abc import Callable
from typing import Any

import numpy as np


def interpret(function: Callable[..., Any], *arguments: Any) -> Any:
    with np.errstate(all="ignore"):  # Hashes overflow on purpose.
        return function(*map(_as_compiled, arguments))


def _as_compiled(value: Any) -> Any:
    """A value that behaves in Python as in a kernel, where small integers widen and fields are attributes."""
    if isinstance(value, np.ndarray):
        return value.view(_Array)
    if isinstance(value, tuple):
        return getattr(value, "_make", tuple)(map(_as_compiled, value))
    if isinstance(value, np.void):
        return _Record(value)
    return value.item() if isinstance(value, np.integer | np.bool) and value.dtype != np.uint64 else value


class _Array(np.ndarray):
    def __getitem__(self, key: Any) -> Any:
        return _as_compiled(super().__getitem__(key))


class _Record:
    def __init__(self, record: np.void) -> None:
        vars(self)["_record"] = record

    def __getattr__(self, field: str) -> Any:
        return _as_compiled(self._record[field])

    def __setattr__(self, field: str, value: Any) -> None:
        self._record[field] = value
