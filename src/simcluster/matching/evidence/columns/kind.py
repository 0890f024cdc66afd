"""What every kind of column has in common.

A kind sorts each pair of rows into one of a few cues, such as "same brand" and "brands differ". Each cue
has a weight, and a trust from 0 to 1 that says how far the weight holds in this table.
"""

from enum import IntEnum
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from simcluster.arrays import Array
from simcluster.matching.evidence.columns.sheet import Pairs, Sheet, joined

if TYPE_CHECKING:
    from simcluster.matching.evidence.columns.sample import Sample

# Titles that look alike count for no more than this once a column plainly tells them apart.
CEILING = 2.0


class Rank(IntEnum):
    """Where verdicts disagree, the higher rank wins."""

    CODE = 1
    ATTRIBUTE = 2
    BARCODE = 3
    PARENT = 4


class Cue(NamedTuple):
    reason: str = ""
    weight: float = 0.0  # log odds
    # The log odds of the titles are first brought within these bounds.
    floor: float = -np.inf
    ceiling: float = np.inf
    verdict: int = 0  # a `Rank` for one product, or minus a `Rank` for two
    # A person should look at a pair with this cue if its titles score within this range.
    doubted: tuple[float, float] = (np.inf, np.inf)


class Kind:
    """The first of `cues` is the one that says nothing."""

    identifies = False  # its keys say which product a row is, even where the title does not
    is_label = False  # what is learnt from this kind's verdicts may not read its cues

    def __init__(self, sheet: Sheet, cues: list[Cue], keys: Array | None = None) -> None:
        self.sheet, self.cues = sheet, cues
        self.keys = (
            keys  # for each row, its value's number, or -1 for a blank; None if values never part rows
        )
        self.trust = np.ones(len(cues), np.float32)
        self.products = np.full(len(sheet), -1)  # as in `Evidence`
        self.notes: list[str] = []

    def compare(self, left: Array, right: Array) -> Array:
        """The place in `cues` of each pair of rows."""
        raise NotImplementedError

    def propose(self, rows: Array) -> Pairs:
        return joined([])

    def calibrate(self, sample: "Sample") -> None:
        """Set `trust` from pairs of the table's own rows."""
