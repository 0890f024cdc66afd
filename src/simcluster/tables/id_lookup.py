"""Finding a row by its id, without a dictionary of every id."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from xxhash import xxh3_64_intdigest

from simcluster.arrays import Array, Strings


def _hash(ids: Sequence[str]) -> Array:
    return np.fromiter((xxh3_64_intdigest(id.encode(errors="replace")) for id in ids), np.uint64, len(ids))


class IdLookup(NamedTuple):
    hashes: Array  # uint64, ascending
    rows: Array  # int32, beside `hashes`

    @classmethod
    def of(cls, ids: Strings) -> "IdLookup":
        hashes = _hash(ids.to_list())
        order = hashes.argsort(kind="stable")
        return cls(hashes[order], order.astype(np.int32))

    def find(self, ids: Strings, wanted: Sequence[str]) -> dict[str, int]:
        """The row of each wanted id that is among `ids`."""
        hashes = _hash(wanted)
        starts, stops = self.hashes.searchsorted(hashes), self.hashes.searchsorted(hashes, "right")
        rows = self.rows[[slot for span in map(range, starts, stops) for slot in span]]
        candidates = dict(zip(ids.take(rows), rows.tolist(), strict=True))
        return {id: candidates[id] for id in wanted if id in candidates}
