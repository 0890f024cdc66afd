"""A result as a DataFrame. Cells that came from a DataFrame get their types back, and rows their labels."""

from typing import Any

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from simcluster.arrays import Array
from simcluster.jobs.result import Origin, Origins
from simcluster.tables.arrow import positions_in, to_arrow
from simcluster.tables.rows import Rows
from simcluster.tables.write import PREFIX, Columns, row_count, values_of


def to_frame(columns: Columns, origins: Origins) -> pd.DataFrame:
    whole = origins.rows if origins.rows and origins.rows.rows.source is not None else None
    added = list(columns)[whole.rows.table.num_columns if whole else 0 :]
    cells = {name: _typed(columns, name, origins.columns.get(name)) for name in added}
    if whole is None:
        return pd.DataFrame(cells | _labels(columns, origins))
    frame = _source(whole.rows)
    frame = frame.copy(deep=False) if whole.positions is None else frame.take(np.asarray(whole.positions))
    for name, values in cells.items():
        frame[name] = values
    return frame


def _source(rows: Rows) -> pd.DataFrame:
    source: Any = rows.source
    return source if source.ndim == 2 else source.to_frame(rows.table.column_names[-1])


def _typed(columns: Columns, name: str, origin: Origin | None) -> Any:
    column = columns[name]
    if origin and origin.rows.source is not None and (own := origin.column or origin.rows.id_column):
        frame, names = _source(origin.rows), origin.rows.table.column_names
        # The levels of a named index are the first columns of the table.
        levels, at = len(names) - frame.shape[1], names.index(own)
        values = frame.index.get_level_values(at) if at < levels else frame.iloc[:, at - levels]
        if (positions := _positions(columns, origin)) is not None:
            return _take(values, positions)
    if isinstance(column, np.ndarray):
        return column
    cells = values_of(column, 0, row_count({"": column}))
    return pd.Series(cells, dtype=None if cells else "str").array


def _labels(columns: Columns, origins: Origins) -> dict[str, Any]:
    """Row numbers cannot be merged on. So a column of them, `left_id`, brings index labels, `left_index`."""
    labels = {}
    for name, origin in origins.columns.items():
        numbered = origin.rows.source is not None and not (origin.column or origin.rows.id_column)
        if numbered and (positions := _positions(columns, origin)) is not None:
            label = name.removesuffix("id") + "index"
            label = PREFIX + label if label in columns else label
            labels[label] = _take(_source(origin.rows).index.to_flat_index(), positions)
    return labels


def _positions(columns: Columns, origin: Origin) -> Array | None:
    """None if some of the ids were added after the DataFrame was read."""
    if not isinstance(origin.positions, str):
        return origin.positions
    ids = to_arrow(columns[origin.positions])
    positions = positions_in(ids, origin.rows.ids)
    return None if (positions[pc.binary_length(ids).to_numpy() > 0] < 0).any() else positions


def _take(values: Any, positions: Array) -> Any:
    """-1 takes a missing value. Whole numbers stay whole, since a float cannot hold a long id."""
    values = pd.Series(values)
    if (positions < 0).any() and values.dtype.kind in "iub":
        values = values.convert_dtypes()
    return values.array.take(positions, allow_fill=True)
