"""Refusing, early, an input that this machine cannot hold."""

from functools import cache

from simcluster import options
from simcluster.errors import InputError

# Any machine that runs Python holds this much, so smaller inputs skip the look-up.
_FEW_ROWS = 100_000
_FEW_BYTES = 1 << 26


@cache
def memory() -> int:
    import psutil

    return psutil.virtual_memory().total


def check_rows(count: int, name: str) -> None:
    if count > _FEW_ROWS and count > (limit := memory() // options.MEMORY_PER_ROW):
        raise InputError(
            f"{name} has {count:,} rows, and this machine's memory holds {limit:,}. "
            "Split it, for example by category, or use a larger machine."
        )


def check_size(size: int, name: str, packed: int | None = None) -> None:
    """`size` is in bytes, unpacked; `packed` is the size of the compressed file that holds them."""
    if packed and size > max(options.MAX_UNPACKED_BYTES, packed * options.MAX_UNPACKED_RATIO):
        raise InputError(
            f"{name} unpacks to over {options.MAX_UNPACKED_BYTES >> 20} MB and over "
            f"{options.MAX_UNPACKED_RATIO} times its size. If that is expected, save it as plain CSV first."
        )
    if size > _FEW_BYTES and size > (limit := memory() // options.MEMORY_PER_BYTE):
        raise InputError(
            f"{name} holds over {limit >> 20:,} MB, which is the most that this machine's memory allows. "
            "Split it, leave out columns, or use a larger machine."
        )
