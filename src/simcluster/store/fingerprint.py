"""A fingerprint of the code and data that an index's derived arrays depend on."""

from collections.abc import Iterator
from functools import cache
from pathlib import Path

from xxhash import xxh3_64_hexdigest

from simcluster.store.files import sum_file
from simcluster.vectors import starter

_PACKAGE = Path(__file__).parents[1]
# The code that derives the arrays, with its word lists and record layouts. A folder counts whole.
DERIVING_CODE = (
    "arrays.py",
    "catalogue.py",
    "matching/features",
    "search",
    "store/base.py",
    "tables/arrow.py",
    "tables/id_lookup.py",
    "text",
    "vectors",
)
ALL_CODE = (".",)
_TEXT_SUFFIXES = (".py", ".toml", ".txt")


@cache
def fingerprint(code: tuple[str, ...] = DERIVING_CODE) -> str:
    """The same for every install of one version, wherever and whenever it was made."""
    roots = (*(_PACKAGE / name for name in code), starter.FOLDER)
    sums = [f"{path.name} {_sum(path)}" for root in roots for path in _files_in(root)]
    return xxh3_64_hexdigest("\n".join(sums).encode())


def _files_in(path: Path) -> Iterator[Path]:
    if path.is_file():
        yield path
    elif path.is_dir():
        for child in sorted(path.iterdir(), key=lambda child: child.name):
            if child.name != "__pycache__" and not child.name.startswith("."):
                yield from _files_in(child)


def _sum(path: Path) -> str:
    if path.suffix in _TEXT_SUFFIXES:
        return xxh3_64_hexdigest(path.read_bytes().replace(b"\r\n", b"\n"))
    return sum_file(path)
