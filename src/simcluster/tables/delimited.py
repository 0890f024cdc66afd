"""CSV, TSV and plain lines."""

import csv
import io
import logging
import re
from collections.abc import Collection, Iterator
from itertools import islice
from typing import Any, NamedTuple

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from simcluster.errors import InputError
from simcluster.tables import arrow, formulas, headers, limits, names
from simcluster.tables.layout import SAMPLE_ROWS, Layout, assemble, find_layout
from simcluster.tables.quotes import mend_quotes
from simcluster.tables.style import Style

log = logging.getLogger("simcluster")

DELIMITERS = "\t,;|"
_SAMPLE_BYTES = 1 << 18
_EXCEL_HINT = re.compile(rb'"?sep=([\t,;|])"?[\t,;|]*(?:\r\n?|\n)')


class Dialect(NamedTuple):
    delimiter: str
    padded: bool  # a space follows each delimiter
    rows: list[list[str]]  # the first few
    layout: Layout

    @property
    def width(self) -> int:
        return len(self.rows[self.layout.top]) if self.rows else 0

    @property
    def regularity(self) -> float:
        """The share of rows that are as wide as the first."""
        widths = [len(row) for row in self.rows[self.layout.top :] if any(map(str.strip, row))]
        return widths.count(self.width) / max(len(widths), 1)


def read_delimited(
    data: bytes, name: str, suffix: str, delimiter: str | None, expected: Collection[str]
) -> pa.Table:
    """Read UTF-8 text as a table, or as one title a line when no delimiter divides it."""
    if hint := _EXCEL_HINT.match(data):
        delimiter, data = delimiter or hint[1].decode(), data[hint.end() :]
    if data.startswith(b"```"):
        raise InputError(f"{name} starts with a Markdown code fence. Remove the ``` lines.")
    csv.field_size_limit(2**31 - 1)  # cell length is checked later, for every format alike
    is_csv = suffix in (".csv", ".tsv")
    if delimiter:
        dialect = _try(data, _checked(delimiter), expected)
    elif found := _sniff(data, is_csv, expected):
        dialect = found
    else:
        return _read_lines(data, name, is_csv, expected)
    data, doubt = mend_quotes(data, dialect.delimiter, dialect.width)
    if doubt:
        log.warning("In %s, %s", name, doubt)
    header = [[formulas.restore(cell) for cell in row] for row in dialect.rows[: dialect.layout.body]]
    written = list(map(arrow.to_arrow, _columns(data, dialect, name)))
    columns = list(map(_restored, written))
    # A file in which some cell was guarded must not lose its guards on the way back.
    guarded = any(
        ours is not theirs and ours != theirs for ours, theirs in zip(columns, written, strict=True)
    )
    guarded |= header != [list(row) for row in dialect.rows[: dialect.layout.body]]
    style = Style(dialect.delimiter if dialect.delimiter in ";|" else ",", guarded)
    return style.noted_on(assemble(header, dialect.layout, columns, name))


def _checked(delimiter: str) -> str:
    delimiter = "\t" if delimiter in ("tab", r"\t") else delimiter
    if len(delimiter.encode()) != 1 or delimiter in '"\r\n':
        raise InputError(f"The delimiter must be one character such as , ; | or 'tab', not {delimiter!r}.")
    return delimiter


def _reader(data: bytes, delimiter: str, padded: bool) -> Any:
    lines = io.TextIOWrapper(io.BytesIO(data), "utf-8", "ignore", newline="")
    return csv.reader(lines, delimiter=delimiter, skipinitialspace=padded)


def _try(data: bytes, delimiter: str, expected: Collection[str]) -> Dialect:
    """How the first rows read with this delimiter."""
    sample = data[:_SAMPLE_BYTES]
    width = len(next(_reader(sample, delimiter, False), ()))
    sample, _ = mend_quotes(sample, delimiter, width)
    rows = list(islice(_reader(sample, delimiter, False), SAMPLE_ROWS))
    layout = find_layout(rows, expected)
    later_cells = [cell for cell in rows[layout.top][1:] if cell] if rows else []
    if padded := bool(later_cells) and all(cell.startswith(" ") for cell in later_cells):
        rows = list(islice(_reader(sample, delimiter, True), SAMPLE_ROWS))
    return Dialect(delimiter, padded, rows, layout)


def _sniff(data: bytes, is_csv: bool, expected: Collection[str]) -> Dialect | None:
    """The delimiter that gives the likeliest table. `csv.Sniffer` would split "Crackers, Sea Salt"."""
    tried = [_try(data, mark, expected) for mark in DELIMITERS if mark.encode() in data[:_SAMPLE_BYTES]]

    def is_table(dialect: Dialect) -> bool:
        if dialect.width < 2:
            return False
        top, _, known_names = dialect.layout
        if known_names >= 2 or (is_csv and known_names and not top):
            return True
        if is_csv:
            return dialect.regularity >= (0.95 if dialect.padded else 0.6)
        # Without a header, "Cola 1,5 l" is a title and "17,Cola" a row.
        is_row = known_names or dialect.delimiter == "\t" or " " not in dialect.rows[0][0]
        return dialect.regularity >= 0.95 and not dialect.padded and not top and bool(is_row)

    tables = filter(is_table, tried)
    return max(tables, key=lambda d: (d.layout.known_names, d.regularity, d.width), default=None)


def _columns(data: bytes, dialect: Dialect, name: str) -> list[Any]:
    numbers = [str(number) for number in range(dialect.width)]
    if not dialect.padded and not dialect.layout.top:
        try:
            table = pyarrow.csv.read_csv(
                arrow.reader_of(data),
                pyarrow.csv.ReadOptions(column_names=numbers, block_size=1 << 22),
                pyarrow.csv.ParseOptions(delimiter=dialect.delimiter, newlines_in_values=True),
                pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(numbers, arrow.TEXT), check_utf8=False),
            )
            return table.slice(dialect.layout.body).columns
        except pa.ArrowInvalid:
            pass  # rows of other widths: Arrow can neither fill them nor say on which line they are
    columns: list[list[str]] = [[] for _ in numbers]
    for row in _even_rows(data, dialect, name):
        for column, cell in zip(columns, row, strict=True):
            column.append(cell)
    return columns


def _even_rows(data: bytes, dialect: Dialect, name: str) -> Iterator[list[str]]:
    """The body's rows, filled up to the header's width."""
    reader, width, short = _reader(data, dialect.delimiter, dialect.padded), dialect.width, []
    for count, row in enumerate(islice(reader, dialect.layout.body, None)):
        limits.check_rows(count, name)
        if len(row) != width:
            if not "".join(row).strip():
                continue
            if "".join(row[width:]).strip():
                raise InputError(
                    f"Line {reader.line_num:,} of {name} has {len(row)} cells, not {width}: "
                    f"{dialect.delimiter.join(row)[:100]!r}. "
                    f"Put quotes around a cell that holds {dialect.delimiter!r}, or name another --delimiter."
                )
            if len(row) < width:
                short.append(reader.line_num)
            row = (row + [""] * width)[:width]
        yield row
    if short and dialect.rows[dialect.layout.top][-1].strip():
        log.warning(
            "%d of the rows in %s end early, first on line %d. Their last cells count as empty.",
            *(len(short), name, short[0]),
        )


def _restored(column: pa.Array) -> pa.Array:
    return arrow.rewritten(column, arrow.starts_with_any(arrow.to_strings(column), "'"), formulas.restore)


def _read_lines(data: bytes, name: str, is_csv: bool, expected: Collection[str]) -> pa.Table:
    """One column. In a CSV file its cells may be quoted; elsewhere every character is the title's own."""
    limits.check_rows(data.count(b"\n"), name)
    if is_csv:
        unused = next((chr(code) for code in range(31, 13, -1) if code not in data), "\x1f")
        return read_delimited(data, name, ".csv", unused, expected)
    if b"\r" in data:
        data = data.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    lines = pc.split_pattern(arrow.to_arrow([data.decode().strip("\n")]), "\n").values
    first = lines[0].as_py()
    has_header = names.key(first) in map(names.key, expected) or (
        headers.is_known(first) and headers.names_text(first)
    )
    return assemble([[first]], Layout(0, has_header, 0), [lines[int(has_header) :]], name)
