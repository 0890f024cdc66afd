"""The one way that kernels are compiled: serial, without the GIL, cached on disk."""

import logging
from collections.abc import Callable
from functools import cache
from typing import Any, TypeVar, cast

import numba
from numba.core import event

F = TypeVar("F", bound=Callable[..., Any])

log = logging.getLogger("simcluster")

# Kernels get every buffer from their caller. That lets them run without reference counts (`_nrt`),
# whose atomic updates of shared arrays would make threads wait for each other.
_OPTIONS = {"nogil": True, "error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}


def kernel(function: F) -> F:
    """Compile a function that Python calls. It may not allocate or return arrays."""
    try:
        return cast(F, numba.njit(cache=True, **_OPTIONS)(function))
    except RuntimeError:  # no folder for the cache is writable
        return cast(F, numba.njit(**_OPTIONS)(function))


def step(function: F) -> F:
    """Compile a function that only kernels of the same file call. The cache watches one file."""
    return cast(F, numba.njit(no_cpython_wrapper=True, **_OPTIONS)(function))


@cache
def _announce() -> None:
    log.info("Compiling for this machine. This happens once, and takes some seconds.")


class _Announcer(event.Listener):
    def on_start(self, started: Any) -> None:
        if started.data["dispatcher"].py_func.__module__.startswith("simcluster"):
            _announce()

    def on_end(self, ended: Any) -> None:
        pass


event.register("numba:compile", _Announcer())
