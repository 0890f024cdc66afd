"""What `match` and `score` share: two tables as one catalogue."""

from collections.abc import Sequence

import numpy as np

from simcluster.arrays import Array, Strings, offsets_of
from simcluster.catalogue import Catalogue
from simcluster.errors import InputError
from simcluster.jobs.nodes import blocks_of
from simcluster.jobs.pairs import Sides
from simcluster.jobs.variant_rows import with_whole_variants
from simcluster.options import RolePairs
from simcluster.tables import names
from simcluster.tables.rows import Rows


def sides_of(left: Catalogue, right: Rows, right_roles: RolePairs) -> Sides:
    ours = with_whole_variants(left.rows, left.settings)
    return Sides(ours, with_whole_variants(right, left.settings, right_roles), len(ours))


def pool(left: Catalogue, sides: Sides, *, refit: bool = True) -> Catalogue:
    """Both tables as one catalogue, so that rarity and word vectors mean the same on each side."""
    return left.with_titles(
        _chain(sides.left.ids, sides.right.ids), _chain(sides.left.titles, sides.right.titles), refit=refit
    )


def blocks_across(left: Rows, right: Rows, within: str | Sequence[str] | None) -> Array:
    """A number for each row of both tables, equal where the rows agree on the columns `within`.

    A column that the tables name differently is given as "LEFT=RIGHT".
    """
    columns = []
    for name in names.as_list(within):
        is_pair = "=" in str(name) and name not in left.table.column_names
        ours, theirs = name.split("=", 1) if is_pair else (name, name)
        cells = left.column(ours)
        try:
            columns.append(cells + right.column(theirs))
        except InputError as error:
            raise InputError(
                f"--within needs its column in the right table too. {error} "
                f"If it has another name there, give both, as in {f'{ours}=NAME'!r}."
            ) from error
    return blocks_of(columns, len(left) + len(right))


def _chain(one: Strings, other: Strings) -> Strings:
    lengths = np.concatenate([np.diff(one.offsets), np.diff(other.offsets)])
    data = [strings.data[strings.offsets[0] : strings.offsets[-1]] for strings in (one, other)]
    return Strings(np.concatenate(data), offsets_of(lengths))
