"""Running blocks of rows on threads. Kernels release the GIL, so threads are enough."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from simcluster import progress
from simcluster.errors import InputError

T = TypeVar("T")
U = TypeVar("U")

_threads = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def set_threads(count: int) -> None:
    """Use this many threads from now on. Results do not depend on it."""
    if count < 1:
        raise InputError(f"threads must be at least 1, not {count}.")
    global _threads
    _threads = count


def threads() -> int:
    return _threads


def blocks(count: int, size: int) -> list[tuple[int, int]]:
    """(start, stop) ranges that cover `count` rows; one empty range if there are none."""
    return [(start, min(start + size, count)) for start in range(0, max(count, 1), size)]


def map_blocks(work: Callable[[int, int], T], count: int, size: int, label: str = "") -> list[T]:
    """`work(start, stop)` for each block, in order. A label shows progress.

    The blocks depend on `size` alone, so results are the same on any number of threads.
    """
    if count <= size:
        return [work(0, count)]
    ranges = blocks(count, size)
    pool = ThreadPoolExecutor(_threads)
    try:
        return list(progress.track(pool.map(lambda block: work(*block), ranges), label, len(ranges)))
    finally:
        pool.shutdown(cancel_futures=True)


def side_by_side(one: Callable[[], T], other: Callable[[], U]) -> tuple[T, U]:
    """The results of two tasks that need nothing of each other. Ctrl-C stops the first one at once."""
    if _threads == 1:
        return one(), other()
    with ThreadPoolExecutor(1) as pool:
        later = pool.submit(other)
        return one(), later.result()
