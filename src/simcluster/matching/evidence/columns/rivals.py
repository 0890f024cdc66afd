"""Between two tables, a candidate that is blank where another one agrees takes second place."""

from collections.abc import Sequence

import numpy as np

from simcluster.arrays import Array
from simcluster.matching.evidence.columns.kind import Cue, Kind
from simcluster.matching.evidence.columns.sheet import Sheet

_TWIN_IS_FILLED, _FOUND_ELSEWHERE = 1, 2


class Rivals(Kind):
    def __init__(self, sheet: Sheet, kinds: Sequence[Kind]) -> None:
        # The first weight only breaks the tie between equal titles.
        super().__init__(sheet, [Cue(), Cue("", -0.01), Cue("", -0.5)])
        on_right, titles = sheet.table_of_row > 0, sheet.title_forms
        # Three masks for each column: the row has a value; a right row with the same title has one; a right
        # row has the same value.
        self._columns = []
        for kind in kinds:
            if (keys := kind.keys) is not None:
                filled = keys >= 0
                twinned = np.isin(titles, titles[filled & on_right]) & (not sheet.queries)
                found = filled & np.isin(keys, keys[on_right]) & kind.is_unique
                self._columns.append((filled, twinned, found))

    def compare(self, left: Array, right: Array) -> Array:
        left, right = np.minimum(left, right), np.maximum(left, right)
        cues = np.zeros(len(left), np.int8)
        for filled, twinned, found in self._columns:
            cue = np.select([found[left], filled[left] & twinned[right]], [_FOUND_ELSEWHERE, _TWIN_IS_FILLED])
            cues = np.maximum(cues, cue * ~filled[right])
        return cues
