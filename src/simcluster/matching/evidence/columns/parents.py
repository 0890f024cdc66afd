"""Variants of one parent are never duplicates of each other. With `--level variant` they are one line."""

import numpy as np

from simcluster.arrays import Array
from simcluster.matching.evidence.columns.kind import Cue, Kind, Rank
from simcluster.matching.evidence.columns.sheet import Pairs, Sheet, joined


class Parents(Kind):
    identifies = True

    def __init__(self, sheet: Sheet) -> None:
        parents = sheet.parents
        cue = Cue("variants of one parent", verdict=Rank.PARENT if sheet.variants else -Rank.PARENT)
        keys = parents if sheet.variants else np.where(parents < 0, -1, np.arange(len(parents)))
        super().__init__(sheet, [Cue(), cue], keys)

    def compare(self, left: Array, right: Array) -> Array:
        parents = self.sheet.parents
        return ((parents[left] == parents[right]) & (parents[left] >= 0) & (left != right)).astype(np.int8)

    def propose(self, rows: Array) -> Pairs:
        return self.sheet.pairs_sharing(rows, self.sheet.parents[rows]) if self.sheet.variants else joined([])
