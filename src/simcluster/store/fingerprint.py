"""A fingerprint of the code and data that an index's derived arrays depend on."""

from collections.abc import Iterator
from functools import cache
from pathlib import Path

from xxhash import xxh3_64

from simcluster.vectors import starter

_PACKAGE = Path(__file__).parents[1]
# The code that derives the arrays, with its word lists and record layouts. A folder counts whole.
DERIVING_CODE = (
    "arrays.py",
    "catalogue.py",
    "matching/features",
    "search",
    "store/base.py",
    "tables/id_lookup.py",
    "text",
    "vectors",
)
ALL_CODE = (".",)
_TEXT_SUFFIXES = (".py", ".toml", ".txt")


@cache
def fingerprint(code: tuple[str, ...] = DERIVING_CODE) -> str:
    """The same for every install of one version, wherever and whenever it was made."""
    checksum = xxh3_64()
    for root in (*(_PACKAGE / name for name in code), starter.FOLDER):
        for path in _files_in(root):
            checksum.update(path.name.encode() + b"\0" + _content(path))
    return checksum.hexdigest()


def _files_in(path: Path) -> Iterator[Path]:
    if path.is_file():
        yield path
    elif path.is_dir():
        for child in sorted(path.iterdir(), key=lambda child: child.name):
            if child.name != "__pycache__" and not child.name.startswith("."):
                yield from _files_in(child)


def _content(path: Path) -> bytes:
    content = path.read_bytes()
    return content.replace(b"\r\n", b"\n") if path.suffix in _TEXT_SUFFIXES else content
