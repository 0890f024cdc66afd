"""Reading each row's options as a short title of their own."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from simcluster.arrays import Array, offsets_of
from simcluster.matching.evidence.columns import cells, wording
from simcluster.matching.evidence.columns.cells import Cells
from simcluster.matching.evidence.columns.sheet import Sheet
from simcluster.matching.graph import number_rows
from simcluster.search.english import read_texts
from simcluster.tables import arrow
from simcluster.tables.headers import words_of
from simcluster.tables.roles import Option, Roles, headers
from simcluster.text.reading import Reading
from simcluster.text.tokens import tokenize

# A field is what a column states, such as the material. Like an aspect it is a bit, and there are this many.
_FIELDS = 21
_FIRST_FIELD = wording.ASPECTS.bit_length()
_LONGEST = 200  # characters of a cell


class OptionCells(NamedTuple):
    reading: Reading  # of each distinct set of options
    fields: Array  # for each token, the bit of its column
    of_row: Array  # each row's place in `reading`, or -1 if it has no options


class _Column(NamedTuple):
    texts: list[str]
    text_of_row: Array  # -1 for a blank
    names: list[str]
    name_of_row: Array


def read_options(sheet: Sheet) -> OptionCells:
    columns = [_column(sheet, place) for place in range(max(len(roles.options) for roles in sheet.roles))]
    of_row, first = number_rows(
        *(codes for each in columns for codes in (each.text_of_row, each.name_of_row))
    )
    names = sorted({name for column in columns for name in column.names})
    texts = [text for column in columns for text in column.texts]
    starts = offsets_of(np.array([len(column.texts) for column in columns]))
    # One line for each set of options, and one entry in it for each column, in the order of the fields.
    entries, fields = np.zeros((2, len(first), len(columns)), np.int64)
    for place, column in enumerate(columns):
        own = column.text_of_row[first]
        entries[:, place] = np.where(own < 0, -1, own + starts[place])
        fields[:, place] = np.searchsorted(names, column.names)[column.name_of_row[first]]
    order = fields.argsort(axis=1, kind="stable")
    entries, fields = (np.take_along_axis(each, order, axis=1) for each in (entries, fields))

    filled = entries >= 0
    listed = arrow.to_arrow(texts).take(arrow.to_arrow(entries[filled]))
    lines = pa.LargeListArray.from_arrays(arrow.to_arrow(offsets_of(filled.sum(axis=1))), listed)
    reading = read_texts(pc.binary_join(lines, arrow.scalar(" , ")).to_pylist())
    lengths = np.diff(tokenize(texts).offsets)[entries[filled]]
    bits = np.int64(1) << (_FIRST_FIELD + fields[filled] % _FIELDS)
    return OptionCells(
        reading, bits.repeat(lengths), np.where(np.diff(reading.offsets)[of_row] > 0, of_row, -1)
    )


def _column(sheet: Sheet, place: int) -> _Column:
    def option(roles: Roles) -> Option:
        return roles.options[place] if place < len(roles.options) else Option("", "")

    column = sheet.column(lambda roles: option(roles).column)
    in_headers = [headers.unit_in(option(roles).column) for roles in sheet.roles]
    if any(in_headers) or any(option(roles).unit for roles in sheet.roles):
        units = (
            sheet.column(lambda roles: option(roles).unit),
            arrow.take(arrow.to_arrow(in_headers), sheet.table_of_row),
        )
        is_bare = pc.match_substring_regex(column, r"^\s*[\d.,]+\s*$")
        column = pc.if_else(is_bare, arrow.joined([column, *units], " "), column)
    values, cell = Cells.of(_gathered(column, sheet.heads))
    keys = cells.squeezed(cells.plain(values))
    blank = cells.is_blank(keys)
    # Markup would be stripped across the ends of cells, and the count of each cell's tokens would be off.
    texts = pc.replace_substring_regex(pc.utf8_slice_codeunits(values, 0, _LONGEST), "<", " < ").to_pylist()
    sizes = {spelt: short for short, spellings in cells.words()["sizes"].items() for spelt in spellings}
    texts = list(map(sizes.get, keys.to_pylist(), texts))

    written, name = Cells.of(sheet.column(lambda roles: option(roles).named_by))
    names = [_field(each) for each in written.to_pylist()]
    unnamed = np.array([not each for each in names], bool)[name]
    name = np.where(unnamed, len(names) + sheet.table_of_row.astype(np.int32), name)
    names += [option(roles).states for roles in sheet.roles]
    return _Column(texts, np.where(blank[cell], -1, cell), names, name)


def _field(name: str) -> str:
    meaning = headers.meaning(name)
    return meaning.name if meaning else "".join(words_of(name))


def _gathered(column: pa.Array, heads: Array) -> pa.Array:
    """The column, in which a product's titled row lists the values of its untitled variant rows too."""
    if (heads == np.arange(len(heads))).all():
        return column
    values, cell = Cells.of(column)
    order: Array = np.from_dlpack(pc.sort_indices(values)).astype(np.int64)
    filled = ~arrow.is_blank(values)[cell]
    held = np.unique(heads[filled].astype(np.int64) << 32 | order.argsort()[cell[filled]])
    offsets = offsets_of(np.bincount(held >> 32, minlength=len(heads)))
    listed = values.take(arrow.to_arrow(order[held & 0xFFFFFFFF]))
    return pc.binary_join(pa.LargeListArray.from_arrays(arrow.to_arrow(offsets), listed), arrow.scalar(" , "))
