"""Pairs of rows, each with its score, relation and reason."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from simcluster.arrays import Array, Strings
from simcluster.catalogue import Catalogue
from simcluster.jobs.result import Listing, Result
from simcluster.matching.comparison import Comparison
from simcluster.matching.model.scorer import RELATIONS
from simcluster.tables.write import Columns, rows_of

_BLOCK = 20_000


class Pair(NamedTuple):
    left_id: str
    right_id: str
    left_title: str
    right_title: str
    score: float | None
    relation: str
    reason: str


@dataclass(repr=False)
class Pairs(Result):
    """Iterating gives `Pair`s. A row without a partner has an empty id and title on the other side."""

    catalogue: Catalogue
    comparison: Comparison
    left: Array  # rows; -1 for none
    right: Array
    scores: Array
    accepted: Array  # bool: whether the job took the two for one
    notes: list[str] = field(default_factory=list)

    def __len__(self) -> int:
        return len(self.left)

    def __getitem__(self, chosen: slice | Array) -> "Pairs":
        columns = {name: getattr(self, name)[chosen] for name in ("left", "right", "scores", "accepted")}
        return replace(self, **columns)

    def __iter__(self) -> Iterator[Pair]:
        for start in range(0, len(self), 100):  # reasons are worked out only as far as the caller reads
            yield from map(Pair._make, rows_of(self[start : start + 100].columns(), 0, 100))

    def columns(self) -> Columns:
        return self._columns

    def questionnaire(self) -> Result:
        """The pairs with an empty column `same`. Filled in with 1 or 0, it is a table of decisions."""
        return Listing(self.columns() | {"same": [""] * len(self)})

    @cached_property
    def _columns(self) -> Columns:
        def cells(strings: Strings, rows: Array) -> list[str]:
            return [
                cell if row >= 0 else ""
                for cell, row in zip(strings.take(rows.clip(0)), rows.tolist(), strict=True)
            ]

        ids, titles = self.catalogue.rows.ids, self.catalogue.rows.titles
        relations, reasons = np.full(len(self), "", object), np.full(len(self), "no match", object)
        paired = ((self.left >= 0) & (self.right >= 0)).nonzero()[0]
        for start in range(0, len(paired), _BLOCK):
            block = paired[start : start + _BLOCK]
            places, reasons[block] = self.comparison.describe(
                self.left[block], self.right[block], self.accepted[block]
            )
            relations[block] = np.take(RELATIONS, places).tolist()
        return {
            "left_id": cells(ids, self.left),
            "right_id": cells(ids, self.right),
            "left_title": cells(titles, self.left),
            "right_title": cells(titles, self.right),
            "score": self.scores,
            "relation": relations.tolist(),
            "reason": reasons.tolist(),
        }
