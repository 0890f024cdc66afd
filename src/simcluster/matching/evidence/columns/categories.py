"""Categories. They never part two rows, but a difference sends the pair to review."""

import numpy as np

from simcluster.arrays import Array
from simcluster.matching.evidence.columns import cells
from simcluster.matching.evidence.columns.cells import find
from simcluster.matching.evidence.columns.kind import Cue, Kind
from simcluster.matching.evidence.columns.sample import Sample
from simcluster.matching.evidence.columns.sheet import Sheet

_SAME, _OTHER = 1, 2


class Categories(Kind):
    def __init__(self, sheet: Sheet) -> None:
        values, self._cell = sheet.cells("category")
        words = cells.plain(values)
        names = cells.squeezed(words)
        self._names, self._words = cells.searchable(names), cells.searchable(words)
        self._numbers = cells.numbered(names, cells.is_blank(names))[self._cell]
        super().__init__(sheet, [Cue(), Cue(), Cue("categories differ", doubted=(0.5, 1))])
        self.details = self._numbers

    def compare(self, left: Array, right: Array) -> Array:
        here, there = self._numbers[left], self._numbers[right]
        cues = np.where((here < 0) | (there < 0), 0, _SAME)
        asked = ((cues > 0) & (here != there)).nonzero()[0]
        one, other = self._cell[left[asked]], self._cell[right[asked]]
        # "Kitchen" does not differ from "Home > Kitchen".
        nested = (
            find(self._names, self._words, one, other).whole
            | find(self._names, self._words, other, one).whole
        )
        cues[asked[~nested]] = _OTHER
        return cues

    def calibrate(self, sample: Sample) -> None:
        """Two shops name their categories differently, and then a difference is no news."""
        if self.sheet.offers or not self.sheet.is_pooled:
            self.trust[:] = self.reliability_in(sample, _OTHER) > 0
