"""Plain errors for what can go wrong on disk."""

import sqlite3
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from simcluster.errors import StoreError

_MISSING = (FileNotFoundError, NotADirectoryError, IsADirectoryError)
# The last is what a missing table or column gives.
_BAD_CONTENT = ("SQLITE_CORRUPT", "SQLITE_NOTADB", "SQLITE_CONSTRAINT", "SQLITE_ERROR")


class DamageError(StoreError):
    """A file of an index is not as it was written."""


def damaged(folder: Path, fault: str) -> DamageError:
    return DamageError(
        f"The index {folder} is damaged: {fault}. "
        "Restore it from a backup, or run build-index with --replace."
    )


def unreadable(file: Path, folder: Path, error: Exception) -> StoreError:
    """Damage only if the file is missing or its content is wrong. Any other cause leaves the index sound."""
    cause = error.strerror if isinstance(error, OSError) else error
    fault = f"{file.relative_to(folder).as_posix()} cannot be read: {cause}"
    if isinstance(error, sqlite3.Error):
        code = getattr(error, "sqlite_errorname", "SQLITE_CORRUPT")  # text that is not UTF-8 has no code
        is_damage = code.startswith(_BAD_CONTENT) or _is_missing(file)
    else:
        is_damage = not isinstance(error, OSError) or isinstance(error, _MISSING)
    return damaged(folder, fault) if is_damage else _out_of_reach(folder, fault)


def _is_missing(file: Path) -> bool:
    try:
        return not stat.S_ISREG(file.stat().st_mode)
    except OSError as error:
        return isinstance(error, _MISSING)


def _out_of_reach(folder: Path, fault: object) -> StoreError:
    return StoreError(
        f"Cannot read the index {folder}: {fault}. This is no sign of damage. "
        "Check its permissions, its disk and the limit on open files."
    )


@contextmanager
def reading_from(folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise _out_of_reach(folder, error.strerror) from error


@contextmanager
def writing_to(folder: Path) -> Iterator[None]:
    try:
        yield
    except (OSError, sqlite3.Error) as error:
        cause = (error.strerror or "a write was cut short") if isinstance(error, OSError) else error
        raise StoreError(
            f"Cannot write to {folder}: {cause}. Check its free space and permissions."
        ) from error
