"""The rows that `keep_one` drops, each with the row that takes its place."""

import numpy as np

from simcluster.arrays import Array
from simcluster.catalogue import Catalogue
from simcluster.jobs.like_variants import like_variants
from simcluster.jobs.pairs import cells_of
from simcluster.jobs.result import Listing, Origin, Origins, Result


def id_map(catalogue: Catalogue, product: Array, kept: Array, representative: Array) -> Result:
    """For each row, `product` is the row that heads its product, and `kept` says whether it stays."""
    rows, dropped = catalogue.rows, (~kept).nonzero()[0]
    if rows.id_column:  # an image row has no id of its own, so nothing can refer to it
        written = cells_of(rows.table[rows.id_column], dropped).to_pylist()
        dropped = dropped[
            np.array([a == b for a, b in zip(written, rows.ids.take(dropped), strict=True)], bool)
        ]
    heads = representative[product[dropped]]
    like = like_variants(catalogue, product, dropped, heads)
    sides = {"dropped": dropped, "kept": np.where(like < 0, heads, like)}
    columns = {f"{side}_id": cells_of(rows.ids, at) for side, at in sides.items()}
    columns |= {f"{side}_title": cells_of(rows.titles, product[at]) for side, at in sides.items()}
    return Listing(
        columns, origins=Origins(columns={f"{side}_id": Origin(rows, sides[side]) for side in sides})
    )
