"""The columns of an index, as evidence about queries. A query reads only its own candidates."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa

from simcluster.arrays import Array
from simcluster.matching.evidence.base import Findings
from simcluster.matching.evidence.columns.entry import describe_roles, roles_beside
from simcluster.matching.graph import number_rows
from simcluster.search.english import read_texts
from simcluster.tables import arrow
from simcluster.tables.families import families_of
from simcluster.tables.roles import Roles, headers
from simcluster.tables.rows import Rows

if TYPE_CHECKING:
    from simcluster.catalogue import Catalogue
    from simcluster.matching.evidence.columns.lookup import Lookup


@dataclass
class IndexColumns:
    """Each look-up table is built when it is first needed, and lasts as long as this object."""

    catalogue: "Catalogue"

    @cached_property
    def roles(self) -> Roles:
        settings = self.catalogue.settings
        if settings.titles_only:
            return Roles()
        return roles_beside(settings, self.catalogue.rows, (), settings.reserved)

    @cached_property
    def heads(self) -> Array:
        return families_of(self.catalogue.rows).product

    @cached_property
    def children(self) -> Array:
        return (self.heads != np.arange(len(self.heads))).nonzero()[0]

    @cached_property
    def _lookups(self) -> dict[str, "Lookup"]:
        return {}

    def lookup(self, column: str, role: str) -> "Lookup":
        from simcluster.matching.evidence.columns.lookup import Lookup

        if column not in self._lookups:
            self._lookups[column] = Lookup.of(arrow.to_arrow(self.catalogue.rows.table[column]), role)
        return self._lookups[column]

    def holders(self, cells: pa.Array, role: str) -> list[tuple[Array, Array]]:
        """For each of the index's columns in this role: places in `cells`, and the rows with that value."""
        return [self.lookup(column, role).find(cells) for column in self.roles.columns.get(role, [])]

    def find(self, texts: list[str]) -> list[tuple[int, int, str]]:
        """Each text that is a row's barcode, part number or SKU: its place, the row and the column."""
        rows, settings = self.catalogue.rows, self.catalogue.settings
        searched = {
            column: role for role in ("barcode", "code") for column in self.roles.columns.get(role, [])
        }
        for column in () if settings.titles_only else filter(headers.is_sku, rows.table.column_names):
            searched.setdefault(column, "sku")
        found = []
        for column, role in searched.items():
            places, holders = self.lookup(column, role).find(arrow.to_arrow(texts))
            found += [
                (at, row, column)
                for at, row in zip(places.tolist(), self.heads[holders].tolist(), strict=True)
            ]
        return found

    def ask(self, queries: Rows, *, offers: bool = True) -> "Asked | None":
        """The evidence about these queries, or None if their columns and the index's have none to give."""
        settings = self.catalogue.settings
        if settings.titles_only or not len(queries) or not len(self.catalogue.rows):
            return None
        own = roles_beside(settings, queries, (), settings.reserved)
        shared = own.columns.keys() & self.roles.columns.keys()
        return (
            Asked(self, queries, own, offers) if shared or {"code", "option"} & own.columns.keys() else None
        )


@dataclass
class Asked:
    index: IndexColumns
    queries: Rows
    roles: Roles
    offers: bool

    @property
    def notes(self) -> list[str]:
        return describe_roles([self.roles, self.index.roles], ["queries", "index"])

    def partners(self) -> tuple[Array, Array]:
        """Queries, and the index's rows that have their barcode or part number."""
        queries, rows = self._holders(self.queries, self.roles)
        heads = self.index.heads[rows].astype(np.int64)
        _, once = number_rows(queries, heads)
        return queries[once], heads[once]

    def assess(self, queries: Array, rows: Array, scores: Array) -> tuple[Findings, list[str]]:
        """The findings and the reason for each query and its candidate row."""
        from simcluster.matching.evidence.columns.combined import ColumnEvidence, kinds_in
        from simcluster.matching.evidence.columns.sheet import Sheet

        if not len(queries):
            return Findings.none(0), []
        index, count = self.index, len(self.queries)
        # The other rows with a candidate's barcode show whether that is a placeholder.
        read = np.union1d(rows, index.children[np.isin(index.heads[index.children], rows)])
        read = np.union1d(read, self._holders(index.catalogue.rows.take(read), index.roles)[1])
        read = np.union1d(read, index.heads[read])
        candidates = index.catalogue.rows.take(read)
        sheet = Sheet(
            [self.queries, candidates],
            [self.roles, index.roles],
            read_texts(self.queries.titles.to_list() + candidates.titles.to_list()),
            np.arange(count + len(read), dtype=np.int32),
            np.concatenate([np.arange(count), count + read.searchsorted(index.heads[read])]),
            np.full(count + len(read), -1),
            offers=self.offers,
            queries=True,
        )
        evidence, right = ColumnEvidence(sheet, kinds_in(sheet)), count + read.searchsorted(rows)
        return evidence.assess(queries, right, scores), evidence.explain(queries, right)

    def _holders(self, rows: Rows, roles: Roles) -> tuple[Array, Array]:
        found = [(np.zeros(0, np.int64), np.zeros(0, np.int64))]
        for role in ("barcode", "code"):
            for column in roles.columns.get(role, []) if role in self.roles.columns else []:
                found += self.index.holders(arrow.to_arrow(rows.table[column]), role)
        places, holders = map(np.concatenate, zip(*found, strict=True))
        return places, holders
