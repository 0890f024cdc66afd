"""Compiling kernels with numba, and loading them from its cache."""

import gc
import logging
import threading
from collections.abc import Callable
from contextlib import ExitStack, suppress
from functools import cache, partial
from typing import Any, cast

import numba
from llvmlite import binding, ir
from numba.core import event
from numba.core.caching import CompileResultCacheImpl, FunctionCache
from numba.extending import lower_builtin, register_jitable, type_callable

from simcluster import progress
from simcluster.kernels import new_steps, prefetch_address
from simcluster.kernels.fingerprint import fingerprint
from simcluster.kernels.interpreter import interpret

log = logging.getLogger("simcluster")

# Kernels get every buffer from their caller, so they need no reference counts. `_nrt` turns those off.
# The option is private, but without it, comparing titles takes several times as long.
_OPTIONS: dict[str, Any] = {"error_model": "numpy", "_nrt": False}
# C never calls a kernel, and none has array expressions to rewrite. Leaving those out shortens compiling.
_OPTIONS |= {"no_cfunc_wrapper": True, "no_rewrites": True}

_is_cached: dict[Any, bool] = {}  # for each of our compiled kernels
_one_at_a_time = threading.Lock()  # or two threads would each compile their own copy of a kernel


def runnable(function: Callable[..., Any]) -> Callable[..., Any]:
    if cast(Any, numba.config).DISABLE_JIT:
        return partial(interpret, function)
    with _one_at_a_time:
        return partial(_call, _compiled(function))


def _call(compiled: Any, *arguments: Any) -> Any:
    try:  # `signatures` would say the same as `overloads`, but it hashes every type on each call.
        return compiled(*arguments) if compiled.overloads else _call_on_large_stack(compiled, arguments)
    except OSError:  # The cache could not be saved, as on a full disk. The code is compiled by now.
        return compiled(*arguments)


def _call_on_large_stack(function: Any, arguments: tuple[Any, ...]) -> Any:
    """CPython keeps its frames in small chunks, and asks the system for one whenever a call passes an edge.

    The compiler recurses deeply, and loses a sixth of its time that way. A large frame gets a large chunk,
    in which the calls below it fit too.
    """
    return function(*arguments)


_call_on_large_stack.__code__ = _call_on_large_stack.__code__.replace(co_stacksize=1 << 16)


class _MachineCode(CompileResultCacheImpl):
    def reduce(self, cres: Any) -> tuple[Any, ...]:
        """What is cached of a kernel. Two parts that numba would add take most of the time to load.

        One is LLVM code for other kernels to link in. Only Python calls ours, so an outline that names the
        entry point will do. The other is each step's environment of Python objects, which ours never use.
        """
        outline = f'define void @"{cres.fndesc.llvm_cpython_wrapper_name}"() {{ ret void }}'
        cres.library._shared_module = binding.parse_assembly(outline)
        *parts, _environments = super().reduce(cres)
        return *parts, ()


class _Cache(FunctionCache):
    _impl_class = _MachineCode

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        """numba would first import its whole compiler, which takes a quarter of a second."""
        with suppress(OSError):
            return self._load_overload(sig, target_context)


@cache
def _compiled(function: Any) -> Any:
    # numba names a cache file after the function, and checks only the function's own source file.
    # With the fingerprint in the name, it also notices an edit to a step or a constant elsewhere.
    function.__qualname__ = f"{function.__name__}_{fingerprint(function, _OPTIONS)}"
    compiled = numba.njit(**_OPTIONS, nogil=True)(function)
    try:
        compiled._cache, _is_cached[compiled] = _Cache(function), True
    except RuntimeError:  # No folder for the cache is writable.
        _is_cached[compiled] = False
    return compiled


type_callable(prefetch_address)(lambda context: lambda address: numba.void)


@lower_builtin(prefetch_address, numba.int64)  # type: ignore[untyped-decorator]
def _prefetch_instruction(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    pointer, number = builder.inttoptr(arguments[0], ir.IntType(8).as_pointer()), ir.IntType(32)
    kind = ir.FunctionType(ir.VoidType(), [pointer.type, number, number, number])
    function = builder.module.declare_intrinsic("llvm.prefetch", [pointer.type], kind)
    builder.call(function, [pointer, number(0), number(3), number(1)])  # to read, into every cache, data
    return context.get_dummy_value()


@cache
def _announce(cached: bool) -> None:
    when = (
        "This happens once for each kind of job"
        if cached
        else "Unless NUMBA_CACHE_DIR names a writable folder, this happens each run"
    )
    log.info(f"Compiling for this machine. {when}, and takes some seconds.")


class _Compiling(event.Listener):
    """Prepares and shows the compiling of our kernels. It ignores that of the user's own numba code."""

    def __init__(self) -> None:
        self._while_compiling = ExitStack()

    def on_start(self, started: Any) -> None:
        if (cached := _is_cached.get(started.data["dispatcher"])) is not None:
            while new_steps:  # a cached kernel needs none of them
                register_jitable(**_OPTIONS, forceinline=True)(new_steps.pop())
            _announce(cached)
            self._while_compiling.enter_context(progress.stage("Compiling"))
            if gc.isenabled():  # The compiler makes many objects. Collecting them takes a tenth of its time.
                gc.disable()
                self._while_compiling.callback(gc.enable)

    def on_end(self, ended: Any) -> None:
        if ended.data["dispatcher"] in _is_cached:
            self._while_compiling.close()


event.register("numba:compile", _Compiling())
