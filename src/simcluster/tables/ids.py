"""Finding the column of ids, and checking it."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from simcluster.arrays import Strings
from simcluster.errors import InputError
from simcluster.tables import arrow, headers, names
from simcluster.tables.families import Children, find_children, ids_with_children
from simcluster.tables.rows import Rows

_SAMPLE = 500
_CODE = re.compile(r"(?!-?\d*[.,]\d+$)\S*\d\S*")
_ROUNDED = r"^-?\d(?:[.,]\d+)?E\+\d\d+$"


def children_of(rows: Rows) -> Children:
    return find_children(rows.table, ~arrow.is_blank(arrow.to_arrow(rows.titles)), rows.id_column)


def find_id(table: pa.Table, taken: Sequence[str], children: Children) -> str | None:
    """The column of ids, or None. One that is plainly named so is returned even if it has faults."""
    heads = arrow.to_arrow(children.product == np.arange(table.num_rows))
    named = [column for column in headers.id_columns(table.column_names) if column not in taken]
    plain = [column for column in named if headers.plain_id_rank(column) is not None]

    def first_sound(columns: list[str]) -> str | None:
        return next((column for column in columns if _is_sound(table[column].filter(heads))), None)

    if plain:
        is_id = names.key(plain[0]) == "id"
        # In a shop's export, a SKU may be missing or repeated, but the shop's own key is neither.
        own = [column for column in named if _is_own_key(column)]
        if found := first_sound([*(plain[:1] if is_id else plain), *own]):
            return found
        if is_id or 2 * arrow.is_blank(table[plain[0]].filter(heads)).sum() <= table.filter(heads).num_rows:
            return plain[0]
    first = table.column_names[0]
    return first_sound([*named, first] if first not in taken and _may_hold_ids(table, first) else named)


def _is_own_key(column: str) -> bool:
    kinds = headers.meaning(column)
    return bool(kinds & {"handle", "token"}) or kinds == {"variant", "id"}


def _may_hold_ids(table: pa.Table, first: str) -> bool:
    """Whether the first column is one of codes. A counter is not: another file has the same numbers."""
    kinds, cells = headers.meaning(first), table[first]
    if kinds & {"id", "sku"}:
        return not kinds & {"counter", "parent"}
    if "unknown" not in kinds and not kinds & headers.IDENTIFIER and not _is_unnamed(first):
        return False
    if not all(_CODE.fullmatch(cell) for cell in arrow.spread(cells, _SAMPLE).to_pylist() if cell):
        return False
    # pandas writes its index without a header, and leaves gaps in it where rows were filtered out.
    is_index = "counter" in kinds or (_is_unnamed(first) and not _is_unnamed(table.column_names[-1]))
    return not (are_small_numbers(cells) and (is_index or is_counter(cells)))


def _is_unnamed(column: str) -> bool:
    return bool(re.fullmatch(r"column_\d+|\W*", column))


def are_small_numbers(cells: Any) -> bool:
    return bool(arrow.to_mask(pc.match_substring_regex(cells, r"^(\d{1,7}\.?)?$")).all())


def is_counter(cells: Any) -> bool:
    """Whether small numbers count the rows in any order, as 0, 1, 2 and 10, 20, 30 do."""
    numbers = np.sort([int(cell.rstrip(".")) for cell in cells.to_pylist() if cell])
    step = np.median(np.diff(numbers)) if len(numbers) > 1 else 1
    return bool(len(numbers)) and step in (1, 10) and numbers[0] <= step


def _is_sound(cells: pa.ChunkedArray) -> bool:
    return not arrow.is_blank(cells).any() and len(pc.unique(cells)) == len(cells) and not _rounded(cells)


def _rounded(cells: Any) -> str | None:
    if ord("+") not in arrow.to_strings(cells).data:
        return None
    found = cells.filter(pc.match_substring_regex(cells, _ROUNDED))
    return found[0].as_py() if len(found) else None


def checked_ids(table: pa.Table, column: str, children: Children, name: str) -> Strings:
    """The ids in a column, which must be whole and unique. Only an untitled child row may lack its own."""
    ids = ids_with_children(table[column], children)
    cells = arrow.to_arrow(ids)
    fix = "Mend it, name another column with --id, or number the rows with --id none."
    if rounded := _rounded(cells):
        raise InputError(
            f"The id {rounded!r} in column {column!r} of {name} is a long number that a spreadsheet "
            f"has rounded; export the column as text. {fix}"
        )
    if (blank := arrow.is_blank(cells)).any():
        row = int(blank.argmax())
        shown = ", ".join(values[row].as_py() for values in table.columns)[:80]
        raise InputError(f"Row {row + 1:,} of {name} ({shown!r}) has no id in column {column!r}. {fix}")
    if len(pc.unique(cells)) < len(cells):
        listed = ids.to_list()
        repeated = next(value for value, count in Counter(listed).items() if count > 1)
        first = listed.index(repeated)
        raise InputError(
            f"The id {repeated!r} is repeated in column {column!r} of {name}, "
            f"in rows {first + 1:,} and {listed.index(repeated, first + 1) + 1:,}. {fix}"
        )
    return ids
