"""Giving columns their roles. The header proposes a role, and a sample of the cells must fit it."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, get_args

import numpy as np
import pyarrow as pa

from simcluster.errors import InputError
from simcluster.options import NO_COLUMN, Role
from simcluster.tables import arrow, names
from simcluster.tables.headers import id_rank, words_of
from simcluster.tables.roles import headers
from simcluster.tables.roles.values import barcodes_of, prices_of
from simcluster.tables.rows import Rows

_SAMPLE = 300
_SEVERAL = ("barcode", "option")  # the roles that more than one column may have
_LONGEST_NAME = 80  # characters; longer cells are prose
_LEAST_UNNAMED_BARCODES = 3  # one number in ten passes the check by chance
_WITH_UNIT = re.compile(r"\d\s*(?:[^\W\d]|\")")


class Option(NamedTuple):
    column: str
    states: str  # such as "size" or "colour"
    named_by: str | None = None  # the column that says, row by row, what this one states
    unit: str | None = None  # the column that holds the unit of this one's numbers


@dataclass
class Roles:
    columns: dict[str, list[str]] = field(default_factory=dict)  # for each role that some column has
    options: list[Option] = field(default_factory=list)
    currency: str | None = None
    may_name_sellers: bool = False  # the brand column is called "vendor" or the like

    def as_dict(self) -> dict[str, list[str]]:
        return {role: self.columns[role] for role in get_args(Role) if role in self.columns}

    def describe(self) -> str:
        return "; ".join(f"{role} {names.listed(columns)}" for role, columns in self.as_dict().items())


def find_roles(
    rows: Rows,
    chosen: Iterable[tuple[str, str]] = (),
    reserved: Iterable[str | None] = (),
    *,
    id_may_be_barcode: bool = False,
) -> Roles:
    """The roles that the user has `chosen`, and the others as they are found.

    A `reserved` column gets no role unaided. In `match`, an id that is a barcode still counts as one.
    """
    table, given = rows.table, _resolve(chosen, rows)
    taken = {names.key(name) for name in (*reserved, *rows.text_columns) if name}
    taken |= {names.key(column) for columns in given.values() for column in columns}
    free = [column for column in table.column_names if names.key(column) not in taken]
    found: dict[str, list[str]] = {}
    for _, role, column in sorted(_candidates(table, free, rows.id_column), key=lambda each: each[0]):
        if role in _SEVERAL or role not in found:
            found.setdefault(role, []).append(column)
    ids = rows.id_column
    if id_may_be_barcode and ids and "barcode" not in found and _is_barcode_id(table, ids):
        found["barcode"] = [ids]
    if given.get("option"):  # naming one more option does not switch off those that were found
        given["option"] = found.get("option", []) + given["option"]

    columns = {role: columns for role, columns in (found | given).items() if columns}
    brand = headers.meaning(columns["brand"][0]) if "brand" in columns and "brand" not in given else None
    return Roles(
        columns,
        _options(table, columns.get("option", [])),
        _companion(table, "currency"),
        may_name_sellers=brand is not None and brand.name == "vendor",
    )


def unused_attributes(rows: Rows, roles: Roles, reserved: Iterable[str | None] = ()) -> list[str]:
    """The columns without a role that look like attributes: short cells, and no stock, date or link."""
    used = [*reserved, *rows.text_columns, rows.id_column, roles.currency]
    used += [column for columns in roles.columns.values() for column in columns]
    used += [column for option in roles.options for column in (option.named_by, option.unit)]
    taken = {names.key(name) for name in used if name}

    def is_attribute(column: str) -> bool:
        meaning = headers.meaning(column)
        is_key = headers.is_sku(column) or id_rank(column) is not None
        if is_key or headers.is_silent(column) or (meaning and meaning.section != "measures"):
            return False
        cells = _sample(rows.table, column)
        if (meaning and meaning.name == "amount") or (len(cells) > 20 and len(set(cells)) > 0.8 * len(cells)):
            return False
        return _most(cells, lambda cell: len(cell) <= 40 and not re.search(r"://|\d[-/.]\d\d?[-/.]\d", cell))

    return [name for name in rows.table.column_names if names.key(name) not in taken and is_attribute(name)]


def _resolve(chosen: Iterable[tuple[str, str]], rows: Rows) -> dict[str, list[str]]:
    given: dict[str, list[str]] = {}
    for role, name in chosen:
        columns = given.setdefault(role, [])
        if name == NO_COLUMN:
            continue
        column = names.resolve(name, rows.table.column_names)
        if any(column in others for other, others in given.items() if other != role):
            raise InputError(f"The column {column!r} is given two roles. Choose one.")
        columns += [column] * (column not in columns)
    return given


def _candidates(table: pa.Table, columns: Sequence[str], ids: str | None) -> Iterable[tuple[int, str, str]]:
    """Each column that could have a role, with its rank among the columns of that role."""
    for column in columns:
        meaning, numbered = headers.meaning(column), headers.numbered_option(column)
        if numbered:
            if numbered[0] == "values" and _sample(table, column):
                yield 0, "option", column
        elif meaning is None:
            if column != ids and not headers.is_silent(column) and _holds_barcodes(_sample(table, column)):
                yield 1000, "barcode", column
        elif meaning.section == "roles":
            role = "brand" if meaning.name == "vendor" else meaning.name
            if _fits(role, _sample(table, column)):
                is_sparse = arrow.is_blank(arrow.spread(table[column], _SAMPLE)).mean() > 0.5
                yield meaning.rank + 500 * is_sparse + 1000 * (meaning.name == "vendor"), role, column
        elif meaning.section != "companions" and _fits("option", cells := _sample(table, column)):
            has_unit = meaning.name not in headers.listed("units", "parcel") and (
                headers.unit_in(column) or _unit_beside(table, column)
            )
            if meaning.section == "options" or has_unit or _most(cells, _WITH_UNIT.search):
                yield 0, "option", column


def _sample(table: pa.Table, column: str) -> list[str]:
    """Cells that are not blank, from all over the table."""
    cells = table[column]
    sample = [text for cell in arrow.spread(cells, _SAMPLE).to_pylist() if (text := cell.strip())]
    if len(sample) < 10 and len(cells) > _SAMPLE:  # a column may be filled on only a few rows
        filled = (~arrow.is_blank(cells)).nonzero()[0]
        sample = arrow.take(cells, filled[:: len(filled) // _SAMPLE + 1]).to_pylist()
    return sample


def _most(cells: list[str], fits: Callable[[str], object]) -> bool:
    return 2 * sum(bool(fits(cell)) for cell in cells) >= max(len(cells), 1)


def _fits(role: str, cells: list[str]) -> bool:
    if not cells:
        return False
    if role == "barcode":
        return len(barcodes_of(arrow.to_arrow(cells))[0]) > 0
    if role == "price":
        return bool(np.isfinite(prices_of(arrow.to_arrow(cells))).any())
    if role == "category":
        record_types = headers.listed("cells", "record_types")
        return not _most(cells, lambda cell: "".join(words_of(cell.split(",")[0])) in record_types)
    if role == "code" and not any(re.search(r"\d", cell) for cell in cells):
        return False
    return role == "description" or _most(
        cells, lambda cell: len(cell) <= _LONGEST_NAME and "://" not in cell
    )


def _holds_barcodes(cells: list[str]) -> bool:
    """Whether a column holds barcodes, whatever it is called."""
    distinct = sorted(set(cells))
    if len(distinct) < max(_LEAST_UNNAMED_BARCODES, len(cells) / 4) or not _most(distinct, str.isdecimal):
        return False
    _, gtins, checked = barcodes_of(arrow.to_arrow(distinct))
    return bool((checked & (gtins >= 10**10)).sum() >= 0.8 * len(distinct))


def _is_barcode_id(table: pa.Table, column: str) -> bool:
    meaning, cells = headers.meaning(column), _sample(table, column)
    return _fits("barcode", cells) if meaning and meaning.name == "barcode" else _holds_barcodes(cells)


def _options(table: pa.Table, columns: list[str]) -> list[Option]:
    numbered = {headers.numbered_option(column): column for column in table.column_names}
    options: list[Option] = []
    for column in columns:
        meaning, number = headers.meaning(column), headers.numbered_option(column)
        states = f"option {number[1]}" if number else meaning.name if meaning else names.key(column)
        if any(option.states == states for option in options):
            states = names.key(column)
        named_by = numbered.get(("names", number[1])) if number else None
        options.append(Option(column, states, named_by, None if number else _unit_beside(table, column)))
    return options


def _unit_beside(table: pa.Table, column: str) -> str | None:
    """The next column, if it gives the units of this one. "Pieces" beside a quantity is only the stock."""
    following = table.column_names[table.column_names.index(column) + 1 :][:1]
    meaning = headers.meaning(following[0]) if following else None
    if meaning is None or meaning.name != "unit":
        return None
    measures = re.compile(r"(?i)(?:[mk]?g|[mcd]?l|[mc]m|(?:fl\.? ?)?oz|lbs?|[gt]b)\.?")
    return following[0] if _most(_sample(table, following[0]), measures.fullmatch) else None


def _companion(table: pa.Table, name: str) -> str | None:
    meanings = {column: headers.meaning(column) for column in table.column_names}
    return next((column for column, meaning in meanings.items() if meaning and meaning.name == name), None)
