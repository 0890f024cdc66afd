"""Finding the text column and the id column, by name and by content."""

import re
from collections import Counter

import pyarrow as pa
import pyarrow.compute as pc

from simcluster.errors import InputError
from simcluster.tables import arrow, names

_SAMPLE = 500
_WORD = re.compile(r"[^\W\d_]{2,}")
_CODE = re.compile(r"(?!-?\d*[.,]\d+$)\S*\d\S*")
_ROUNDED = r"^\d(?:[.,]\d+)?E\+\d\d$"


def _sample(table: pa.Table, column: str) -> list[str]:
    cells = table[column]
    return [cells[at].as_py() for at in range(0, len(cells), len(cells) // _SAMPLE + 1)]


def _wordiness(cells: list[str]) -> float:
    """Words in a row, counting repeated cells once: high for titles, low for categories, 0 for numbers."""
    texts = {cell for cell in cells if not cell.startswith(("http://", "https://"))}
    return sum(min(len(_WORD.findall(text)), 12) for text in texts) / max(len(cells), 1)


def _named(table: pa.Table, keys: tuple[str, ...]) -> list[str]:
    found = [column for column in table.column_names if names.key(column) in keys]
    return sorted(found, key=lambda column: keys.index(names.key(column)))


def find_text(table: pa.Table, id_column: str | None, name: str) -> str:
    columns = [column for column in table.column_names if column != id_column] or table.column_names
    wordiness = {column: _wordiness(_sample(table, column)) for column in columns}
    named = [column for column in _named(table, names.TEXT) if column in columns]
    if named:
        return next((column for column in named if wordiness[column]), named[0])
    if len(table.column_names) == 1:
        return columns[0]
    worded = [column for column in columns if wordiness[column] and names.key(column) not in names.IDS]
    likely = [column for column in worded if names.key(column) not in names.KNOWN]
    if len(table.column_names) == 2:  # ids and one more, such as a list of brands or of aisles
        likely = likely or worded
    likely = [column for column in likely if re.search("title|name", column, re.IGNORECASE)] or likely
    likely.sort(key=wordiness.__getitem__, reverse=True)
    if len(likely) == 1 or (likely and wordiness[likely[0]] >= 2 * wordiness[likely[1]]):
        return likely[0]
    raise InputError(
        f"Which column of {name} holds the titles? Name it with --text. "
        f"The columns are: {names.listed(table.column_names)}."
    )


def find_id(table: pa.Table, text_columns: tuple[str, ...]) -> str | None:
    """The column of ids, or None. One that is plainly named so is returned even if it has faults."""
    ids, codes = (
        [column for column in _named(table, keys) if column not in text_columns]
        for keys in (names.IDS, names.CODES)
    )
    if ids:
        if names.key(ids[0]) == "id":
            return ids[0]
        return next((column for column in ids if _is_unique(table[column])), ids[0])
    first = table.column_names[0]
    if first not in text_columns and names.key(first) not in names.KNOWN:
        is_code = all(map(_CODE.fullmatch, _sample(table, first)))
        codes += [first] if is_code or re.search(r"(?:[\W_][iI]|I)[dD]$", first) else []
    return next((column for column in codes if _is_unique(table[column])), None)


def _is_unique(cells: pa.ChunkedArray) -> bool:
    return not arrow.is_blank(cells).any() and len(pc.unique(cells)) == len(cells)


def check_ids(table: pa.Table, column: str, name: str) -> None:
    cells = table[column]
    rounded = next((cell for cell in _sample(table, column) if re.match(_ROUNDED, cell)), None)
    fix = "Mend it, name another column with --id, or number the rows with --id none."
    if rounded:
        raise InputError(
            f"The id {rounded!r} in column {column!r} of {name} is a long number that a spreadsheet "
            f"has rounded; export the column as text. {fix}"
        )
    if (blank := arrow.is_blank(cells)).any():
        row = int(blank.argmax())
        shown = ", ".join(values[row].as_py() for values in table.columns)[:80]
        raise InputError(f"Row {row + 1:,} of {name} ({shown!r}) has no id in column {column!r}. {fix}")
    if len(pc.unique(cells)) < len(cells):
        ids = cells.to_pylist()
        repeated = next(value for value, count in Counter(ids).items() if count > 1)
        first = ids.index(repeated)
        raise InputError(
            f"The id {repeated!r} is repeated in column {column!r} of {name}, "
            f"in rows {first + 1:,} and {ids.index(repeated, first + 1) + 1:,}. {fix}"
        )
