"""Telling whether a cached kernel is still the one that its source describes."""

import hashlib
from collections.abc import Iterator
from enum import EnumType
from types import FunctionType
from typing import Any

import numpy as np


def fingerprint(function: Any, options: object = None) -> str:
    """A hash of all that is compiled into a kernel: its code, its steps and the constants that they read."""
    return hashlib.sha256(repr([options, *_ingredients(function, set())]).encode()).hexdigest()[:12]


def _ingredients(value: Any, seen: set[Any]) -> Iterator[Any]:
    if isinstance(value, FunctionType) and value not in seen:
        seen.add(value)
        code = value.__code__
        yield code.co_code, code.co_names, value.__defaults__
        for part in (*code.co_consts, *map(value.__globals__.get, code.co_names)):
            yield from _ingredients(part, seen)
    elif isinstance(value, tuple):
        for part in value:
            yield from _ingredients(part, seen)
    elif isinstance(value, np.ndarray):
        yield value.dtype, value.shape, hashlib.sha256(value.tobytes()).digest()
    elif isinstance(value, EnumType) and value not in seen:
        seen.add(value)
        yield value.__members__
    elif isinstance(value, int | float | str | np.generic):
        yield value
    elif isinstance(value, type):
        yield getattr(value, "_fields", None)
