"""The one seam for evidence that is not in the title. It stands between scoring titles and grouping.

Rows are positions. In `match`, the left table's rows come first.
"""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

import numpy as np

from simcluster.arrays import Array
from simcluster.arrays import chance as chance

_SUREST = 0.999  # only identical titles and verdicts score 1
BEST_IN_CONFLICT = 0.1  # the highest score of a pair that may never share a group


class Findings(NamedTuple):
    """One entry for each pair of rows."""

    log_odds: Array  # float32, added to the log odds of the titles
    verdicts: Array  # int8: 1 for one product whatever the titles say, -1 for never one product, else 0
    doubts: Array  # bool: a person should look at this pair
    features: Array  # float32 (pairs, n): the same evidence without weights, for learning

    @classmethod
    def none(cls, count: int) -> "Findings":
        return cls(
            np.zeros(count, np.float32),
            np.zeros(count, np.int8),
            np.zeros(count, bool),
            np.zeros((count, 0), np.float32),
        )

    def revise(self, scores: Array, conflicts: Array) -> tuple[Array, Array]:
        """The scores and conflicts of the titles, changed by these findings."""
        moved = self.log_odds != 0
        scores = scores.copy()
        odds = log_odds(scores[moved]) + self.log_odds[moved]
        # Identical titles stay at 1 unless something speaks against them.
        ceiling = np.where((scores[moved] == 1) & (self.log_odds[moved] > 0), 1, _SUREST)
        scores[moved] = np.where(ceiling == 1, 1, np.minimum(chance(odds), ceiling))
        conflicts = np.where(self.verdicts == 0, conflicts, self.verdicts < 0)
        scores[self.verdicts > 0] = 1
        return np.where(conflicts, np.minimum(scores, np.float32(BEST_IN_CONFLICT)), scores), conflicts


class Evidence(Protocol):
    """One kind of evidence about rows, such as their barcodes."""

    @property
    def keys(self) -> Array:
        """An integer for each row. Rows with one title count as one only if their keys are equal too."""

    @property
    def identities(self) -> Array:
        """Like `keys`, from what names a product, such as a barcode or a size. -1 for a row with none."""

    @property
    def products(self) -> Array:
        """For each row, the number of its known product, or -1. A group never holds two products."""

    def propose(self, rows: Array) -> tuple[Array, Array]:
        """Pairs among `rows` that are worth scoring. Their number grows about as the rows do."""

    def assess(self, left: Array, right: Array, scores: Array) -> Findings:
        """What is known of each pair. `scores` are those of the titles. Threads call this at once."""

    def explain(self, left: Array, right: Array) -> list[str]:
        """A reason for each pair, or an empty string."""


def known_products(evidence: Sequence[Evidence], count: int) -> Array:
    """For each of `count` rows, the number of its known product, or -1."""
    return np.max([np.full(count, -1), *(kind.products for kind in evidence)], axis=0)


def assess(evidence: Sequence[Evidence], left: Array, right: Array, scores: Array) -> Findings:
    """The findings of all kinds together. Where their verdicts disagree, the rows stay apart."""
    found = [Findings.none(len(left)), *(kind.assess(left, right, scores) for kind in evidence)]
    verdicts = np.array([each.verdicts for each in found])
    return Findings(
        np.array([each.log_odds for each in found], np.float32).sum(axis=0),
        np.where(verdicts.min(axis=0) < 0, -1, verdicts.max(axis=0)).astype(np.int8),
        np.any([each.doubts for each in found], axis=0),
        np.hstack([each.features for each in found]),
    )


def explain(evidence: Sequence[Evidence], left: Array, right: Array) -> list[str]:
    """The reasons of all kinds, joined for each pair."""
    reasons = [[""] * len(left), *(kind.explain(left, right) for kind in evidence)]
    return ["; ".join(filter(None, parts)) for parts in zip(*reasons, strict=True)]


def log_odds(scores: Array) -> Array:
    bounded = np.clip(scores, 1e-4, _SUREST)
    return np.log(bounded / (1 - bounded))
