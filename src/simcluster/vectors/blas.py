"""Keeping NumPy's matrix products on one thread.

Ours are small. More threads gain nothing on them, stall on a busy machine, and can change the rounding.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

from threadpoolctl import ThreadpoolController

find_blas = cache(ThreadpoolController)


@contextmanager
def one_blas_thread() -> Iterator[None]:
    with find_blas().limit(limits=1, user_api="blas"):
        yield
