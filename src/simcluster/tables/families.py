"""Products that span several rows: untitled rows under a titled one, and titled variants of one parent."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from statistics import median
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from simcluster.arrays import Array, Strings
from simcluster.tables import arrow, headers, names
from simcluster.tables.rows import Rows

_NO_KEY = r"(?i)^\s*(0|0\.0|-|none|null|nan|n/?a|false)?\s*$"
_LISTED_SKU = re.compile(r"(?:^|[|,])sku=([^,|]+)")
_SAMPLE_PAIRS = 200
ALIKE = 0.4  # the share of the shorter title that variants have in common, at the least


class Families(NamedTuple):
    """One int32 entry for each row."""

    product: Array  # the row that heads this row's product: itself, unless it is an untitled child row
    # Shared by a parent and its titled variants, else -1. It is the parent's row, if it has one.
    parent: Array

    @property
    def is_head(self) -> Array:
        """False for an untitled child row."""
        return self.product == np.arange(len(self.product))

    def whole(self, kept: Array) -> Array:
        """A mask of kept rows, mended: a parent stays with its variants, and a child follows its product."""
        kept = kept.copy()
        parents = self.parent[kept]
        kept[parents[(parents >= 0) & (parents < len(kept))]] = True
        return kept[self.product]


class Children(NamedTuple):
    product: Array
    by_place: Array  # bool: only its place, below its product, ties this row to it


def families_of(rows: Rows) -> Families:
    table, titled = rows.table, ~arrow.is_blank(arrow.to_arrow(rows.titles))
    product, by_place = find_children(table, titled, rows.id_column)
    # In an index, rows come and go, so the row above may be a stranger. The ids tell where each belongs.
    if rows.id_column:
        product[by_place] = np.flatnonzero(by_place)
        _follow_child_ids(rows, np.flatnonzero(~titled), product)
    elif by_place.any():
        placed = np.flatnonzero(by_place)
        for row, above, own in zip(placed, rows.ids.take(placed - 1), rows.ids.take(placed), strict=True):
            follows = above.isdecimal() and own == str(int(above) + 1)
            product[row] = product[row - 1] if follows else row
    return Families(product, _parents(table, rows.titles, titled))


def _follow_child_ids(rows: Rows, untitled: Array, product: Array) -> None:
    if len(untitled):
        wanted = arrow.to_arrow([names.head_id(id) or "" for id in rows.ids.take(untitled)])
        heads = arrow.positions_in(wanted, rows.ids)
        product[untitled[heads >= 0]] = product[heads[heads >= 0]]


def find_children(table: pa.Table, titled: Array, id_column: str | None) -> Children:
    """The product of each row of a table that is in the order of its file."""
    product, by_place = np.arange(table.num_rows, dtype=np.int32), np.zeros(table.num_rows, bool)
    if titled.all() or not titled.any():
        return Children(product, by_place)
    free = ~titled

    def attach(heads: Array) -> None:
        found = free & (heads >= 0) & titled[heads]
        product[found], free[found] = heads[found], False

    for column in _columns_of(table, "parent"):
        attach(_named_rows(table, column))
        free &= _is_keyless(table[column])
    for column in _columns_of(table, "handle"):
        attach(_first_with(table[column], table[column], titled))
        free &= _is_keyless(table[column])
    by_place = free & _is_marked_as_child(table, titled)
    free &= ~by_place
    keys = [key for key in headers.id_columns(table.column_names) if "barcode" not in headers.meaning(key)]
    for column in keys:
        heads = _first_with(table[column], table[column], titled)
        bearers = np.bincount(heads[titled & (heads >= 0)], minlength=len(heads))
        attach(np.where(bearers[heads] == 1, heads, -1))
    by_place |= free & _lacks_identity(table, titled, keys, id_column)
    above = np.maximum.accumulate(np.where(by_place, -1, np.arange(len(product))))
    by_place &= above >= 0
    product[by_place] = product[above[by_place]]
    return Children(product, by_place)


def ids_with_children(cells: pa.ChunkedArray, children: Children) -> Strings:
    """A column of ids, in which a child row without one of its own gets one made from its product's."""
    is_child = children.product != np.arange(len(cells))
    if not is_child.any():
        return arrow.to_strings(cells)
    ids = cells.to_pylist()
    taken = {ids[row] for row in np.flatnonzero(~is_child)}
    counts: Counter[int] = Counter()
    for row in np.flatnonzero(is_child):
        head = children.product[row]
        if children.by_place[row] or not ids[row].strip() or ids[row] in taken:
            while (made := names.child_id(ids[head], counts[head] + 2)) in taken:
                counts[head] += 1
            ids[row] = made
        taken.add(ids[row])
    return Strings.of(ids)


def _columns_of(table: pa.Table, kind: str) -> list[str]:
    """The columns of keys of this kind: "Parent SKU", but not "Parent Category"."""
    allowed = headers.IDENTIFIER | {kind, "product"}
    return [name for name in table.column_names if {kind} <= headers.meaning(name) <= allowed]


def _is_keyless(cells: Any) -> Array:
    return arrow.to_mask(pc.match_substring_regex(cells, _NO_KEY))


def _first_with(values: Any, cells: Any, among: Array) -> Array:
    """For each value, the first of the rows `among` that has it in `cells`, or -1."""
    rows = np.flatnonzero(among & ~_is_keyless(cells))
    return np.append(rows, -1)[arrow.positions_in(values, arrow.take(cells, rows))]


def _named_rows(table: pa.Table, column: str) -> Array:
    """For each row, the row whose id or SKU it gives in `column`, or -1. WooCommerce writes "id:10"."""
    values = pc.replace_substring_regex(table[column], "^id:", "")
    everywhere, found = np.ones(table.num_rows, bool), np.full(table.num_rows, -1)
    # "Parent SKU" names a SKU, even where some row has the same number as its id.
    for key in sorted(headers.id_columns(table.column_names), key=lambda key: _differs(key, column)):
        found = np.where(found < 0, _first_with(values, table[key], everywhere), found)
    return found


def _differs(key: str, reference: str) -> bool:
    return not headers.meaning(key) & headers.meaning(reference) & headers.IDENTIFIER


def _is_marked_as_child(table: pa.Table, titled: Array) -> Array:
    """Rows that a column calls "Variant" or "Image", where it calls the titled rows "Product" or nothing."""
    marked, untitled = np.zeros(len(titled), bool), np.flatnonzero(~titled)
    for cells in table.columns:
        kinds = pc.utf8_lower(pc.utf8_trim_whitespace(arrow.take(cells, untitled)))
        found = arrow.positions_in(kinds, headers.lists()["child_kinds"]) >= 0
        if found.any():
            others = pc.unique(arrow.take(cells, np.flatnonzero(titled))).to_pylist()
            if all(not kind or headers.meaning(kind) == {"product"} for kind in others):
                marked[untitled[found]] = True
    return marked


def _lacks_identity(table: pa.Table, titled: Array, keys: Sequence[str], id_column: str | None) -> Array:
    """Rows that are blank in the column that tells products apart."""
    lacking = arrow.is_blank(table[id_column]) if id_column else np.zeros(len(titled), bool)
    for key in keys:
        if not (blank := arrow.is_blank(table[key]))[titled].any():
            return lacking | blank
    # Without such a column, rows are children only if they leave some other column blank as well.
    if id_column or sum(np.array_equal(arrow.is_blank(cells), ~titled) for cells in table.columns) < 2:
        return lacking
    unnamed = [arrow.is_blank(table[key]) for key in headers.id_columns(table.column_names)]
    return np.logical_and.reduce([~titled, *unnamed])


def _parents(table: pa.Table, titles: Strings, titled: Array) -> Array:
    count = table.num_rows
    parent = np.full(count, -1, np.int32)
    for number, (found, is_sure) in enumerate(_groupings(table, titles, titled)):
        found = np.where(titled, found, -1)
        heads = np.unique(found[(found >= 0) & (found < count)])
        found[heads] = np.where(found[heads] < 0, heads, found[heads])
        for _ in range(2):  # a parent may have a parent of its own
            inside = (found >= 0) & (found < count)
            found[inside] = found[found[inside]]
        found[np.bincount(found + 1)[found + 1] < 2] = -1
        if (found >= 0).any() and (is_sure or _are_variants(titles, found)):
            parent = np.where(parent < 0, found + (found >= count) * number * count, parent).astype(np.int32)
    return parent


def _groupings(table: pa.Table, titles: Strings, titled: Array) -> Iterator[tuple[Array, bool]]:
    """Each way in which the table names parents, and whether its headers leave no doubt of that.

    A parent without a row of its own gets a number past the last row.
    """
    count, columns = table.num_rows, table.column_names
    has_options = any("variant" in headers.meaning(column) for column in columns)
    for column in _columns_of(table, "parent"):
        named, first = _named_rows(table, column), _first_with(table[column], table[column], titled)
        is_sure = has_options and bool((named >= 0).any())
        yield np.where(named >= 0, named, np.where(first >= 0, first + count, -1)), is_sure
    for column in _columns_of(table, "handle"):
        yield _first_with(table[column], table[column], titled), has_options
    skus = [column for column in columns if headers.meaning(column) == {"sku"}]
    for column in _columns_of(table, "children") if skus else ():
        yield _listing_rows(table[column], table[skus[0]]), True
    for column in columns:
        if headers.meaning(column) == {"variant", "name"} and not re.search(r"\d", column):
            yield _runs_of_variations(titles.to_list(), table[column].to_pylist()), True


def _listing_rows(lists: pa.ChunkedArray, skus: pa.ChunkedArray) -> Array:
    """For each row, the row that lists its SKU, as Magento's "sku=A,size=S|sku=B,size=M" does, or -1."""
    listed_by = {
        sku.strip(): row
        for row, cell in enumerate(lists.to_pylist())
        if cell
        for sku in _LISTED_SKU.findall(cell) or re.split("[,|]", cell)
    }
    return np.array([listed_by.get(sku, -1) if sku else -1 for sku in skus.to_pylist()], np.int64)


def _runs_of_variations(titles: list[str], variations: list[str]) -> Array:
    """Square repeats an item's title for each variation. A variation that comes again starts a new item."""
    found, start, seen = np.full(len(titles), -1), 0, set[str]()
    for row, (title, variation) in enumerate(zip(titles, variations, strict=True)):
        if title != titles[start] or variation in seen:
            start, seen = row, set()
        if variation.strip():
            seen.add(variation)
            found[row] = len(titles) + start
    return found


def _are_variants(titles: Strings, parent: Array) -> bool:
    """Whether rows of one parent have like titles. A column such as "parent" may also hold categories."""
    rows = np.flatnonzero(parent >= 0)
    rows = rows[parent[rows].argsort(kind="stable")]
    pairs = np.flatnonzero(parent[rows[1:]] == parent[rows[:-1]])
    pairs = pairs[:: len(pairs) // _SAMPLE_PAIRS + 1]
    return median(map(likeness, titles.take(rows[pairs]), titles.take(rows[pairs + 1]))) >= ALIKE


def likeness(one: str, other: str) -> float:
    """The share of the shorter text's runs of three characters that the other text has too."""
    left, right = (
        {text[at : at + 3] for at in range(max(len(text) - 2, 1))}
        for text in (one.casefold(), other.casefold())
    )
    return len(left & right) / min(len(left), len(right))
