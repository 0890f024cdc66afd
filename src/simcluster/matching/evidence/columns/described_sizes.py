"""A size that the title lacks, from a description that states just one."""

import re
from functools import cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from simcluster.arrays import Array
from simcluster.matching.evidence.columns import cells
from simcluster.matching.evidence.columns.kind import CEILING, Cue, Kind, Rank
from simcluster.matching.evidence.columns.sample import Sample
from simcluster.matching.evidence.columns.sheet import Sheet
from simcluster.matching.graph import number_rows
from simcluster.search.english import read_texts
from simcluster.tables import arrow
from simcluster.text import vocabulary
from simcluster.text.reading import Reading

_SAME, _OTHER = 1, 2
_LONGEST = 300  # bytes. A longer description also speaks of servings, parts and parcels.
_DIMENSIONS = (vocabulary.MASS, vocabulary.VOLUME, vocabulary.STORAGE)
_NEAR = 1.15  # two shops may round, or give the gross and the net


@cache
def _size_pattern() -> str:
    units = [name for name, unit in vocabulary.units().items() if unit.dimension in _DIMENSIONS]
    return (
        rf"(?i)(?:^|[\s(>x])(?P<size>\d+(?:[.,]\d+)? ?(?:{'|'.join(map(re.escape, units))}))(?:[^\pL\d/]|$)"
    )


class DescribedSizes(Kind):
    keys: Array

    def __init__(self, sheet: Sheet) -> None:
        reason = "sizes in the descriptions differ"
        apart = Cue(reason, -4, ceiling=CEILING, verdict=-Rank.ATTRIBUTE, doubted=(0.5, 1))
        self._dimensions, self._values = np.zeros(len(sheet), np.uint8), np.ones(len(sheet), np.float32)
        self._described = np.zeros(len(sheet), bool)
        titles, texts = sheet.reading, sheet.texts("description")
        self._note(np.arange(len(sheet)), *_last_sizes(titles), sheet.title_of_row)
        lengths = cells.lengths_of(texts)
        rows = ((self._dimensions == 0) & (lengths > 0) & (lengths <= _LONGEST)).nonzero()[0]
        rows, sizes = _sizes_in(texts, rows)
        if len(rows):
            distinct, cell = cells.Cells.of(sizes)
            self._note(rows, *_last_sizes(read_texts(distinct.to_pylist())), cell)
            self._described[rows] = self._dimensions[rows] > 0
        sizes_of_rows = number_rows(self._dimensions, np.unique(self._values, return_inverse=True)[1])[0]
        cues = [
            Cue(),
            Cue("", 0.5 * sheet.offers),
            Cue(reason, -1.5, ceiling=CEILING + 1) if sheet.offers else apart,
        ]
        super().__init__(sheet, cues, np.where(self._described, sizes_of_rows, -1))

    def _note(self, rows: Array, dimensions: Array, values: Array, text_of_row: Array) -> None:
        self._dimensions[rows], self._values[rows] = dimensions[text_of_row], values[text_of_row]

    def compare(self, left: Array, right: Array) -> Array:
        comparable = (self._dimensions[left] == self._dimensions[right]) & (
            self._described[left] | self._described[right]
        )
        far = abs(np.log(self._values[left] / self._values[right])) > np.log(_NEAR)
        return np.where(comparable, np.where(far, _OTHER, _SAME), 0)

    def calibrate(self, sample: Sample) -> None:
        if self.sheet.offers:
            self.trust[:] = self.reliability_in(sample, _OTHER)


def _sizes_in(texts: pa.Array, rows: Array) -> tuple[Array, pa.Array]:
    """Those of `rows` whose text states one size and no other, and that size."""
    rows = rows[cells.matches(arrow.take(texts, rows), _size_pattern())]
    if len(rows):
        rows = rows[np.from_dlpack(pc.count_substring_regex(arrow.take(texts, rows), _size_pattern())) == 1]
    return rows, pc.extract_regex(arrow.take(texts, rows), _size_pattern()).field("size")


def _last_sizes(reading: Reading) -> tuple[Array, Array]:
    """For each text, the dimension and the value of its last size. The dimension is 0 if it states none."""
    tokens = reading.tokens
    sized = ((tokens["role"] == vocabulary.QUANTITY) & np.isin(tokens["dimension"], _DIMENSIONS)).nonzero()[0]
    texts = reading.offsets.searchsorted(sized, "right") - 1
    dimensions, values = np.zeros(reading.size, np.uint8), np.ones(reading.size, np.float32)
    dimensions[texts], values[texts] = tokens["dimension"][sized], tokens["value"][sized]
    return dimensions, values
