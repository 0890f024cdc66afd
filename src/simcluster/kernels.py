"""The one way that kernels are compiled: serial, without the GIL, cached on disk."""

import logging
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from itertools import chain
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy as np
from llvmlite import ir
from numba.core import cgutils, event
from numba.core.caching import FunctionCache
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler
from numba.extending import intrinsic

F = TypeVar("F", bound=Callable[..., Any])

log = logging.getLogger("simcluster")

# Kernels get every buffer from their caller. That lets them run without reference counts (`_nrt`),
# whose atomic updates of shared arrays would make threads wait for each other.
_OPTIONS: dict[str, Any] = {"nogil": True, "error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}
_INLINED: dict[str, Any] = {"no_cpython_wrapper": True, "forceinline": True}

# Widens an unsigned field, and makes a constant share the compiled code of a variable.
as_int: Callable[[Any], int] = cast(Any, np.int64)


@cache
def _last_edit() -> float:
    """numba watches only a kernel's own file, but compiles in steps and constants from others."""
    package = Path(__file__).parent
    return max(
        file.stat().st_mtime
        for folder in ("text", "search", "matching")
        for file in chain((package / folder).rglob("*.py"), (package / folder).glob("data/*.toml"))
    )


class _QuickCache(FunctionCache):
    """Loads machine code without first setting up the compiler, which takes a fifth of a second."""

    def _index_key(self, signature: Any, codegen: Any) -> Any:
        return (*super()._index_key(signature, codegen), _last_edit())

    def load_overload(self, signature: Any, context: Any) -> Any:
        with self._guard_against_spurious_io_errors():
            return self._load_overload(signature, context)

    def save_overload(self, signature: Any, compiled: Any) -> None:
        with suppress(OSError):  # a full disk costs only the next run's time
            super().save_overload(signature, compiled)


def kernel(function: F) -> F:
    """Compile a function that Python calls. It may not allocate or return arrays."""
    compiled = numba.njit(**_OPTIONS)(function)
    with suppress(RuntimeError):  # no folder for the cache is writable
        compiled._cache = _QuickCache(function)
    return cast(F, compiled)


class _InlinedCode(JITCodeLibrary):
    """Code that only runs inside kernels. Optimising it and making machine code of it is left to them."""

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_specific(self) -> None:
        self._finalized = True
        self._get_module_for_linking()  # keeps a copy for the callers
        for function in self._final_module.functions:
            if not function.is_declaration:
                function.linkage = "available_externally"
        super()._finalize_specific()


class _StepCompiler(Compiler):
    def compile_extra(self, function: Any) -> Any:
        self.state.library = _InlinedCode(self.state.targetctx.codegen(), function.__qualname__)
        return super().compile_extra(function)


def step(function: F) -> F:
    """Compile a function that only kernels call."""
    return cast(F, numba.njit(**_OPTIONS, **_INLINED, pipeline_class=_StepCompiler)(function))


@intrinsic
def _prefetch(typing_context: Any, array: Any, position: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        data = context.make_array(array)(context, builder, arguments[0]).data
        address = builder.bitcast(builder.gep(data, [arguments[1]]), cgutils.voidptr_t)
        kind = ir.FunctionType(ir.VoidType(), [address.type, *[cgutils.int32_t] * 3])
        function = builder.module.declare_intrinsic("llvm.prefetch", [address.type], kind)
        builder.call(function, [address, *map(cgutils.int32_t, (0, 3, 1))])  # read, into every cache, data
        return context.get_dummy_value()

    return numba.void(array, numba.int64), generate


# Starts to fetch `array[position]`, so that the waits for many scattered places overlap.
prefetch: Callable[[Any, int], None] = cast(Any, _prefetch)


@cache
def _announce(cached: bool) -> None:
    when = (
        "This happens once"
        if cached
        else "Unless NUMBA_CACHE_DIR names a writable folder, this happens each run"
    )
    log.info(f"Compiling for this machine. {when}, and takes some seconds.")


class _Announcer(event.Listener):
    def on_start(self, started: Any) -> None:
        compiled = started.data["dispatcher"]
        if (
            compiled.py_func.__module__.startswith("simcluster")
            and "forceinline" not in compiled.targetoptions
        ):
            _announce(isinstance(compiled._cache, _QuickCache))

    def on_end(self, ended: Any) -> None:
        pass


event.register("numba:compile", _Announcer())
