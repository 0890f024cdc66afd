"""Plain errors for what can go wrong on disk."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from simcluster.errors import StoreError


class DamageError(StoreError):
    """A file of an index is not as it was written."""


def damaged(folder: Path, fault: str) -> DamageError:
    return DamageError(
        f"The index {folder} is damaged: {fault}. "
        "Restore it from a backup, or run build-index with --replace."
    )


@contextmanager
def writing_to(folder: Path) -> Iterator[None]:
    try:
        yield
    except (OSError, sqlite3.Error) as error:
        cause = (error.strerror or "a write was cut short") if isinstance(error, OSError) else error
        raise StoreError(
            f"Cannot write to {folder}: {cause}. Check its free space and permissions."
        ) from error
