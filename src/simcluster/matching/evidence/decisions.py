"""A person's verdicts on pairs of items, which outrank every score."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from simcluster.arrays import Array, Strings
from simcluster.errors import InputError, UnknownIdError
from simcluster.matching.graph import Edges, first_of_each, pair_keys
from simcluster.tables.ties import Ties, Verdict


@dataclass
class Decisions:
    """Verdicts between rows."""

    left: Array
    right: Array
    same: Array  # bool
    keys: Array  # a row that a "different" verdict binds has a key of its own

    @classmethod
    def none(cls, rows: int) -> "Decisions":
        return cls(np.empty(0, np.int32), np.empty(0, np.int32), np.empty(0, bool), np.full(rows, -1))

    @classmethod
    def of(cls, ids: Strings, verdicts: Sequence[Verdict]) -> "Decisions":
        bound = sorted(contested(verdicts))  # in order of id, so that row order changes nothing
        left, right = rows_named(ids, verdicts)
        named = [*(each[0] for each in verdicts), *(each[1] for each in verdicts)]
        row_of = dict(zip(named, [*left, *right], strict=True))
        keys = np.full(ids.size, -1)
        keys[np.array([row_of[id] for id in bound], int)] = np.arange(len(bound))
        return cls(left, right, np.array([same for _, _, same in verdicts], bool), keys)

    def __len__(self) -> int:
        return len(self.left)

    def propose(self, rows: Array) -> tuple[Array, Array]:
        return self.left, self.right

    def explain(self, left: Array, right: Array) -> list[str]:
        return ["decided by a person" * bool(verdict) for verdict in self.verdicts_on(left, right).tolist()]

    def verdicts_on(self, left: Array, right: Array) -> Array:
        """1 for each pair that was judged the same, -1 if different, and else 0."""
        if not len(self):
            return np.zeros(len(left), np.int8)
        places = self._edges.find(pair_keys(left, right))
        return np.append(np.where(self._edges.conflicts, -1, 1), 0).astype(np.int8)[places]

    def between(self, node_of_row: Array) -> "Decisions":
        """The same verdicts, between the nodes of the rows."""
        return Decisions(node_of_row[self.left], node_of_row[self.right], self.same, self.keys[:0])

    @cached_property
    def _edges(self) -> Edges:
        edges = Edges(self.left, self.right, self.same.astype(np.float32), ~self.same)
        return edges.take(first_of_each(edges.keys))


def rows_named(ids: Strings, pairs: Sequence[Verdict]) -> tuple[Array, Array]:
    """The rows on the left of each pair of ids, and on the right."""
    named = {id for left, right, _ in pairs for id in (left, right)}
    row_of = {id: row for row, id in enumerate(ids.to_list() if named else []) if id in named}
    if unknown := sorted(named - row_of.keys()):
        raise UnknownIdError(
            f"The pairs name the id {unknown[0]!r}, which the catalogue lacks ({len(unknown):,} such in all)."
        )
    rows = np.array([(row_of[left], row_of[right]) for left, right, _ in pairs], np.int32).reshape(-1, 2)
    return rows[:, 0], rows[:, 1]


def check(verdicts: Sequence[Verdict]) -> None:
    """Refuse verdicts that cannot all hold."""
    contested(verdicts)


def contested(verdicts: Sequence[Verdict]) -> set[str]:
    """The ids that a "different" verdict binds, directly or through "same" verdicts."""
    ties, contradictions = Ties(each for each in verdicts if each[2]), []
    for left, right, same in verdicts:
        if not same and not ties.add(left, right, same):
            between = ", ".join(sorted(ties.of(left).members - {left, right})[:5])
            contradictions.append(f"{left} and {right}" + (f" (by way of {between})" if between else ""))
    if contradictions:
        raise InputError(
            f"The decisions contradict each other. Judged both the same and different: "
            f"{'; '.join(contradictions[:10])}. Remove one verdict of each."
        )
    return {id for id, tie in ties.named.items() if tie.barred}
