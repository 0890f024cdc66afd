"""The result of `dedupe`."""

from dataclasses import dataclass, replace
from functools import cached_property
from os import PathLike
from pathlib import Path

import numpy as np

from simcluster.arrays import Array, offsets_of
from simcluster.catalogue import Catalogue
from simcluster.jobs.keeping import Keeper
from simcluster.jobs.pairs import Pairs, Sides, cells_of, describe_remaining
from simcluster.jobs.representatives import choose_representatives
from simcluster.jobs.result import Listing, Origin, Origins, Result
from simcluster.matching.graph import Edges, number_rows, pairs_with_first
from simcluster.matching.grouping.groups import Grouping
from simcluster.matching.grouping.linkage import TOLERANCE
from simcluster.matching.grouping.questions import Remaining, questions, remaining
from simcluster.tables.arrow import to_arrow
from simcluster.tables.families import Families
from simcluster.tables.rows import Rows
from simcluster.tables.status import signs_of_being_hidden
from simcluster.tables.write import Columns, beside

_MAX_FULLY_PAIRED = 50  # a larger group lists only its representative's pairs


@dataclass(repr=False, eq=False)
class Duplicates(Result):
    """Every row with its group. The arrays have one value for each row."""

    _catalogue: Catalogue
    keeper: Keeper
    _grouping: Grouping
    threshold: float
    _preferred: Array | None
    notes: list[str]
    _chosen: Array | None = None  # rows that a person chose as representatives

    @property
    def rows(self) -> Rows:
        return self._catalogue.rows

    @cached_property
    def group(self) -> Array:
        """The group's earliest row. Its id is the `group_id`, so adding rows does not change that."""
        groups, own = self._grouping.earliest_rows(), np.arange(len(self.rows))
        if (is_child := ~self._families.is_head).any():
            # An untitled row goes wherever its product goes, so it must never stand in for another row.
            _, first, members = np.unique(np.where(is_child, -1 - own, groups), True, True)
            groups = first[members]
        return groups

    @cached_property
    def group_size(self) -> Array:
        return np.bincount(self.group)[self.group]

    @cached_property
    def representative(self) -> Array:
        """The row that stands for this row's group."""
        comparison, groups, edges = self._grouping
        node_of_row = comparison.node_of_row
        inside = edges.take(groups[edges.left] == groups[edges.right])
        repeats = np.bincount(node_of_row, minlength=len(groups))
        support = repeats - 1.0
        for one, other in (inside[:2], inside[1::-1]):
            support += np.bincount(one, inside.scores * repeats[other], len(groups))
        centrality = support[node_of_row] / np.maximum(self.group_size - 1, 1)
        found = choose_representatives(self._catalogue, self.group, centrality, self._preference())
        if self._chosen is None:
            return found
        found = found.copy()
        found[self.group[self._chosen]] = self._chosen
        return found[self.group]

    def keeping(self, rows: Array) -> "Duplicates":
        """The same groups, with each of these rows as the representative of its group."""
        return replace(self, _chosen=np.asarray(rows, np.int64))

    @property
    def is_representative(self) -> Array:
        return self.representative == np.arange(len(self.group))

    @cached_property
    def score(self) -> Array:
        """The row's score with its representative."""
        return self._grouping.scores(np.arange(len(self.group)), self.representative)

    def columns(self) -> Columns:
        product = self._families.product  # an untitled variant or image row shows its product's values
        ours = {
            "group_id": cells_of(self.rows.ids, self.group[product]),
            "group_size": self.group_size[product],
            "is_representative": self._kept,
            "score": self.score[product],
        }
        return beside(self.rows.table, ours)

    @cached_property
    def origins(self) -> Origins:  # type: ignore[override]
        return self._origins(np.arange(len(self)))

    def __len__(self) -> int:
        return len(self.rows)

    @property
    def products(self) -> int:
        """How many rows there are, apart from untitled variant and image rows."""
        return int(self._families.is_head.sum())

    @property
    def distinct(self) -> int:
        """How many products `keep_one` leaves. Untitled variant and image rows count with their product."""
        return int((self._kept & self._families.is_head).sum())

    def keep_one(self, *, original_columns: bool = False) -> Result:
        """The representatives, each with all its rows.

        With `original_columns`, no column is added, and CSV is written in the style of the input file.
        """
        kept = self._kept.nonzero()[0]
        every = beside(self.rows.table, {}) if original_columns else self.columns()
        columns = {
            name: column[kept] if isinstance(column, np.ndarray) else column.take(to_arrow(kept))
            for name, column in every.items()
        }
        listing = Listing(columns, self.notes, self._origins(kept))
        if original_columns:
            listing.style = self.rows.style
        return listing

    def id_map(self) -> Result:
        """Each row that `keep_one` drops, beside the row that takes its place."""
        from simcluster.jobs.dropped import id_map

        return id_map(self._catalogue, self._families.product, self._kept, self.representative)

    def pairs(self) -> Pairs:
        """The pairs inside each group, of a large group only its representative's. Then those that reach
        the threshold but stayed apart, because their groups are too unlike; their relation is not "same".
        """
        rows = (self.group_size > 1).nonzero()[0]
        rows = rows[np.lexsort((~self.is_representative[rows], self.group[rows]))]
        sizes = np.unique(self.group[rows], return_counts=True)[1]
        large = sizes > _MAX_FULLY_PAIRED
        later, earlier = pairs_with_first(offsets_of(sizes), np.where(large, 1, sizes))
        _, groups, edges = self._grouping
        reached = (edges.scores >= self.threshold - TOLERANCE) & ~edges.conflicts
        left, right = self._rows_of(edges.take(reached & (groups[edges.left] != groups[edges.right])))
        pairs = self._pairs(np.append(rows[earlier], left), np.append(rows[later], right))
        if large.any():
            pairs.notes.append(
                f"{large.sum():,} groups have over {_MAX_FULLY_PAIRED} rows, "
                "and list only their representative's pairs."
            )
        return pairs

    def doubtful(self) -> Pairs:
        """The undecided pairs that a person should look at, the most useful first."""
        pairs = self._pairs(*self._rows_of(questions(self._grouping, self.threshold)))
        pairs.notes.append(describe_remaining(self.remaining, "merges"))
        return pairs

    @cached_property
    def remaining(self) -> Remaining:
        """About how many merges are wrong and how many are missed, going by the scores."""
        return remaining(self._grouping)

    def notes_on_variants(self) -> list[str]:
        """Names the duplicates that `keep_one` leaves, which would otherwise look like a mistake."""
        is_head, parent = self._families.is_head, self._families.parent
        if is_head.all() and parent.max(initial=-1) < 0:
            return []
        staying = (self._kept & ~self.is_representative & is_head).nonzero()[0]
        if not len(staying):
            return []
        named = ", ".join(
            f"{self.rows.ids.at(row)} ({self.rows.titles.at(row)[:60]!r})" for row in staying[:3]
        )
        more = f" and {len(staying) - 3:,} more" if len(staying) > 3 else ""
        return [
            f"Duplicates that are kept, because their product has variants that the other one lacks: "
            f"{named}{more}. Merge these products in your shop."
        ]

    def report(self, path: str | PathLike[str]) -> None:
        """Write a self-contained page of the groups, least certain first."""
        from simcluster.report.pages import write_duplicates_report

        write_duplicates_report(self, Path(path))

    @property
    def _families(self) -> Families:
        return self.keeper.families

    @cached_property
    def _kept(self) -> Array:
        return self.keeper.kept(self.representative)

    def _preference(self) -> Array | None:
        """Lower is better. Where the user's choice ties, a product that is on sale wins, and then the one
        with the most variants. So all groups take their variant from one parent.
        """
        parent, hidden = self._families.parent, signs_of_being_hidden(self.rows.table)
        if parent.max(initial=-1) < 0 and not hidden.any() and not self.keeper.variant_counts.any():
            return self._preferred
        has_parent_row = (parent >= 0) & (parent < len(parent))
        hidden[has_parent_row] = hidden[parent[has_parent_row]]
        chosen = np.zeros(len(parent)) if self._preferred is None else self._preferred
        variants = np.where(parent < 0, self.keeper.variant_counts, np.bincount(parent + 1)[parent + 1])
        ranks = np.unique(chosen, return_inverse=True)[1]
        return number_rows(ranks, hidden, variants.max() - variants, parent)[0]

    def _origins(self, rows: Array) -> Origins:
        *_, group_id = beside(self.rows.table, {"group_id": None})
        return Origins(
            Origin(self.rows, rows), {group_id: Origin(self.rows, self.group[self._families.product[rows]])}
        )

    def _rows_of(self, edges: Edges) -> Array:
        """The first rows of the edges' nodes, the earlier above the later."""
        return np.sort(self._grouping.comparison.rows[np.stack(edges[:2])], axis=0)

    def _pairs(self, left: Array, right: Array) -> Pairs:
        scores, together = self._grouping.scores(left, right), self.group[left] == self.group[right]
        return Pairs(Sides(self.rows, self.rows), self._grouping.comparison, left, right, scores, together)
