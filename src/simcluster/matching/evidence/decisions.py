"""A person's verdicts on pairs of items, which outrank every score."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from simcluster.arrays import Array, Strings
from simcluster.errors import InputError, UnknownIdError
from simcluster.matching.evidence.base import Findings
from simcluster.matching.graph import Edges, first_of_each, pair_keys

Verdict = tuple[str, str, bool]  # two ids, and whether they are the same


@dataclass
class Decisions:
    """Verdicts between rows, as a kind of evidence."""

    left: Array
    right: Array
    same: Array  # bool
    keys: Array  # a row that a "different" verdict binds has a key of its own

    @classmethod
    def none(cls, rows: int) -> "Decisions":
        return cls(np.empty(0, np.int32), np.empty(0, np.int32), np.empty(0, bool), np.full(rows, -1))

    @classmethod
    def of(cls, ids: Strings, verdicts: Sequence[Verdict]) -> "Decisions":
        bound = sorted(contested(list(verdicts)))  # in order of id, so that row order changes nothing
        left, right = rows_named(ids, verdicts)
        named = [*(each[0] for each in verdicts), *(each[1] for each in verdicts)]
        row_of = dict(zip(named, [*left, *right], strict=True))
        keys = np.full(ids.size, -1)
        keys[np.array([row_of[id] for id in bound], int)] = np.arange(len(bound))
        return cls(left, right, np.array([same for _, _, same in verdicts], bool), keys)

    def __len__(self) -> int:
        return len(self.left)

    @property
    def products(self) -> Array:
        return np.full(len(self.keys), -1)

    identities = products

    def propose(self, rows: Array) -> tuple[Array, Array]:
        return self.left, self.right

    def assess(self, left: Array, right: Array, scores: Array) -> Findings:
        return Findings.none(len(left))._replace(verdicts=self.verdicts_on(left, right))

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


def check(decisions: Iterable[Verdict]) -> None:
    """Refuse verdicts that cannot all hold."""
    contested(list(decisions))


def contested(decisions: list[Verdict]) -> set[str]:
    """The ids that a "different" verdict binds, directly or through "same" verdicts."""
    groups: dict[str, set[str]] = {}
    for left, right, same in decisions:
        if same:
            small, large = sorted(
                (groups.setdefault(left, {left}), groups.setdefault(right, {right})), key=len
            )
            if small is not large:
                large |= small
                groups.update(dict.fromkeys(small, large))
    bound: set[str] = set()
    contradictions = []
    for left, right, same in decisions:
        if not same:
            if right in groups.get(left, {left}):
                between = sorted(groups.get(left, set()) - {left, right})[:5]
                contradictions.append(
                    f"{left} and {right}" + (f" (by way of {', '.join(between)})" if between else "")
                )
            for item in {left, right} - bound:
                bound |= groups.get(item, {item})
    if contradictions:
        raise InputError(
            f"The decisions contradict each other. Judged both the same and different: "
            f"{'; '.join(contradictions[:10])}. Remove one verdict of each."
        )
    return bound
