"""Making each variant a whole row, for `match` and `score`. A price belongs to a size, not to a product."""

from dataclasses import replace
from functools import partial

import numpy as np
import pyarrow as pa

from simcluster.jobs.like_variants import has_option
from simcluster.matching.evidence.columns import roles_within
from simcluster.options import RolePairs, Settings, overruled
from simcluster.tables import arrow
from simcluster.tables.families import families_of
from simcluster.tables.roles import find_roles
from simcluster.tables.rows import Rows

_OF_THE_PRODUCT = ("brand", "category", "description")  # an export gives these on the first row alone


def with_whole_variants(rows: Rows, settings: Settings, roles: RolePairs = ()) -> Rows:
    """The rows, in which an untitled one that has an option takes its product's title, brand and so on."""
    if settings.titles_only or not arrow.is_blank(rows.titles.to_arrow()).any():
        return rows
    table, product = rows.table, families_of(rows).product
    found = find_roles(rows, overruled(roles_within(settings.roles, rows), roles), settings.reserved)
    own = np.arange(len(rows))
    is_variant = has_option(rows, found.columns.get("option", ())) & (product != own)
    if not is_variant.any():
        return rows

    def filled(cells: pa.Array) -> pa.Array:
        return arrow.take(cells, np.where(is_variant & arrow.is_blank(cells), product, own))

    shared = [column for role in _OF_THE_PRODUCT for column in found.columns.get(role, ())]
    for name in {*rows.text_columns, *shared, *filter(None, (option.named_by for option in found.options))}:
        table = table.set_column(table.column_names.index(name), name, filled(table[name]))
    titles = arrow.to_strings(filled(rows.titles.to_arrow()))
    return replace(rows, titles=titles, load_table=partial(table.slice, 0))
