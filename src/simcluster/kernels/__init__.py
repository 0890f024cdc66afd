"""The one way that kernels are compiled: serial, without the GIL, cached on disk.

numba is imported when the first kernel is called, so that other threads can be at work by then. With
NUMBA_DISABLE_JIT=1 kernels run as plain Python, so that a debugger and coverage see them.
"""

import inspect
from collections.abc import Callable, Sequence
from functools import cache, wraps
from typing import Any, TypeVar, cast

import numpy as np

F = TypeVar("F", bound=Callable[..., Any])

# Widens an unsigned field to a signed integer.
as_int: Callable[[Any], int] = cast(Any, np.int64)

new_steps: list[Callable[..., Any]] = []  # of which numba has not been told yet


def kernel(function: F) -> F:
    """Compile a function that Python calls, on its first call. It may not allocate or return arrays."""

    @cache
    def runnable() -> Callable[..., Any]:
        from simcluster.kernels import compiler

        return compiler.runnable(function)

    return cast(F, wraps(function)(lambda *arguments: runnable()(*arguments)))


def step(function: F) -> F:
    """Mark a function that only kernels call. It is compiled into each of them."""
    new_steps.append(function)
    return function


def large_step(function: F) -> F:
    """Mark a step that calls very many others, and has one caller.

    A step is compiled with all that it calls, and then again in its caller. This one is only pasted there.
    numba does that to a function with these attributes, which `njit(inline="always")` would give it.
    """
    vars(function).update(targetoptions={"inline": "always"}, py_func=function)
    return step(function)


def switch(steps: Sequence[Callable[..., Any]]) -> Callable[..., Any]:
    """A step `(number, ...)` that calls `steps[number](...)`.

    numba cannot index a list of functions, so this writes out an `if` for each of them.
    """
    parameters = ", ".join(inspect.signature(steps[0]).parameters)
    lines = [f"    if number == {at}: return step_{at}({parameters})" for at in range(len(steps))]
    lines[-1] = f"    return step_{len(steps) - 1}({parameters})"
    names: dict[str, Any] = {"__name__": __name__} | {f"step_{at}": each for at, each in enumerate(steps)}
    exec("\n".join([f"def call_step(number, {parameters}):", *lines]), names)
    return large_step(names["call_step"])


def prefetch_address(address: int) -> None:
    """The compiler puts the processor's instruction in its place."""


@step
def prefetch(array: Any, position: int) -> None:
    """Start to fetch `array.flat[position]`, so that the waits for many scattered places overlap."""
    prefetch_address(as_int(array.ctypes.data) + as_int(position) * array.itemsize)
