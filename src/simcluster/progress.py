"""Progress of long work. The library only logs it; the CLI draws the records as bars."""

import logging
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import TypeVar

T = TypeVar("T")

log = logging.getLogger("simcluster.progress")


def _report(label: str, done: int, total: int | None) -> None:
    if label:
        log.debug(label, extra={"done": done, "total": total})


def track(steps: Iterable[T], label: str, total: int) -> Iterator[T]:
    """Yield the steps, logging how many are done. The work is over when `done == total`."""
    _report(label, 0, total)
    for done, step in enumerate(steps, 1):
        yield step
        _report(label, done, total)


@contextmanager
def stage(label: str) -> Iterator[None]:
    """Log the start and the end of work whose length is unknown."""
    _report(label, 0, None)
    try:
        yield
    finally:
        _report(label, 1, 1)
