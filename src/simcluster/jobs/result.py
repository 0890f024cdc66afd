"""What every job returns: a table that can be shown, written or turned into a DataFrame."""

import html
import os
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, NamedTuple, Self

from simcluster.arrays import Array
from simcluster.tables.rows import Rows
from simcluster.tables.style import PLAIN, Style
from simcluster.tables.wording import counted, shorten
from simcluster.tables.write import Columns, row_count, rows_of, text_of, write_table

if TYPE_CHECKING:
    import pandas as pd

_SHOWN_ROWS = 10
_SHOWN_CHARACTERS = 60


class Origin(NamedTuple):
    """The input rows that a result's rows or cells stand for."""

    rows: Rows
    # -1 for no row. A text names the result's column that holds the rows' ids. None: every row, in order.
    positions: Array | str | None = None
    column: str | None = None  # None: the ids


class Origins(NamedTuple):
    """What in a result comes from the input, so that `to_frame` can give a DataFrame back as it was."""

    rows: Origin | None = None  # the result starts with all the columns of these rows
    columns: Mapping[str, Origin] = {}


class Result(ABC):
    origins: Origins = Origins()
    style: Style = PLAIN  # in which it is written as CSV
    notes: list[str]  # what a user should know, such as rows that had no text

    @abstractmethod
    def columns(self) -> Columns:
        """The result as a table."""

    def with_origins(self, rows: Rows | None = None, columns: Mapping[str, Origin] | None = None) -> Self:
        """Note that the result starts with all of `rows`, or where some of its `columns` come from."""
        self.origins = Origins(None if rows is None else Origin(rows), columns or {})
        return self

    def to_frame(self) -> "pd.DataFrame":
        """The result as a DataFrame. One that was given as input keeps its index and its types."""
        from simcluster.jobs.frames import to_frame

        return to_frame(self.columns(), self.origins)

    def write(self, path: str | os.PathLike[str]) -> None:
        """Write .csv, .tsv, .jsonl, .parquet or .xlsx, atomically."""
        write_table(self.columns(), path, style=self.style)

    def __len__(self) -> int:
        return row_count(self.columns())

    def _preview(self) -> tuple[str, list[list[str]]]:
        """A heading, and the header and first rows as short text."""
        columns = self.columns()
        count = row_count(columns)
        heading = f"{type(self).__name__}: {counted(count, 'row')}"
        heading += f", the first {_SHOWN_ROWS} shown" if count > _SHOWN_ROWS else ""
        rows = [tuple(columns), *rows_of(columns, 0, _SHOWN_ROWS)]
        return heading, [[shorten(text_of(value), _SHOWN_CHARACTERS) for value in row] for row in rows]

    def __repr__(self) -> str:
        heading, rows = self._preview()
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        lines = ("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)
        return "\n".join([heading, *lines, *self.notes])

    def _repr_html_(self) -> str:
        def tagged(tag: str, texts: Iterable[str]) -> str:
            return "".join(f"<{tag}>{html.escape(text)}</{tag}>" for text in texts)

        heading, (header, *rows) = self._preview()
        body = "".join(f"<tr>{tagged('td', row)}</tr>" for row in rows)
        return f"<table><tr>{tagged('th', header)}</tr>{body}</table>{tagged('p', [heading, *self.notes])}"


class Listing(Result):
    """A result that is only a table."""

    def __init__(self, columns: Columns, notes: Iterable[str] = (), origins: Origins | None = None) -> None:
        self.origins = origins or Origins()
        self._columns = columns
        self.notes = list(notes)

    def columns(self) -> Columns:
        return self._columns
