"""The rows that are compared: one table, or two laid end to end."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa

from simcluster.arrays import Array, Strings, offsets_of, owners, stable_order
from simcluster.matching.evidence.columns import cells
from simcluster.matching.evidence.columns.cells import Cells
from simcluster.tables import arrow
from simcluster.tables.roles import Roles
from simcluster.tables.rows import Rows
from simcluster.text.reading import Reading

Pairs = tuple[Array, Array]

_MOST_PARTNERS = 6  # that are proposed for one row and one key


@dataclass
class Sheet:
    tables: Sequence[Rows]
    roles: Sequence[Roles]
    reading: Reading  # of the titles
    title_of_row: Array  # int32: its place in `reading`
    heads: Array  # for each row, the row that holds its product's title
    parents: Array  # a number that the variants of one parent share, or -1
    offers: bool
    variants: bool = False
    # The first table holds queries. What is found for one may not depend on the others.
    queries: bool = False

    def __len__(self) -> int:
        return len(self.title_of_row)

    @property
    def is_pooled(self) -> bool:
        return len(self.tables) == 1

    @cached_property
    def table_of_row(self) -> Array:
        return np.arange(len(self.tables), dtype=np.int8).repeat([len(rows) for rows in self.tables])

    @cached_property
    def titles(self) -> Strings:
        """Each row's title, as plain text."""
        titles = pa.concat_arrays([rows.titles.to_arrow() for rows in self.tables])
        return cells.searchable(cells.plain(titles))

    @cached_property
    def title_forms(self) -> Array:
        """A number for each row, equal for titles that read the same."""
        return np.unique(self.reading.summaries["form"], return_inverse=True)[1][self.title_of_row]

    def count_with(self, role: str) -> int:
        """How many of the tables have a column in this role."""
        return sum(role in roles.columns for roles in self.roles)

    def column(self, name_in: Callable[[Roles], str | None]) -> pa.Array:
        """Each table's named column, end to end. It is blank for a table that has none."""
        parts = []
        for rows, roles in zip(self.tables, self.roles, strict=True):
            blank = Strings(np.zeros(0, np.uint8), np.zeros(len(rows) + 1, np.int64))
            parts.append(arrow.to_arrow(rows.table[name] if (name := name_in(roles)) else blank))
        return parts[0] if self.is_pooled else pa.concat_arrays(parts)

    def texts(self, role: str, place: int = 0) -> pa.Array:
        return self.column(lambda roles: next(iter(roles.columns.get(role, [])[place:]), None))

    def cells(self, role: str, place: int = 0) -> Cells:
        return Cells.of(self.texts(role, place))

    def pairs_sharing(self, rows: Array, keys: Array) -> Pairs:
        """Pairs of `rows` with equal keys: enough to link them all, and linear in number."""
        rows, keys = rows[keys >= 0], keys[keys >= 0]
        if not self.is_pooled:
            left = self.table_of_row[rows] == 0
            one, other = (rows[left], keys[left]), (rows[~left], keys[~left])
            return joined([pairs_between(*one, *other), pairs_between(*other, *one)])
        shared = np.bincount(keys)[keys] > 1
        rows, keys = rows[shared], keys[shared]
        order = stable_order(keys)
        neighbours = keys[order[1:]] == keys[order[:-1]]
        chain = rows[order[1:]][neighbours], rows[order[:-1]][neighbours]
        return joined([chain, pairs_between(rows, keys, rows, keys)])


def pairs_between(
    rows: Array, keys: Array, others: Array, other_keys: Array, most: int = _MOST_PARTNERS
) -> Pairs:
    """Each of `rows` with the first few `others` that have its key."""
    order = other_keys.argsort(kind="stable")
    return pairs_in_sorted(rows, keys, others[order], other_keys[order], most)


def pairs_in_sorted(rows: Array, keys: Array, others: Array, other_keys: Array, most: int) -> Pairs:
    starts, stops = other_keys.searchsorted(keys), other_keys.searchsorted(keys, "right")
    offsets = offsets_of((stops - starts).clip(max=most))
    owner = owners(offsets)
    return rows[owner], others[starts[owner] + np.arange(len(owner)) - offsets[owner]]


def joined(parts: Sequence[Pairs]) -> Pairs:
    """The pairs of all parts, without those of a row and itself."""
    left, right = (
        np.concatenate([np.zeros(0, np.int64), *(part[side] for part in parts)]) for side in (0, 1)
    )
    return left[left != right], right[left != right]
