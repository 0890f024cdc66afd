"""Finding the rows that hold a barcode or a code, without reading the column again."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa

from simcluster.arrays import Array, owners
from simcluster.matching.evidence.columns import cells
from simcluster.matching.evidence.columns.codes import read_codes
from simcluster.matching.evidence.columns.sheet import pairs_in_sorted
from simcluster.tables import arrow
from simcluster.tables.roles.values import barcodes_of
from simcluster.text.hashing import FACTOR

_MOST_HOLDERS = 30  # enough to tell a placeholder from a product


class Lookup(NamedTuple):
    role: str  # "barcode", "code" or "sku"
    keys: Array  # in order
    rows: Array

    @classmethod
    def of(cls, column: pa.Array, role: str) -> "Lookup":
        rows, keys = _keys_of(column, role)
        order = keys.argsort(kind="stable")
        return cls(role, keys[order], rows[order])

    def find(self, asked: pa.Array) -> tuple[Array, Array]:
        """Places in `asked`, and the rows that hold the value there."""
        return pairs_in_sorted(*_keys_of(asked, self.role), self.rows, self.keys, _MOST_HOLDERS)


def _keys_of(column: pa.Array, role: str) -> tuple[Array, Array]:
    if role == "barcode":
        rows, gtins, _ = barcodes_of(column)
        return rows.astype(np.int64), gtins
    if role == "code":
        _, codes, blank = read_codes(column)
    else:
        codes = cells.squeezed(cells.plain(column))
        blank = cells.is_blank(codes)
    data, offsets = arrow.to_strings(codes)
    places = np.arange(len(data)) - offsets[owners(offsets)]
    powers = np.full(places.max(initial=0) + 1, FACTOR).cumprod()
    sums = np.concatenate([np.zeros(1, np.uint64), (data * powers[places]).cumsum()])
    return (~blank).nonzero()[0], np.diff(sums[offsets])[~blank]
