"""Where a result goes: to a file, to a pipe as CSV, or to the terminal as a summary."""

import os
import stat
import sys
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from simcluster.cli.messages import end_progress, log
from simcluster.errors import InputError
from simcluster.tables.wording import counted

if TYPE_CHECKING:
    from simcluster.jobs.result import Result

_STANDARD_OUTPUT = Path("-")


def check_outputs(
    inputs: Iterable[Path | str | None],
    *tables: Path | None,
    report: Path | None = None,
    suffixes: Sequence[str] = (),
) -> None:
    """Refuse, before the work starts, an output that could not be written or would change an input.

    The first table is the main result, which goes to standard output unless it has a path.
    """
    from simcluster.cli.inputs import is_index
    from simcluster.tables.destinations import check_destination, is_input
    from simcluster.tables.write import SUFFIXES

    sources = [Path(source) for source in inputs if source]
    if _STANDARD_OUTPUT in tables[1:] and tables[0] in (None, _STANDARD_OUTPUT):
        raise InputError("Two tables would both go to standard output. Give one a file, as in -o FILE.")
    if (file := _redirected_output()) and is_input(file, sources):
        raise InputError("Standard output goes to an input, which is never written to. Choose another file.")
    paths = [path for path in (*tables, report) if path and path != _STANDARD_OUTPUT]
    for path in paths:
        check_destination(path, () if path is report else suffixes or SUFFIXES, sources)
        if is_index(path.parent):
            raise InputError(f"{path} would be inside an index, whose files are its own. Write elsewhere.")
        if sum(other.resolve() == path.resolve() for other in paths) > 1:
            raise InputError(f"Two outputs are both named {path}. Give each its own name.")
    if report:
        from simcluster.report.document import check_report_path

        check_report_path(report)


def check_questions(doubtful: Path | None) -> None:
    if doubtful and doubtful.exists():
        raise InputError(f"{doubtful} exists, and may hold your verdicts. Give --doubtful a new file.")


def _redirected_output() -> os.stat_result | None:
    """The file that standard output goes to, if it is one."""
    with suppress(OSError, ValueError):
        status = os.fstat(sys.stdout.fileno())
        return status if stat.S_ISREG(status.st_mode) else None
    return None


def write(result: "Result", path: Path) -> None:
    if path == _STANDARD_OUTPUT:
        from simcluster.tables.write import write_csv

        columns = result.columns()
        end_progress()
        write_csv(columns, sys.stdout.buffer, result.style)
        sys.stdout.buffer.flush()
    else:
        result.write(path)
        log.info("Wrote %s to %s.", counted(len(result), "row"), path)


def write_with_notes(result: "Result", path: Path) -> None:
    write(result, path)
    _note(result.notes)


def write_report(result: Any, path: Path | None) -> None:
    if path:
        result.report(path)
        log.info("Wrote the report to %s.", path)


def _note(notes: Iterable[str]) -> None:
    for text in notes:
        log.info("%s", text)


def deliver(result: "Result", path: Path | None, summarise: Callable[[], None]) -> None:
    """`summarise` draws the result for a person."""
    if path is None and sys.stdout.isatty():
        summarise()
    else:
        write(result, path or _STANDARD_OUTPUT)
    _note(result.notes)
