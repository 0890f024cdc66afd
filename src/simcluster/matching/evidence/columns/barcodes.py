"""Barcodes. Equal ones are one product, and two sound ones that differ are two."""

from enum import IntEnum

import numpy as np

from simcluster.arrays import Array, gather, offsets_of, owners
from simcluster.matching.evidence.columns.kind import NEVER, Cue, Kind, Rank
from simcluster.matching.evidence.columns.sheet import Pairs, Sheet
from simcluster.matching.evidence.columns.wording import on_unrelated_rows
from simcluster.matching.graph import number_rows
from simcluster.tables.roles.values import barcodes_of

_MANY = 4  # unrelated titles under one barcode; three may be one product in three languages
_MOST_IN_CELL = 20


class _Is(IntEnum):
    UNKNOWN = 0
    SAME = 1
    SAME_UNCHECKED = 2
    OTHER = 3


class Barcodes(Kind):
    keys: Array
    identifies = is_unique = is_label = True

    def __init__(self, sheet: Sheet) -> None:
        differ = Cue("barcodes differ", verdict=-Rank.BARCODE, doubted=(0.99 if sheet.offers else 0.5, 1))
        cues = [
            Cue(),
            Cue("same barcode", verdict=Rank.BARCODE, doubted=NEVER if sheet.offers else (0, 0.001)),
            Cue("same barcode, though its check digit is wrong", 2),
            Cue() if sheet.variants else differ,
        ]
        rows, gtins, checked = _barcodes_in(sheet)
        copied = _on_siblings(gtins, sheet.parents[rows])
        keys, sound = _number(sheet, rows[~copied], gtins[~copied], checked[~copied])
        void = on_unrelated_rows(sheet, keys, _MANY)
        super().__init__(sheet, cues, np.where(void, -1, keys))
        self._sound = np.where(sound, self.keys, -1)
        if not sheet.variants:
            self.products = self._sound
        void[rows[copied]] = True
        if void.any():
            self.notes.append(
                f"{void.sum():,} of the rows have a barcode that stands on several products. It was ignored."
            )

    def compare(self, left: Array, right: Array) -> Array:
        same = (self.keys[left] == self.keys[right]) & (self.keys[left] >= 0)
        sound = (self._sound[left] >= 0) & (self._sound[right] >= 0)
        return np.select([same & sound, same, sound], [_Is.SAME, _Is.SAME_UNCHECKED, _Is.OTHER])

    def propose(self, rows: Array) -> Pairs:
        return self.sheet.pairs_sharing(rows, self.keys[rows])


def _barcodes_in(sheet: Sheet) -> tuple[Array, Array, Array]:
    """Each barcode in the sheet: its row, its GTIN, and whether its check digit fits."""
    parts = []
    for place in range(max(len(roles.columns.get("barcode", [])) for roles in sheet.roles)):
        cells = sheet.cells("barcode", place)
        owner, gtins, checked = barcodes_of(cells.values)
        counts = np.bincount(owner, minlength=len(cells.values))
        rows = (counts[cells.of_row] <= _MOST_IN_CELL).nonzero()[0]
        positions, offsets = gather(offsets_of(counts), cells.of_row[rows])
        parts.append((rows[owners(offsets)], gtins[positions], checked[positions]))
    rows, gtins, checked = map(np.concatenate, zip(*parts, strict=True))
    once = number_rows(rows, np.unique(gtins, return_inverse=True)[1])[1] if len(parts) > 1 else slice(None)
    return rows[once], gtins[once], checked[once]


def _number(sheet: Sheet, rows: Array, gtins: Array, checked: Array) -> tuple[Array, Array]:
    """A number for each row's barcode, or -1, and whether that barcode is sound."""
    usable = checked | (np.bincount(rows[checked], minlength=len(sheet))[rows] == 0)
    rows, gtins, checked = rows[usable], gtins[usable], checked[usable]
    distinct, numbers = np.unique(gtins, return_inverse=True)
    if not sheet.is_pooled:  # a row of the other table may be any one of a product's variants
        rows = sheet.heads[rows]
    if np.bincount(rows).max(initial=0) > 1:
        numbers = _aliases(rows, numbers, len(sheet))
    # A product with untitled variant rows is known by its least barcode, in whatever order they stand.
    ranked = np.where(checked, numbers, numbers + len(distinct))
    least = np.full(len(sheet), 2 * len(distinct))
    np.minimum.at(least, sheet.heads[rows], ranked)
    return np.where(least < 2 * len(distinct), least, -1), least < len(distinct)


def _aliases(rows: Array, numbers: Array, size: int) -> Array:
    """The numbers, with one for all barcodes that a row lists together."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    first, count = np.zeros(size, np.int64), numbers.max() + 1
    first[rows] = numbers
    links = coo_array((np.ones(len(rows), bool), (first[rows], numbers)), (count, count))
    return connected_components(links, directed=False)[1][numbers]


def _on_siblings(gtins: Array, parents: Array) -> Array:
    """Which barcodes were copied to several variants of one parent."""
    held = np.unique(np.column_stack([gtins, parents])[parents >= 0], axis=0, return_counts=True)
    return np.isin(gtins, held[0][held[1] > 1, 0])
