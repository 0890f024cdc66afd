"""In one catalogue, a row with blanks may fit two rows that differ. To join either would be a guess."""

from collections.abc import Sequence

import numpy as np

from simcluster.arrays import Array
from simcluster.matching.evidence.columns.kind import CEILING, Cue, Kind
from simcluster.matching.evidence.columns.sheet import Sheet, pairs_between
from simcluster.matching.graph import number_rows

_MOST_COMPARED = 12  # rows of one title that a row with blanks is held against


class Blanks(Kind):
    def __init__(self, sheet: Sheet, kinds: Sequence[Kind]) -> None:
        cue = Cue("a row with blanks fits several products", -4, ceiling=CEILING, doubted=(0.5, 1))
        super().__init__(sheet, [Cue(), cue])
        self._kinds = [kind for kind in kinds if kind.verdicts.min() < 0]
        # A row is unsure if it fits two rows that differ. Those two are contested.
        self._unsure, self._contested = np.zeros((2, len(sheet)), bool)
        keys = [kind.keys for kind in self._kinds if kind.keys is not None]
        titles = sheet.title_forms
        rows = (np.bincount(titles)[titles] > 2).nonzero()[0]
        if not keys or not len(rows):
            return
        alike, first = number_rows(titles[rows], *(each[rows] for each in keys))
        distinct, titles = rows[first], titles[rows[first]]
        lacking = np.any(
            [(each[distinct] < 0) & (np.bincount(titles, each[distinct] >= 0)[titles] > 0) for each in keys],
            axis=0,
        )

        asking, fitting = pairs_between(distinct[lacking], titles[lacking], distinct, titles, _MOST_COMPARED)
        fits = (asking != fitting) & ~self._are_apart(asking, fitting)
        asking, fitting = asking[fits], fitting[fits]
        for step in range(1, 4):
            one = (asking[step:] == asking[:-step]).nonzero()[0]
            one = one[self._are_apart(fitting[one], fitting[one + step])]
            self._unsure[asking[one]] = True
            self._contested[fitting[one]] = self._contested[fitting[one + step]] = True
        self._unsure[rows] = self._unsure[distinct][alike]
        self._contested[rows] = self._contested[distinct][alike]

    def _are_apart(self, left: Array, right: Array) -> Array:
        return np.any([kind.verdicts[kind.compare(left, right)] < 0 for kind in self._kinds], axis=0)

    def compare(self, left: Array, right: Array) -> Array:
        guess = (self._unsure[left] & self._contested[right]) | (self._unsure[right] & self._contested[left])
        return guess.astype(np.int8)
