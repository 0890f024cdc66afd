"""What every kind of column has in common.

A kind sorts each pair of rows into one of a few cues, such as "same brand" and "brands differ". Each cue
has a weight, and a trust from 0 to 1 that says how far the weight holds in this table.
"""

from enum import IntEnum
from typing import NamedTuple

import numpy as np

from simcluster.arrays import Array
from simcluster.matching.evidence.columns.sample import FEW, Sample, reliability
from simcluster.matching.evidence.columns.sheet import Pairs, Sheet, joined
from simcluster.tables import names

# Titles that look alike count for no more than this once a column plainly tells them apart.
CEILING = 2.0
NEVER = (np.inf, np.inf)  # a range that holds no score
_FAIR_TRUST = 0.7  # from here, a cue's floor and ceiling hold in full
_FULL_TRUST = 0.9
_CERTAIN = 15  # log odds


class Rank(IntEnum):
    """Where verdicts disagree, the higher rank wins."""

    AGREEMENT = 1  # it overrules the titles only if no other column objects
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
    doubted: tuple[float, float] = NEVER


class Kind:
    """The first of `cues` is the one that says nothing."""

    identifies = False  # its keys say which product a row is, even where the title does not
    is_unique = False  # two products seldom have one key
    is_label = False  # its verdicts are the labels for learning, so its cues cannot be features too

    def __init__(self, sheet: Sheet, cues: list[Cue], keys: Array | None = None) -> None:
        self.sheet, self.cues = sheet, cues
        # For each row, its value's number, or -1 for a blank. None if this kind never parts rows.
        self.keys = keys
        # Rows of one title are weighed as one, unless they differ in `keys` or in this.
        self.details: Array | None = None
        self.trust = np.ones(len(cues), np.float32)
        self.products = np.full(len(sheet), -1)  # as in `Evidence`
        self.notes: list[str] = []

    @property
    def verdicts(self) -> Array:
        """The verdict of each cue. A column that is not fully trusted gives none."""
        return np.where(self.trust >= _FULL_TRUST, [cue.verdict for cue in self.cues], 0).astype(np.int8)

    def weigh(self, cues: Array, odds: Array) -> Array:
        """What these cues add to the log odds of their pairs' titles."""
        table = np.array([(cue.weight, cue.floor, cue.ceiling) for cue in self.cues], np.float32)
        weights, floors, ceilings = table.T[:, cues]
        trust = self.trust[cues]
        return trust * weights + (trust / _FAIR_TRUST).clip(max=1) * (odds.clip(floors, ceilings) - odds)

    def testify(self, left: Array, right: Array, odds: Array) -> Array:
        """All that this kind says of pairs of rows, as log odds."""
        cues = self.compare(left, right)
        return self.weigh(cues, odds) + _CERTAIN * np.sign(self.verdicts[cues])

    def reliability_in(self, sample: Sample, differing: int, few: int = FEW) -> float:
        """The column's `reliability`, if the cues from `differing` on say that two rows disagree."""
        clear, random = self.compare(*sample.clear), self.compare(*sample.random)
        return reliability(clear[clear > 0] >= differing, random[random > 0] >= differing, few)

    def ignored(self, role: str, likeness: str) -> str:
        """The note for a column that turns out to be noise."""
        columns = sorted({column for roles in self.sheet.roles for column in roles.columns.get(role, [])})
        return (
            f"Rows that are clearly one product differ in {names.listed(columns)}, {likeness}. "
            f"So it does not count as the {role}."
        )

    def compare(self, left: Array, right: Array) -> Array:
        """The place in `cues` of each pair of rows."""
        raise NotImplementedError

    def propose(self, rows: Array) -> Pairs:
        return joined([])

    def calibrate(self, sample: Sample) -> None:
        """Set `trust` from pairs of the table's own rows."""
