"""A person's verdicts on pairs of ids: labels and decisions."""

import os
from collections.abc import Collection, Iterable, Mapping
from typing import Any

from simcluster.errors import InputError
from simcluster.tables import names
from simcluster.tables.read import name_of, read_table
from simcluster.tables.typed import cell_text

_COLUMNS = ("left_id", "right_id", "same")
_VERDICTS = dict.fromkeys(("1", "1.0", "true", "yes", "y", "same"), True) | dict.fromkeys(
    ("0", "0.0", "false", "no", "n", "different"), False
)


def read_pairs(source: Any) -> list[tuple[str, str, bool]]:
    """(left_id, right_id, same) from a table or from triples. A pair with no verdict yet is left out."""
    if isinstance(source, str | os.PathLike) or hasattr(source, "columns"):
        table = read_table(source)
        try:
            found = [names.resolve(column, table.column_names) for column in _COLUMNS]
        except InputError as error:
            raise InputError(f"{name_of(source)} needs left_id, right_id and same. {error}") from error
        triples = list(zip(*(table[column].to_pylist() for column in found), strict=True))
    else:
        triples = [_triple(row) for row in (source if isinstance(source, Iterable) else [source])]
    pairs = []
    for row, (left, right, verdict) in enumerate(triples, 1):
        if (word := verdict.strip().lower()) in _VERDICTS:
            pairs.append((left, right, _VERDICTS[word]))
        elif word:
            raise InputError(f"In row {row:,} of {name_of(source)}, same must be 1 or 0, not {verdict!r}.")
    return pairs


def _triple(row: Any) -> tuple[str, ...]:
    cells = [row[name] for name in _COLUMNS if name in row] if isinstance(row, Mapping) else row
    if isinstance(cells, str) or not isinstance(cells, Collection) or len(cells) != len(_COLUMNS):
        raise InputError(f"Give a list of pairs. A pair must be (left_id, right_id, same), not {row!r}.")
    return tuple(map(cell_text, cells))
