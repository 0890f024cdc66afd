"""Prices. Shops differ, so only a large ratio counts, and never for much."""

from enum import IntEnum

import numpy as np
import pyarrow.compute as pc

from simcluster.arrays import Array
from simcluster.matching.evidence.columns import cells
from simcluster.matching.evidence.columns.cells import Cells
from simcluster.matching.evidence.columns.kind import Cue, Kind
from simcluster.matching.evidence.columns.sample import FEW, Sample
from simcluster.matching.evidence.columns.sheet import Sheet
from simcluster.tables.roles.values import prices_of


class _Is(IntEnum):
    UNKNOWN = 0
    NEAR = 1
    BETWEEN = 2
    APART = 3
    FAR = 4


_RATIOS = np.log([1.2, 1.5, 2.5])  # between one cue and the next


class Prices(Kind):
    def __init__(self, sheet: Sheet) -> None:
        reason = "prices are far apart"
        if sheet.offers:
            cues = [Cue(), Cue("", 0.4), Cue("", 0.1), Cue("", -0.7), Cue(reason, -1.4)]
        else:
            cues = [Cue()] * _Is.FAR + [Cue(reason, doubted=(0.5, 1))]
        super().__init__(sheet, cues)
        values, cell = sheet.cells("price")
        self._logs = np.log(prices_of(values)).astype(np.float32)[cell]
        self.details = cell if sheet.offers else None
        signs = pc.replace_substring_regex(values, r"[^$€£¥]+", "")
        named, name = Cells.of(sheet.column(lambda roles: roles.currency))
        named = cells.squeezed(cells.plain(named))
        self._currencies = [
            cells.numbered(signs, cells.lengths_of(signs) == 0)[cell],
            cells.numbered(named, cells.is_blank(named))[name],
        ]

    def compare(self, left: Array, right: Array) -> Array:
        ratios = abs(self._logs[left] - self._logs[right])
        known = ~np.isnan(ratios)
        for currency in self._currencies:
            here, there = currency[left], currency[right]
            known &= (here == there) | (here < 0) | (there < 0)
        return np.where(known, _RATIOS.searchsorted(ratios) + 1, _Is.UNKNOWN)

    def calibrate(self, sample: Sample) -> None:
        if not self.sheet.offers:
            return
        left, right = sample.clear
        ratios = self._logs[left] - self._logs[right]
        if not self.sheet.is_pooled and np.isfinite(ratios).sum() >= FEW / 4:
            # One table may hold costs and the other prices, or they may be in two currencies.
            self._logs[self.sheet.table_of_row == 1] += np.nanmedian(ratios)
        self.trust[:] = self.reliability_in(sample, _Is.APART, FEW // 4)
