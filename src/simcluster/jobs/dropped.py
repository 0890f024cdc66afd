"""The rows that `keep_one` drops, each with the row that takes its place."""

from collections import defaultdict

import numpy as np

from simcluster.arrays import Array
from simcluster.catalogue import Catalogue
from simcluster.jobs.pairs import cells_of
from simcluster.jobs.result import Listing, Origin, Origins, Result
from simcluster.tables.roles import find_roles


def id_map(catalogue: Catalogue, product: Array, kept: Array, representative: Array) -> Result:
    """For each row, `product` is the row that heads its product, and `kept` says whether it stays."""
    rows, dropped = catalogue.rows, (~kept).nonzero()[0]
    if rows.id_column:  # an image row has no id of its own, so nothing can refer to it
        written = cells_of(rows.table[rows.id_column], dropped).to_pylist()
        dropped = dropped[
            np.array([a == b for a, b in zip(written, rows.ids.take(dropped), strict=True)], bool)
        ]
    sides = {
        "dropped": dropped,
        "kept": _like_variants(catalogue, product, dropped, representative[product[dropped]]),
    }
    columns = {f"{side}_id": cells_of(rows.ids, at) for side, at in sides.items()}
    columns |= {f"{side}_title": cells_of(rows.titles, product[at]) for side, at in sides.items()}
    return Listing(
        columns, origins=Origins(columns={f"{side}_id": Origin(rows, sides[side]) for side in sides})
    )


def _like_variants(catalogue: Catalogue, product: Array, dropped: Array, heads: Array) -> Array:
    """In each kept product, the variant with the dropped row's options, such as size M. Else its head."""
    members = np.isin(product, heads[np.bincount(product)[heads] > 1]).nonzero()[0]
    if not len(members):
        return heads
    rows, settings = catalogue.rows, catalogue.settings
    options = find_roles(rows, settings.roles, settings.reserved).as_dict().get("option", [])

    def variants(positions: Array, of: Array) -> list[tuple[int, frozenset[str]]]:
        values: dict[int, set[str]] = defaultdict(set)
        for column in options:
            for at, cell in enumerate(cells_of(rows.table[column], positions).to_pylist()):
                values[at] |= {cell.strip().casefold()} - {""}
        return [(head, frozenset(values[at])) for at, head in enumerate(of.tolist())]

    members = members[::-1]  # so that the first of equal variants is the one that is found
    found = dict(zip(variants(members, product[members]), members.tolist(), strict=True))
    return np.array([found.get(each, each[0]) if each[1] else each[0] for each in variants(dropped, heads)])
