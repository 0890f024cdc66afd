"""Shortening the start and the end of a command's process. The library leaves its caller's process alone."""

import atexit
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from importlib import import_module
from pathlib import Path
from types import ModuleType

_WORTH_HUGE_PAGES = 10_000_000  # bytes


def postpone_numpy_tools() -> None:
    """SciPy reads each attribute of NumPy, and so would import its Fortran wrapper and its test tools."""
    import numpy

    def attribute_of(tool: str, name: str) -> object:
        return getattr(import_module(f"numpy.{tool}"), name)

    for tool in ("f2py", "testing"):
        stand_in = ModuleType(f"numpy.{tool}")
        vars(stand_in)["__getattr__"] = partial(attribute_of, tool)
        vars(numpy).setdefault(tool, stand_in)


def choose_allocator_for(table: Path) -> None:
    """Arrow's own allocator clears huge pages for each thread, which pays only for a large table."""
    if table.is_file() and table.stat().st_size < _WORTH_HUGE_PAGES:
        os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")  # read when Arrow is imported


@contextmanager
def without_teardown() -> Iterator[None]:
    """After a success, leave the memory to the system. Freeing each module and kernel takes a while.

    Exit handlers run in reverse order, so threads end and all later handlers run before this one.
    """
    succeeded = False

    @atexit.register
    def leave() -> None:
        if succeeded:
            for stream in filter(None, (sys.stdout, sys.stderr)):
                stream.flush()
            os._exit(0)

    try:
        yield
    except SystemExit as ended:
        succeeded = not ended.code
        raise
