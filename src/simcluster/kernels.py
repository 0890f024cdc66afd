"""The one way that kernels are compiled: serial, without the GIL, cached on disk.

With NUMBA_DISABLE_JIT=1 they run as plain Python, so that a debugger and coverage see them.
"""

import gc
import hashlib
import inspect
import logging
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, suppress
from enum import EnumType
from functools import cache, wraps
from types import FunctionType
from typing import Any, TypeVar, cast

import numba
import numpy as np
from llvmlite import binding, ir
from numba.core import event
from numba.core.caching import FunctionCache
from numba.extending import intrinsic, register_jitable

from simcluster import progress

F = TypeVar("F", bound=Callable[..., Any])

log = logging.getLogger("simcluster")

# Kernels get every buffer from their caller, so they need no reference counts. `_nrt` turns those off.
# The option is private, but without it, comparing titles takes several times as long.
_OPTIONS: dict[str, Any] = {"error_model": "numpy", "_nrt": False}
# C never calls a kernel, and none has array expressions to rewrite. Leaving those out shortens compiling.
_OPTIONS |= {"no_cfunc_wrapper": True, "no_rewrites": True}

_COMPILING = not cast(Any, numba.config).DISABLE_JIT

# Widens an unsigned field to a signed integer.
as_int: Callable[[Any], int] = cast(Any, np.int64)

_is_cached: dict[Any, bool] = {}  # for each of our compiled kernels
_one_at_a_time = threading.Lock()  # or two threads would each compile their own copy of a kernel


def step(function: F) -> F:
    """Mark a function that only kernels call. It is compiled into each of them."""
    return register_jitable(**_OPTIONS, forceinline=True)(function)


def large_step(function: F) -> F:
    """Mark a step that calls very many others, and has one caller.

    A step is compiled with all that it calls, and then again in its caller. This one is only pasted there.
    """
    return cast(F, numba.njit(**_OPTIONS, inline="always")(function))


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


def kernel(function: F) -> F:
    """Compile a function that Python calls, on its first call. It may not allocate or return arrays."""
    if not _COMPILING:
        return _interpreted(function)

    @wraps(function)
    def call(*arguments: Any) -> Any:
        with _one_at_a_time:
            compiled = _compiled(function)
        try:  # `signatures` would say the same as `overloads`, but it hashes every type on each call.
            return compiled(*arguments) if compiled.overloads else _call_on_large_stack(compiled, arguments)
        except OSError:  # The cache could not be saved, as on a full disk. The code is compiled by now.
            return compiled(*arguments)

    return cast(F, call)


def _call_on_large_stack(function: Any, arguments: tuple[Any, ...]) -> Any:
    """CPython keeps its frames in small chunks, and asks the system for one whenever a call passes an edge.

    The compiler recurses deeply, and loses a sixth of its time that way. A large frame gets a large chunk,
    in which the calls below it fit too.
    """
    return function(*arguments)


_call_on_large_stack.__code__ = _call_on_large_stack.__code__.replace(co_stacksize=1 << 16)


class _Cache(FunctionCache):
    def load_overload(self, sig: Any, target_context: Any) -> Any:
        """numba would first import its whole compiler, which takes a quarter of a second."""
        with suppress(OSError):
            return self._load_overload(sig, target_context)

    def save_overload(self, sig: Any, data: Any) -> None:
        """Beside the machine code, numba stores LLVM code for other kernels to link in, and parses it at each
        load. Only Python calls ours, so an outline that names the entry point will do.
        """
        outline = f'define void @"{data.fndesc.llvm_cpython_wrapper_name}"() {{ ret void }}'
        data.library._shared_module = binding.parse_assembly(outline)
        super().save_overload(sig, data)


@cache
def _compiled(function: Any) -> Any:
    # numba names a cache file after the function, and checks only the function's own source file.
    # With the fingerprint in the name, it also notices an edit to a step or a constant elsewhere.
    function.__qualname__ = f"{function.__name__}_{fingerprint(function)}"
    compiled = numba.njit(**_OPTIONS, nogil=True)(function)
    try:
        compiled._cache, _is_cached[compiled] = _Cache(function), True
    except RuntimeError:  # No folder for the cache is writable.
        _is_cached[compiled] = False
    return compiled


def fingerprint(function: Any) -> str:
    """A hash of all that is compiled into a kernel: its code, its steps and the constants that they read."""
    return hashlib.sha256(repr([_OPTIONS, *_ingredients(function, set())]).encode()).hexdigest()[:12]


def _ingredients(value: Any, seen: set[Any]) -> Iterator[Any]:
    value = getattr(value, "py_func", value)  # of a large step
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


@intrinsic
def _prefetch_address(typing_context: Any, address: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        pointer, number = builder.inttoptr(arguments[0], ir.IntType(8).as_pointer()), ir.IntType(32)
        kind = ir.FunctionType(ir.VoidType(), [pointer.type, number, number, number])
        function = builder.module.declare_intrinsic("llvm.prefetch", [pointer.type], kind)
        builder.call(function, [pointer, number(0), number(3), number(1)])  # to read, into every cache, data
        return context.get_dummy_value()

    return numba.void(numba.int64), generate


@step
def prefetch(array: Any, position: int) -> None:
    """Start to fetch `array.flat[position]`, so that the waits for many scattered places overlap."""
    if _COMPILING:
        _prefetch_address(as_int(array.ctypes.data) + as_int(position) * array.itemsize)  # type: ignore[call-arg]


@cache
def _announce(cached: bool) -> None:
    when = (
        "This happens once for each kind of job"
        if cached
        else "Unless NUMBA_CACHE_DIR names a writable folder, this happens each run"
    )
    log.info(f"Compiling for this machine. {when}, and takes some seconds.")


class _CompileProgress(event.Listener):
    """Shows our kernels being compiled. It also hears of the user's own numba code, and ignores that."""

    def __init__(self) -> None:
        self._while_compiling = ExitStack()

    def on_start(self, started: Any) -> None:
        if (cached := _is_cached.get(started.data["dispatcher"])) is not None:
            _announce(cached)
            self._while_compiling.enter_context(progress.stage("Compiling"))
            if gc.isenabled():  # The compiler makes many objects. Collecting them takes a tenth of its time.
                gc.disable()
                self._while_compiling.callback(gc.enable)

    def on_end(self, ended: Any) -> None:
        if ended.data["dispatcher"] in _is_cached:
            self._while_compiling.close()


event.register("numba:compile", _CompileProgress())


def _interpreted(function: F) -> F:
    @wraps(function)
    def call(*arguments: Any) -> Any:
        with np.errstate(all="ignore"):  # Hashes overflow on purpose.
            return function(*map(_as_compiled, arguments))

    return cast(F, call)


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
