"""Which products a shop does not show: drafts, and archived or disabled ones."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from simcluster.arrays import Array
from simcluster.tables import arrow, headers, names


def signs_of_being_hidden(table: pa.Table) -> Array:
    """For each row, how many of its columns say that it is not on sale."""
    signs = np.zeros(table.num_rows, np.int64)
    for column in table.column_names:
        for kind in headers.lists()["hidden"]:
            if names.key(column) in kind["headers"]:
                cells = pc.utf8_lower(pc.utf8_trim(table[column], " '"))  # WooCommerce writes '-1
                signs += arrow.positions_in(cells, kind["values"]) >= 0
    return signs
