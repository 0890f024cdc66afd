"""Refusing, early, an input that this machine cannot hold."""

import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from simcluster.errors import InputError

MAX_CELL_BYTES = 1_000_000
MAX_UNPACKED_BYTES = 256 << 20  # past this, a packed file may unpack to MAX_UNPACKED_RATIO times its size
MAX_UNPACKED_RATIO = 100
MEMORY_PER_ROW = 1_500  # bytes of memory that an input needs for each row
MEMORY_PER_BYTE = 8  # and for each of its bytes

# Any machine or container that runs this program holds this much, so smaller inputs skip the look-up.
_FEW_ROWS = 100_000
_FEW_BYTES = 1 << 24


@cache
def memory(root: Path = Path("/")) -> int:
    """The bytes that this process may use: the machine's, or a container's lower cap."""
    import psutil

    return min([psutil.virtual_memory().total, *_container_caps(root)])


def _container_caps(root: Path) -> Iterator[int]:
    """The caps of this process's control group and of the groups above it, in both versions of Linux's."""
    groups = _text_of(root / "proc/self/cgroup")
    for version_1, group in re.findall(r"(?m)^\d+:(?:|([^:]*\bmemory\b[^:]*)):/(.*)$", groups):
        mount, file = ("memory", "memory.limit_in_bytes") if version_1 else ("", "memory.max")
        for folder in (Path(group), *Path(group).parents):
            if (cap := _text_of(root / "sys/fs/cgroup" / mount / folder / file)).isdecimal():
                yield int(cap)


def _text_of(path: Path) -> str:
    try:
        return path.read_text().strip()
    except OSError:
        return ""


def fits(size: int) -> bool:
    return size <= _FEW_BYTES or size <= memory() // MEMORY_PER_BYTE


def check_rows(count: int, name: str) -> None:
    if count > _FEW_ROWS and count > (limit := memory() // MEMORY_PER_ROW):
        raise InputError(
            f"{name} has {count:,} rows, and the memory here holds {limit:,}. "
            "Split it, for example by category, or give it more memory."
        )


def check_size(size: int, name: str, packed: int | None = None) -> None:
    """`size` is in bytes, unpacked; `packed` is the size of the compressed file that holds them."""
    if packed and size > max(MAX_UNPACKED_BYTES, packed * MAX_UNPACKED_RATIO):
        raise InputError(
            f"{name} unpacks to over {MAX_UNPACKED_BYTES >> 20} MB and over "
            f"{MAX_UNPACKED_RATIO} times its size. If that is expected, save it as plain CSV first."
        )
    if not fits(size):
        raise InputError(
            f"{name} holds over {memory() // MEMORY_PER_BYTE >> 20:,} MB, the most that the memory allows. "
            "Split it, leave out columns, or give it more memory."
        )
