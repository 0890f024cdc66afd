"""Standard error: the library's log as notes, errors, and on a terminal, progress bars."""

import logging
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NoReturn

import typer

from simcluster import progress

log = logging.getLogger("simcluster")

_CONTROL = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def harmless(text: str) -> str:
    """The text without characters that a terminal would act on."""
    return _CONTROL.sub("\ufffd", text)


def fail(message: str) -> NoReturn:
    typer.echo(f"{typer.style('Error:', 'red', bold=True)} {harmless(message)}", err=True)
    raise typer.Exit(1)


class _Notes(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        if record.name != progress.log.name:
            prefix = "Warning: " if record.levelno >= logging.WARNING else ""
            print(harmless(prefix + self.format(record)), file=sys.stderr)


class _Bars(logging.Handler):
    """A bar for each piece of work under way, below a clock that runs for the whole command."""

    def __init__(self) -> None:
        from rich.console import Console
        from rich.progress import BarColumn, Progress, TaskID, TaskProgressColumn, TimeElapsedColumn

        super().__init__()
        columns = ("{task.description}", BarColumn(), TaskProgressColumn(), TimeElapsedColumn())
        console = Console(stderr=True, markup=False, highlight=False, emoji=False, soft_wrap=True)
        self._bars = Progress(
            *columns, console=console, transient=True, redirect_stdout=False, refresh_per_second=5
        )
        self._tasks: dict[str, TaskID] = {}
        self._bars.add_task("Working", total=None)
        self._bars.start()

    def emit(self, record: logging.LogRecord) -> None:
        label, done, total = record.getMessage(), vars(record)["done"], vars(record)["total"]
        if done == total:
            if label in self._tasks:
                self._bars.remove_task(self._tasks.pop(label))
        elif label in self._tasks:
            self._bars.update(self._tasks[label], completed=done, total=total)
        else:
            self._tasks[label] = self._bars.add_task(label, completed=done, total=total)

    def close(self) -> None:
        self._bars.stop()
        super().close()


@contextmanager
def shown(quiet: bool) -> Iterator[None]:
    notes = _Notes()
    log.addHandler(notes)
    log.setLevel(logging.WARNING if quiet else logging.INFO)
    if sys.stderr.isatty() and not quiet:
        progress.log.addHandler(_Bars())
        progress.log.setLevel(logging.DEBUG)
    try:
        yield
    finally:
        end_progress()
        log.removeHandler(notes)
        log.setLevel(logging.NOTSET)


def end_progress() -> None:
    """Take the bars off the screen, before anything else is drawn there."""
    for handler in list(progress.log.handlers):
        progress.log.removeHandler(handler)
        handler.close()
