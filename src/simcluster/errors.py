"""Errors that a user can act on. The CLI prints them without a traceback."""

from collections.abc import Iterator
from contextlib import contextmanager

from simcluster import spelling


class SimclusterError(Exception):
    """The base of every error that simcluster raises on purpose."""

    def __str__(self) -> str:
        return spelling.for_caller(super().__str__())


class InputError(SimclusterError, ValueError):
    """A table, an option or an argument cannot be used as given."""


class UnknownIdError(InputError):
    """No item has the id that was asked for."""


class StoreError(SimclusterError):
    """An index folder is missing, damaged, too new or cannot be written."""


class MissingExtraError(SimclusterError, ImportError):
    """A feature needs an optional dependency."""


@contextmanager
def needs_extra(extra: str) -> Iterator[None]:
    """Turn a failed import in the block into an error that holds the install command."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise MissingExtraError(
            f"This needs {error.name}, from the '{extra}' extra. "
            f'In the simcluster folder, run: pip install ".[{extra}]"'
        ) from error
