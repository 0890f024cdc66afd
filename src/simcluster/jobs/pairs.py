"""Pairs of rows, each with its score, relation and reason, and with the other columns of both rows."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from numbers import Integral
from typing import Any, NamedTuple, overload

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from simcluster.arrays import Array
from simcluster.jobs.result import Listing, Origin, Origins, Result
from simcluster.matching.comparison import Comparison
from simcluster.matching.model.scorer import RELATIONS
from simcluster.tables import names
from simcluster.tables.arrow import scalar, to_arrow
from simcluster.tables.rows import Rows
from simcluster.tables.write import Columns, rows_of

_BLOCK = 20_000
_ITERATED = 100  # reasons are worked out only as far as the caller reads


class Pair(NamedTuple):
    left_id: str
    right_id: str
    left_title: str
    right_title: str
    score: float | None
    relation: str
    reason: str


class Sides(NamedTuple):
    """The tables that pairs are drawn from. For `dedupe`, both are one table."""

    left: Rows
    right: Rows
    offset: int = 0  # the position of the right table's first row, among all the rows that are compared


@dataclass(repr=False, eq=False)
class Pairs(Result):
    """Iterating gives `Pair`s. A row without a partner has an empty id and title on the other side."""

    sides: Sides
    comparison: Comparison
    left: Array  # positions among the compared rows; -1 for none
    right: Array
    scores: Array
    accepted: Array  # bool: whether the job took the two for one
    notes: list[str] = field(default_factory=list)
    # The job's own columns. One that is named like a field of `Pair` fills it where a side has no row.
    extra: dict[str, Array] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.left)

    @overload
    def __getitem__(self, chosen: int) -> Pair: ...
    @overload
    def __getitem__(self, chosen: slice | Array) -> "Pairs": ...
    def __getitem__(self, chosen: Any) -> "Pair | Pairs":
        """One pair by its position, or several by a slice, a mask or a list of positions."""
        if isinstance(chosen, Integral):
            return next(iter(self[np.array([chosen])]))
        left, right, scores, accepted = (
            values[chosen] for values in (self.left, self.right, self.scores, self.accepted)
        )
        extra = {name: values[chosen] for name, values in self.extra.items()}
        return Pairs(self.sides, self.comparison, left, right, scores, accepted, self.notes, extra)

    def __iter__(self) -> Iterator[Pair]:
        for start in range(0, len(self), _ITERATED):
            yield from map(Pair._make, rows_of(self[start : start + _ITERATED]._fields, 0, _ITERATED))

    def columns(self) -> Columns:
        return self._with_both_sides(self.extra)

    def questionnaire(self) -> Result:
        """The pairs with an empty column `same`. Filled in with 1 or 0, it is a table of decisions."""
        return Listing(self._with_both_sides({"same": [""] * len(self)}), self.notes, self.origins)

    @cached_property
    def origins(self) -> Origins:  # type: ignore[override]
        ids = {f"{side}_id": Origin(rows, positions) for side, rows, positions in self._sides()}
        return Origins(columns={name: ids[name] for name in ids if name not in self.extra} | self._others)

    def _with_both_sides(self, extra: Columns) -> Columns:
        others = {
            name: cells_of(rows.table[column], positions)
            for name, (rows, positions, column) in self._others.items()
        }
        return self._fields | {name: extra[name] for name in extra if name not in Pair._fields} | others

    def _sides(self) -> list[tuple[str, Rows, Array]]:
        left, right, offset = self.sides
        return [
            ("left", left, self.left),
            ("right", right, np.where(self.right < 0, -1, self.right - offset)),
        ]

    @cached_property
    def _others(self) -> dict[str, Any]:
        """The origin of each column that is not shown as an id or a title already."""
        others, taken = {}, set(map(names.key, Pair._fields))
        for side, rows, positions in self._sides():
            for column in rows.table.column_names:
                if column != rows.id_column and (column,) != rows.text_columns:
                    name = f"{side}_{column}"
                    while name in others or names.key(name) in taken:
                        name += "_2"
                    others[name] = Origin(rows, positions, column)
        return others

    @cached_property
    def _fields(self) -> Columns:
        relations, reasons = np.full(len(self), "", object), np.full(len(self), "no match", object)
        unpaired = (self.left < 0) | (self.right < 0)
        paired = (~unpaired).nonzero()[0]
        for start in range(0, len(paired), _BLOCK):
            block = paired[start : start + _BLOCK]
            accepted = self.accepted[block]
            places, reasons[block] = self.comparison.describe(self.left[block], self.right[block], accepted)
            relations[block] = np.take(RELATIONS, places)
        fields: Columns = {
            **{f"{side}_id": cells_of(rows.ids, positions) for side, rows, positions in self._sides()},
            **{f"{side}_title": cells_of(rows.titles, positions) for side, rows, positions in self._sides()},
            "score": self.scores,
            "relation": relations.tolist(),
            "reason": reasons.tolist(),
        }
        for name in fields.keys() & self.extra.keys():
            own = reasons if name == "reason" else np.array(fields[name].to_pylist(), object)
            fields[name] = np.where(unpaired, self.extra[name], own).tolist()
        return fields


def describe_remaining(remaining: tuple[int, int], what: str) -> str:
    """A note that tells a reviewer when to stop."""
    wrong, missed = remaining
    return f"Estimated from the scores: wrong {what} {wrong:,}, missed {what} {missed:,}."


def cells_of(column: Any, rows: Array) -> Any:
    """The cells of these rows, as an Arrow array. Row -1 has an empty one."""
    return pc.coalesce(
        to_arrow(column).take(pc.if_else(to_arrow(rows >= 0), to_arrow(rows), pa.nulls(len(rows)))),
        scalar(""),
    )
